import json
import shutil

import pytest

from testkit.support import CASES, run, tree_of
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.releases import releases
from treecreeper.ud import conllu


def write(path, posts):
    path.write_text("\n".join(map(json.dumps, posts)), encoding="utf-8")
    return path


@pytest.fixture
def seal(team, tmp_path):
    def make(source, *options, status=0, **import_options):
        team.load(source, split="train", **import_options)
        if source.suffix != ".conllu":
            preannotate(team.db, team.project)
            team.load(team.export("model"), "gold.conllu")
        return run(
            "release", "birds", "--version", "1", "--text-free", "--out", tmp_path / "1", *options, status=status
        )

    return make


@pytest.fixture
def restore(tmp_path):
    def attempt(source, *options, release=tmp_path / "1", status=0):
        out = tmp_path / "restored"
        shutil.rmtree(out, ignore_errors=True)
        run("restore-text", release, source, "--out", out, *options, status=status)
        return "".join(path.read_text(encoding="utf-8") for path in out.glob("*.conllu"))

    return attempt


@pytest.mark.parametrize("text", ["@wren_99 https://example.org/a", "thanks @wren_99"])
def test_a_guess_reveals_no_handle_that_was_kept(seal, restore, tmp_path, text):
    posts = write(tmp_path / "posts.jsonl", [{"id": "1000000001", "text": text}])
    seal(posts, keep_handles=True)
    guess = write(tmp_path / "guess.jsonl", [{"id": "1000000001", "text": text.replace("wren_99", "anyone")}])
    assert restore(guess, status=1) == ""
    assert "\t@wren_99\t" in restore(posts)


@pytest.mark.parametrize("text", ["@wren_99 https://example.org/a", "RT @wren_99: https://example.org/a"])
def test_a_post_of_only_pseudonyms_does_not_pass_the_gate(seal, tmp_path, text):
    posts = write(tmp_path / "posts.jsonl", [{"id": "1000000001", "text": text}])
    assert "anyone could open its seal" in seal(posts, status=1)


@pytest.mark.parametrize("keep_handles", [False, True])
def test_a_dotted_handle_is_restored(seal, restore, tmp_path, keep_handles):
    mention = {"index": {"byteStart": 4, "byteEnd": 20}, "features": [{"did": "did:plc:wren"}]}
    record = {"$type": "app.bsky.feed.post", "text": "ask @wren.birds.blue about owls", "facets": [mention]}
    posts = write(tmp_path / "posts.jsonl", [{"uri": "at://did:plc:a/app.bsky.feed.post/3k", "record": record}])
    seal(posts, keep_handles=keep_handles)
    assert ("wren.birds.blue" in restore(posts)) == keep_handles


def test_named_columns_are_restored_from_the_pages_zip_file(team, seal, restore, tmp_path):
    table = tmp_path / "posts.csv"
    table.write_text("nr,id,utterance\n1000000001,7,owls hoot at night\n")
    seal(table, text_column="utterance", id_column="nr")
    packed = releases.archive(team.db, releases.listed(team.db, team.project)[0])
    repacked = shutil.make_archive(tmp_path / "again", "zip", tmp_path, "1")
    assert "owls hoot at night" in restore(table)
    assert restore(table) == restore(table, release=packed) == restore(table, release=repacked)
    table.write_text("key,said\n1000000001,owls hoot at night\n")
    assert "owls" in restore(table, "--text-column", "said", "--id-column", "key")
    assert "damaged" in run("restore-text", table, table, "--out", tmp_path / "none", status=1)


def test_a_treebank_that_hides_only_handles_is_restored_from_the_posts(seal, restore, tmp_path):
    tree = tree_of("@USER7/PROPN/2/vocative see/VERB/0/root example.org/X/2/obj")
    tree.comments = ["# sent_id = s1", "# tweet_id = 1000000001"]
    (treebank := tmp_path / "bank.conllu").write_text(conllu.write(tree))
    seal(treebank)
    posts = write(tmp_path / "posts.jsonl", [{"id": "1000000001", "text": "@wren_99 see example.org"}])
    assert "@USER7 see example.org" in restore(posts) == restore(treebank)


def test_a_release_of_the_first_version_is_restored(restore):
    old = CASES / "first_text_free_release"
    restored = restore(old / "posts.jsonl", release=old)
    assert all(words in restored for words in ("owls hoot", "@wren_99 bats flit", "jays chatter"))
