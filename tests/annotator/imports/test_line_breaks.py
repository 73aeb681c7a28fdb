import json

import pytest

from testkit.support import case, everything_stored, forms, run
from treecreeper.annotator.imports import text_changes
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.privacy import redaction
from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.line_breaks import text_with_breaks

TWO_LINES = "it's Juno at the pier \n\nHerons fly home"


def posts(*texts):
    return [json.dumps({"id": str(1000000001 + place), "text": text}) for place, text in enumerate(texts)]


def as_gold(team):
    preannotate(team.db, team.project)
    team.load(team.export("model"), "gold.conllu")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json.dumps({"text": "owls\r\nhoot\u2028at\tdusk\n"})),
        ("a.csv", 'id,text\n7,"owls\r\nhoot\nat dusk"\n'),
        ("a.txt", "12/03/2024, 09:15 - Wren: owls\nhoot\nat dusk\n"),
    ],
)
def test_every_kind_of_break_becomes_a_line_feed(team, name, content):
    team.load(content, name)
    assert [tweet.text for tweet in team.tweets] == ["owls\nhoot\nat dusk"]


def test_an_address_ends_at_a_break(team):
    team.load(posts("see https://example.org/a\nowls\n@wren\nhoot", "see https://example.org/a owls @wren hoot"))
    broken, whole = team.tweets
    assert broken.text.count("\n") == 3
    assert broken.text.split() == whole.text.split()
    assert "wren" not in whole.text
    assert broken.copy_key == whole.copy_key


def test_a_tweet_stored_without_its_breaks_is_known_again(team):
    team.load(posts("owls  hoot", "bats squeak"))
    report = team.load([*posts("owls\n\nhoot"), json.dumps({"text": "bats\nsqueak"})], "again.jsonl")
    assert (report.new, report.unchanged) == (0, 2)


def test_lines_are_sentences_from_import_to_release_and_back(team, tmp_path):
    source = case("36")
    team.load(source, split="train")
    as_gold(team)
    trees = list(conllu.read(team.export().splitlines(keepends=True)))
    assert [len(trees[place].roots) for place in (0, 1, 3, 4)] == [3, 3, 2, 2]
    assert [text_with_breaks(tree) for tree in trees] == [tweet.text for tweet in team.tweets]
    assert trees[1].words[1].misc == r"SpacesAfter=\n\n"

    run("release", "birds", "--version", "1", "--text-free", "--out", tmp_path / "sealed")
    run("restore-text", tmp_path / "sealed", source, "--out", tmp_path / "open")
    [released] = (tmp_path / "open").glob("*.conllu")
    first = conllu.read_file(released)[0]
    assert (first.comment("text"), first.words[-1].misc) == ("Rain again today", r"SpacesAfter=\n")
    assert json.loads(run("check", released, "--scheme", "tweebank", "--json")) == []


def test_conllu_gives_its_breaks_to_the_text_and_exports_as_it_came(team):
    rows = [("owls", r"SpacesAfter=\r\n"), ("hoot", r"SpacesAfter=\s\s"), ("now", r"SpacesAfter=\n")]
    words = "".join(f"{n}\t{form}\t_\tX\t_\t_\t0\troot\t_\t{misc}\n" for n, (form, misc) in enumerate(rows, 1))
    block = f"# text = owls hoot  now\n{words}\n"
    team.load(block, "a.conllu")
    assert (team.tweets[0].text, team.export()) == ("owls\nhoot  now", block)


def test_token_edits_keep_a_break_where_it_is(team):
    team.load(posts("owls\nhoot"))
    (tweet,), actor = team.tweets, team.member("one")
    tree = team.edit(actor, tweet, "split", word=1, cuts=[3])
    assert [word.misc for word in tree.words] == ["SpaceAfter=No", r"SpacesAfter=\n", "_"]
    with pytest.raises(UserError, match="line break"):
        team.edit(actor, tweet, "merge", word=2)
    assert text_with_breaks(team.edit(actor, tweet, "merge", word=1)) == "owls\nhoot"


def test_a_correction_moves_the_breaks_of_every_layer(team):
    team.load(posts(TWO_LINES))
    as_gold(team)
    (tweet,), moved = team.tweets, "it's Juno\nat the pier Herons fly home"
    text_changes.correct_text(team.db, team.lead, tweet, TWO_LINES, moved.replace("\n", "\r\n"))
    assert tweet.text == moved
    for layer in ("gold", "model"):
        assert text_with_breaks(conllu.read_tree(team.export(layer))) == moved


def test_redaction_keeps_breaks_and_does_not_read_their_escapes_as_words(team):
    team.load(posts(TWO_LINES))
    as_gold(team)
    redacted = "NAME at the pier \n\nHerons fly home"
    redaction.redact(team.db, team.lead, team.tweets[0], TWO_LINES, redacted)
    assert "juno" not in everything_stored(team.db).lower()
    assert text_with_breaks(conllu.read_tree(team.export())) == team.tweets[0].text == redacted


def test_a_cut_at_a_break_and_a_join_give_the_text_back(team, bundled):
    team.load(list(bundled.parse(["owls hoot\nbats\nsqueak"])), "a.conllu")
    (tweet,) = team.tweets
    second = text_changes.cut(team.db, team.lead, tweet, tweet.text, len("owlshoot"))
    assert (tweet.text, second.text) == ("owls hoot", "bats\nsqueak")
    text_changes.join_with_next(team.db, team.lead, tweet, tweet.text)
    assert text_with_breaks(conllu.read_tree(team.export())) == tweet.text == "owls hoot\nbats\nsqueak"


def test_a_break_is_a_cue_and_no_rule(bundled):
    wrapped, linked = bundled.parse(["I went to the\nshop", "I love it\n\nURL1 #owls"])
    assert (forms(wrapped)[-1], wrapped.words[3].head) == ("shop", 5)
    assert len(linked.roots) == len(next(bundled.parse(["I love it URL1 #owls"])).roots)


def test_an_annotator_cannot_take_a_break_away(team):
    team.load(posts("owls\nhoot"))
    (tweet,), actor = team.tweets, team.member("one")
    with pytest.raises(UserError, match="spacing"):
        team.edit(actor, tweet, "set", word=1, cells={"misc": "_"})
