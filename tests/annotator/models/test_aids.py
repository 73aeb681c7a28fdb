import io
import re
import zipfile

import pytest

from testkit.scrambled_speech import SPELLINGS, in_devanagari, tagged_posts, treebank, written
from testkit.support import forms, run, run_jobs, signed_in_client, tree_of
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.store import jobs, uploads
from treecreeper.annotator.team import assignment, tweet_list
from treecreeper.annotator.workers import job_runner
from treecreeper.app import create_app
from treecreeper.errors import UserError
from treecreeper.parser.encoders.pretrained import MULTILINGUAL
from treecreeper.parser.romanised.alignment import align
from treecreeper.parser.romanised.model import Romanised
from treecreeper.parser.romanised.training import train_romanised
from treecreeper.parser.romanised.word_files import read_counts, read_pairs, read_tagged
from treecreeper.parser.scrambling.detector import Detector
from treecreeper.ud import conllu
from treecreeper.ud.editing import token_edits
from treecreeper.ud.plain_tokens import plain_tree

CANONICAL, SCRAMBLED, ENGLISH = "ram ne kal mala ko mara", "mara ram ne kal mala ko", "we see birds"


@pytest.fixture(scope="module")
def aids(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aids")
    posts, news = written(folder / "p.conllu", tagged_posts()), written(folder / "n.conllu", treebank(in_devanagari))
    run("aid", "train-romanised", "--language", "hi", "--tagged", posts, "--text", news, "--out", folder / "romanised")
    run("aid", "train-detector", news, "--out", folder / "detector")
    (folder / "posts.txt").write_text(f"{CANONICAL}\n{SCRAMBLED}\n")
    return folder


def test_letters_are_aligned_with_what_they_stand_for():
    aligned = dict(zip(SPELLINGS, align(list(SPELLINGS.items())), strict=True))
    assert aligned["mala"] == ["mम", "aा", "lल", "aा"]


def spelled(model, text):
    model.fill([tree := plain_tree(text)])
    return " ".join(word.reading for word in tree.words)


def trained(folder, pairs=(), texts="राम", counts="राम\t1", tagged=()):
    lists = "".join(f"{typed}\t{meant}\n" for typed, meant in [*SPELLINGS.items(), *pairs])
    for name, content in {"pairs": lists, "texts": texts, "counts": counts}.items():
        (folder / name).write_text(content, encoding="utf-8")
    posts = [written(folder / "posts.conllu", tagged)] if tagged else []
    return train_romanised("hi", [folder / "pairs"], posts, [folder / "texts"], [folder / "counts"])


def test_an_unseen_word_is_spelled_and_the_sentence_decides_between_homographs(tmp_path):
    model = trained(tmp_path, [("ki", "की"), ("ki", "कि")], "राम की माला\nमारा कि कल\n" * 3)
    assert [spelled(model, text) for text in ("rana", "ram ki mala", "mara ki kal")] == [
        "राना",
        "राम की माला",
        "मारा कि कल",
    ]


@pytest.mark.parametrize("common", ["की", "कि"])
def test_word_counts_decide_where_nothing_else_does(tmp_path, common):
    assert spelled(trained(tmp_path, [("ki", "की"), ("ki", "कि")], counts=f"{common}\t9"), "ki") == common


def test_posts_teach_a_spelling_that_depends_on_a_word_further_away(tmp_path):
    posts = [plain_tree(f"ki kal {last}") for last in ["ram", "mala"] * 15]
    for tree in posts:
        for word in tree.words:
            word.misc = f"Lid=hi|Norm={SPELLINGS.get(word.form) or ('की' if 'ram' in tree.text else 'कि')}"
    model = trained(tmp_path, tagged=posts)
    assert [spelled(model, f"ki kal {last}") for last in ("ram", "mala")] == ["की कल राम", "कि कल माला"]


def test_the_form_stays_and_so_does_a_persons_spelling(aids):
    hindi, english, corrected = trees = [*map(plain_tree, ["Ram ne कल mara", "u see birds", "ram ne"])]
    corrected.words[0].misc = "Norm=रैम"
    Romanised.load(aids / "romanised").fill(trees)
    assert forms(hindi) == ["Ram", "ne", "कल", "mara"]
    assert [word.misc for word in hindi.words] == ["Lid=hi|Norm=राम", "Lid=hi|Norm=ने", "Lid=hi", "Lid=hi|Norm=मारा"]
    assert [word.misc for word in english.words] == ["Lid=en|Norm=you", "Lid=en", "Lid=en"]
    assert corrected.words[0].reading == "रैम"


def test_a_spelling_does_not_outlive_its_token():
    tree = plain_tree("ramne mala ko")
    for word in tree.words:
        word.set_misc("Norm", "x")
    token_edits.merge(tree, 2, 3)
    token_edits.split(tree, 1, [3])
    assert [word.reading for word in tree.words] == ["ram", "ne", "mala ko"]


def test_the_commands_spell_and_filter_posts(aids):
    spelling = [aids / "posts.txt", "--romanised", aids / "romanised"]
    assert "Norm=माला" in run("transliterate", *spelling)
    assert run("detect", *spelling, "--detector", aids / "detector", "--above", 0.5).split("\t")[1:] == [
        f"{SCRAMBLED}\n"
    ]
    assert "is a model of Romanised text" in run("detect", *spelling, "--detector", aids / "romanised", status=1)
    assert "posts.txt is not an aid" in run("detect", *spelling, "--detector", aids / "posts.txt", status=1)


@pytest.mark.parametrize("ending", ["!", "😂", "#news @USER1", ":) https://example.org/a", "URL12"])
def test_what_ends_a_post_is_not_taken_for_a_phrase_after_the_verb(aids, ending):
    text = " ".join(map(in_devanagari, CANONICAL.split()))
    bare, ended = Detector.load(aids / "detector").rate([plain_tree(text), plain_tree(f"{text} {ending}")])
    assert ended == pytest.approx(bare, rel=1e-3)


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_pairs, "ram\tराम\nmala,माला\n", "line 2"),
        (read_pairs, "ram\tराम\tmany\n", "line 1"),
        (read_pairs, "राम\tram\n", "Swap"),
        (read_pairs, "\n", "empty"),
        (read_counts, "राम\t3\nमाला 2\n", "line 2"),
        (read_tagged, "ram\tHI\n\nne\n", "line 3"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, read, content, cause):
    (tmp_path / "words.tsv").write_text(content, encoding="utf-8")
    with pytest.raises(UserError, match=cause):
        read(tmp_path / "words.tsv")


def test_cells_that_a_spreadsheet_has_quoted_read_as_plain_ones(tmp_path):
    (tmp_path / "words.tsv").write_text('"ram"\t"राम"\t"2"\n"\t"\n', encoding="utf-8")
    assert read_pairs(tmp_path / "words.tsv") == {("ram", "राम"): 2, ('"', '"'): 1}


def test_a_project_filters_orders_and_spells_with_its_aids(team, aids, tmp_path):
    with pytest.raises(UserError, match="needs a scrambling detector"):
        team.configure(order="scrambled")
    with pytest.raises(UserError, match="has no model of Romanised text"):
        team.load([ENGLISH], romanised_percent=50)
    team.load([CANONICAL, SCRAMBLED], split="train")
    preannotate(team.db, team.project)
    for kind in ("detector", "romanised"):
        outcome = run("aid", "add", "birds", aids / kind)
    assert outcome == "1 tweets look scrambled.\n"
    team.db.expire_all()
    assert preannotate(team.db, team.project) == 2
    assert team.export("model").count("Norm=माला") == 2
    more = ["nana ne kal ram ko pala", "pala ram ko kal nana ne", ENGLISH]
    report = team.load(more, "more.txt", split="train", romanised_percent=50, only_scrambled=True)
    assert +report.passed_over == {"posts in other languages": 1, "posts in canonical order": 1}
    listed = tweet_list.page(team.db, team.lead, tweet_list.Filter(mark="scrambled"))
    assert [tweet.text for tweet, _ in listed.rows] == [SCRAMBLED, more[1]]
    team.configure(order="scrambled", annotators=1)
    handed = [assignment.next_tweet(team.db, team.member(name)).text for name in "abc"]
    assert handed[2] == CANONICAL
    team.db.commit()
    run("backup", tmp_path / "backup.zip")
    assert {f"models/{name}" for name in team.project.aids.values()} < {
        *zipfile.ZipFile(tmp_path / "backup.zip").namelist()
    }
    run("aid", "remove", "birds", "detector")
    assert {tweet.scrambled for tweet in team.tweets} == {None}
    assert "trained one on them: romanised." in run("takedown", "birds", f"t{team.tweets[0].id}")


def test_an_aid_that_is_replaced_or_removed_leaves_no_file(home, team, aids):
    for _ in range(2):
        run("aid", "add", "birds", aids / "detector")
    assert len([*home.models.iterdir()]) == 1
    run("aid", "remove", "birds", "detector")
    assert [*home.models.iterdir()] == []


def test_a_backup_holds_the_files_of_an_aid_that_waits_to_be_trained(home, team, tmp_path):
    path = uploads.keep(team.db, "pairs.tsv", io.BytesIO(b"pairs"))
    jobs.submit(team.db, team.project, jobs.AID, {"kind": "romanised", "files": {"pairs": [str(path)]}})
    team.db.commit()
    run("backup", tmp_path / "backup.zip")
    assert zipfile.ZipFile(tmp_path / "backup.zip").read(path.relative_to(home.folder).as_posix()) == b"pairs"


def test_an_import_holds_no_write_lock_while_the_detector_runs(team, aids, monkeypatch):
    run("aid", "add", "birds", aids / "detector")
    team.db.expire_all()
    writing = []

    def rate(_, trees):
        writing.append(team.db.connection().connection.driver_connection.in_transaction)
        return [1.0] * len(trees)

    monkeypatch.setattr(Detector, "rate", rate)
    team.load([SCRAMBLED], only_scrambled=True, drop_copies=True)
    assert writing == [False, False]


def test_the_page_builds_on_a_pretrained_model_only_when_asked(home, team):
    app = create_app(home)
    app.config.update(TESTING=True, WTF_CSRF_ENABLED=False)
    client = signed_in_client(app, team.lead.user)
    for given, wanted in (["false", "true"], MULTILINGUAL), (["false"], None):
        client.post(f"/projects/{team.project.id}/models/aids", data={"kind": "detector", "pretrained": given})
        assert jobs.recent(team.db, team.project, 1)[0].arguments["pretrained"] == wanted


def test_the_pages_train_upload_compare_and_convert(home, team, aids):
    app = create_app(home)
    app.config.update(TESTING=True, WTF_CSRF_ENABLED=False)
    client, base = signed_in_client(app, team.lead.user), f"/projects/{team.project.id}"
    assert client.post(f"{base}/import", data={"pasted": CANONICAL, "only_scrambled": "true"}).status_code == 400
    pairs = "".join(f"{typed}\t{meant}\n" for typed, meant in SPELLINGS.items()).encode()
    client.post(f"{base}/models/aids", data={"kind": "romanised", "pairs": (io.BytesIO(pairs), "pairs.tsv")})
    job_runner.run(home, jobs.recent(team.db, team.project, 1)[0].id, print)
    assert "Trained a model of Romanised text" in client.get(f"{base}/models/aids").text
    assert (
        "x.bin is not an aid"
        in client.post(f"{base}/models/aids/upload", data={"aid": (io.BytesIO(b"x"), "x.bin")}).text
    )
    client.post(f"{base}/models/aids/upload", data={"aid": (io.BytesIO((aids / "detector").read_bytes()), "d")})
    assert client.get(f"{base}/models/aids").text.count("in use") == 2
    assert client.get(f"{base}/models/aids/detector.safetensors").data == (aids / "detector").read_bytes()
    team.load([tree_of("we/PRON/2/nsubj see/VERB/0/root birds/NOUN/2/obj")], "gold.conllu", split="train")
    news = io.BytesIO("".join(map(conllu.write, treebank())).encode())
    compared = client.post(f"{base}/conventions/word-order", data={"treebanks": (news, "news.conllu")}).text
    assert '<td>SOV</td><td class="n">100.0</td><td class="n">0.0</td>' in re.sub(r">\s+<", "><", compared)
    checked = client.post(f"{base}/models/check", data={"start": "bhat2017", "scramble": "true"}).text
    assert "Scrambled variants of the trees are added" in checked
    client.post(f"{base}/export/link", data={"convert": "postwita", "name": "other"})
    run_jobs(home)
    assert "Converted into other: 1 new" in jobs.recent(team.db, team.project, 1, jobs.BULK_CHANGE)[0].message
