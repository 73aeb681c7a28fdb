import hashlib
import json
import re

import pytest

from testkit.support import Team, case, case_text, run, tree_of
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.ud import conllu

POSTS = [
    {"id": "1000000001", "text": "@wrenna_p zebrafinches sing. kittiwakes dive https://example.org/a"},
    {"id": "1000000002", "text": "guillemots nest"},
]


@pytest.fixture
def release(tmp_path):
    def make(*options, version="1", project="birds", status=0):
        said = run("release", project, "--version", version, "--out", tmp_path / version, *options, status=status)
        files = (path for path in (tmp_path / version).rglob("*") if path.is_file())
        return said if status else {path.name: path.read_text(encoding="utf-8") for path in files}

    return make


def train_file(files):
    return files["en_birds-ud-train.conllu"]


@pytest.fixture
def from_posts(team):
    team.load([*map(json.dumps, POSTS)], split="train")
    preannotate(team.db, team.project)
    for layer in ("gold", "first", "second"):
        team.load(team.export("model"), "trees.conllu", layer=layer)
    return team


@pytest.mark.on_servers
def test_tweebanks_dialect_is_repaired(team, release):
    team.load(case("19_tweebank_dialect.conllu"), split="train")
    assert train_file(release("--roots", "join")) == case_text("19_tweebank_dialect.expected")
    assert re.findall("# (?:newdoc|sent_id|text).*", train_file(release(version="2"))) == [
        "# newdoc id = demo_batch.0001",
        "# sent_id = demo_batch.0001-1",
        "# text = RT @quillo: soup ready.",
        "# sent_id = demo_batch.0001-2",
        "# text = come down",
    ]
    assert train_file(release("--roots", "keep", version="3")).count("\troot\t") == 2


def test_ids_are_unique_text_is_composed_and_notes_move_to_misc(team, release):
    noted = tree_of("u/PRON/0/root+")
    noted.words[0].deps = "NormType=contraction|NormWord=you"
    tangled = tree_of("owls/NOUN/3/nsubj wow/INTJ/0/root hoot/VERB/0/root+ yes/INTJ/0/root")
    for source in (case("03"), case("24_invisible_nfd.exp"), [noted, tangled]):
        team.load(source, split="train")
    trees = list(conllu.read(train_file(release()).split("\n")))
    assert len({tree.source_id for tree in trees}) == len(trees) == 6
    assert trees[2].words[0].form == "caf\u00e9"
    assert (trees[3].words[0].deps, trees[3].words[0].misc) == ("_", "NormType=contraction|NormWord=you")
    assert [tree.text for tree in trees[4:]] == ["owls wow hoot", "yes"]


def test_only_finished_gold_goes_in(team, release):
    team.load(case("16"), split="train")
    assert "no finished gold trees" in release(status=1)
    team.load(case("23"), split="train")
    team.edit(team.lead, team.tweets[-1], "skip", "gold", {"force": True}, reason="spam")
    assert re.findall("sent_id = (.*)", train_file(release())) == ["c23-accept", "c23-edit"]


def test_the_gate_names_each_tweet_and_the_lead_decides(team, release):
    team.load(
        [tree_of(spec) for spec in ("owls/NOUN/0/root", "bats/ODD/0/root", "ok/INTJ/0/root :)/X/1/discourse")],
        split="train",
    )
    said = release(status=1)
    assert "/projects/1/tweets/2?layer=gold invalid:" in said
    assert "/projects/1/tweets/3?layer=gold convention:" in said
    files = release("--leave-out")
    assert re.findall("text = (.*)", train_file(files)) == ["owls", "ok :)"]
    assert "1 gold tweets did not pass" in files["README.md"]
    assert re.findall("text = (.*)", train_file(release("--leave-out", "--strict", version="2"))) == ["owls"]


def test_the_gates_level_is_the_schemes(db, release):
    odd = tree_of("the/VERB/2/det owl/NOUN/0/root")
    Team(db, "birds").load([odd])
    Team(db, "strict", "ud").load([odd])
    assert "README.md" in release()
    assert "rel-upos-det" in release(project="strict", version="2", status=1)


def test_a_train_tweet_that_is_linked_to_dev_stays_out(from_posts, release):
    from_posts.load('{"id": "1000000009", "text": "Guillemots nest!"}', split="dev")
    assert "guillemots" not in train_file(release())


def test_the_folder_has_uds_layout_and_no_source_id_by_default(from_posts, release):
    files = release("--licence", "CC BY 4.0", "--annotator-layers")
    assert {"LICENSE.txt", "annotator-1.conllu", "annotator-2.conllu"} < files.keys()
    for line in files["checksums.sha256"].splitlines():
        assert hashlib.sha256(files[line.split()[1].rpartition("/")[2]].encode()).hexdigest() == line[:64]
    for part in ("Machine-readable metadata", "License: CC BY 4.0", "| URLs |", "| 100.0 |", "| train | 2 |"):
        assert part in files["README.md"]
    assert not re.search("1000000001|wrenna", "".join(files.values()))
    later = release("--source-ids", version="2")
    assert ("# tweet_id = 1000000001" in train_file(later), "CC BY 4.0" in later["LICENSE.txt"]) == (True, True)


def test_a_text_free_release_leaks_nothing_and_is_restored_exactly(from_posts, release, tmp_path):
    cells = {"misc": "Gloss=zebrafinches", "xpos": "zebrafinches"}
    from_posts.edit(from_posts.lead, from_posts.tweets[0], "set", "gold", word=2, cells=cells)
    plain, sealed = release(), release("--text-free", "--annotator-layers", version="2")
    assert not re.search("zebrafinch|kittiwake|guillemot|USER", "".join(sealed.values()))
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, POSTS)))
    run("restore-text", tmp_path / "2", tmp_path / "posts.jsonl", "--out", tmp_path / "back")
    assert (tmp_path / "back" / "en_birds-ud-train.conllu").read_text(encoding="utf-8") == train_file(plain)
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, POSTS)).replace("nest", "rest"))
    said = run("restore-text", tmp_path / "2", tmp_path / "posts.jsonl", "--out", tmp_path / "part", status=1)
    assert "another text: 1000000002" in said


@pytest.mark.on_servers
def test_a_release_never_changes_and_can_be_compared(from_posts, release, tmp_path):
    first = release()
    from_posts.edit(from_posts.lead, from_posts.tweets[1], "set", "gold", word=2, cells={"lemma": "roost"})
    from_posts.load([tree_of("owls/NOUN/0/root")])
    assert "never changes" in release(status=1)
    assert "1 added, 1 changed, 0 removed" in release(version="2")["README.md"]
    assert re.fullmatch(
        r"t2 changed: guillemots nest\n  nest: LEMMA \w+ → roost\nt3 added: owls\n",
        run("releases", "compare", "birds", 1, 2),
    )
    run("releases", "get", "birds", "1", "--out", tmp_path / "2")
    assert {path.name: path.read_text(encoding="utf-8") for path in (tmp_path / "2").rglob("*.*")} == first


def test_a_release_overwrites_no_strangers_file(from_posts, release, tmp_path):
    (tmp_path / "1").mkdir()
    (tmp_path / "1" / "README.md").write_text("mine")
    assert "could be overwritten" in release(status=1)
