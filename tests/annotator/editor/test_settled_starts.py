from dataclasses import replace

import pytest
from sqlalchemy import update

from testkit.support import Team, forms, tree_of
from treecreeper.annotator.conventions import rewrites
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.store.tables import Annotation

POSTS = ["we like zorbing daily", "they like zorbing daily too"]


@pytest.fixture
def team(db):
    team = Team(db, scheme="ud")
    team.configure(dev_percent=0, test_percent=0)
    team.load(POSTS)
    preannotate(db, team.project)
    return team


def correct_the_first(team, layer="gold", actor=None):
    """A lemma that no model gives, and a split."""
    actor, tweet = actor or team.lead, team.tweets[0]
    team.edit(actor, tweet, "split", layer, word=4, cuts=[2])
    team.edit(actor, tweet, "set", layer, word=3, cells={"lemma": "Zorb®"})
    team.waive_all(actor, tweet, layer)
    team.edit(actor, tweet, "submit", layer)


def is_settled(tree):
    return tree.words[2].lemma == "Zorb®", forms(tree)[3:5] == ["da", "ily"]


def test_a_correction_in_gold_reaches_an_untouched_tweet_and_not_the_models_layer(team):
    one, before = team.member("one"), team.export("model")
    correct_the_first(team)
    tree = team.tree(one, team.tweets[1])
    assert is_settled(tree) == (True, True)
    assert tree.is_complete
    assert tree.spelling() == POSTS[1]
    assert team.view(one, team.tweets[1])["guided"]
    assert team.export("model") == before
    assert is_settled(team.tree(one, team.tweets[0])) == (False, False)
    team.edit(team.lead, team.tweets[0], "skip", "gold", {"force": True}, reason="a mistake")
    assert is_settled(team.tree(one, team.tweets[1])) == (False, False)


def test_an_annotators_own_tree_settles_nothing(team):
    one = team.member("one")
    correct_the_first(team, one.own_layer, one)
    assert is_settled(team.tree(team.member("two"), team.tweets[1])) == (False, False)


def test_the_tree_on_screen_is_the_one_that_is_edited(team):
    one, tweet = team.member("one"), team.tweets[1]
    shown = team.view(one, tweet)["start"]
    correct_the_first(team)
    tree = team.edit(one, tweet, "set", operation={"start": shown}, word=1, cells={"xpos": "PRP"})
    assert is_settled(tree) == (False, False)


@pytest.mark.parametrize("is_from_a_file", [False, True])
def test_a_tweet_that_someone_has_begun_starts_the_same_for_the_next(team, is_from_a_file):
    if is_from_a_file:
        team.db.execute(update(Annotation).values(model_number=None))
    team.edit(team.member("one"), team.tweets[1], "set", word=1, cells={"xpos": "PRP"})
    correct_the_first(team)
    assert is_settled(team.tree(team.member("two"), team.tweets[1])) == (False, False)


def test_a_tweet_without_preannotation_gets_nothing(team):
    team.configure(unaided_percent=100)
    team.load([tree_of("zorbing/INTJ/0/root")], "gold.conllu", split="train")
    assert {word.upos for word in team.tree(team.member("one"), team.tweets[1]).words} == {"_"}


def test_a_corrected_tag_carries_over_until_gold_has_the_form_in_two_ways(team):
    team.load(["so we like zorbing"], "more.txt")
    preannotate(team.db, team.project)
    one = team.member("one")
    proposed = team.tree(one, team.tweets[1]).words[2].upos
    for tweet, number in ((team.tweets[0], 3), (team.tweets[2], 4)):
        team.edit(team.lead, tweet, "set", "gold", word=number, cells={"upos": "SYM"})
        team.waive_all(team.lead, tweet, "gold")
        team.edit(team.lead, tweet, "submit", "gold")
    assert team.tree(one, team.tweets[1]).words[2].upos == "SYM"
    team.load([tree_of("zorbing/INTJ/0/root")], "gold.conllu", split="train")
    assert team.tree(one, team.tweets[1]).words[2].upos == proposed


def test_the_model_does_not_undo_a_rewrite_of_its_tree(team):
    request = "pattern { X [form=daily] } commands { split X before /ily/ as Y; Y.upos = SYM }"
    rewrites.apply(team.db, team.lead, rewrites.preview(team.db, team.lead, request, ["model"]))
    one = team.member("one")
    assert "upos" not in team.view(one, team.tweets[1])["words"][4]["free"]
    tree = team.edit(one, team.tweets[1], "fill")
    assert (tree.words[4].form, tree.words[4].upos, tree.is_complete) == ("ily", "SYM", True)


def start_of(team, post):
    team.load([post], f"{post}.txt")
    preannotate(team.db, team.project)
    return team.tree(team.member("one"), team.tweets[-1])


def test_a_word_written_apart_is_joined_until_gold_has_the_same_words_unjoined(team):
    gold = tree_of("we/PRON/2/nsubj left/VERB/0/root to/NOUN/2/obl day/X/3/goeswith")
    gold.words[2].lemma, gold.words[2].feats, gold.words[2].misc = "today", "Number=Sing|Typo=Yes", "CorrectForm=today"
    team.load([gold], "gold.conllu", split="train")
    tree = start_of(team, "the shop opens to day at nine")
    first, second = tree.words[3:5]
    assert replace(first, head=2, deprel="obl") == gold.words[2]
    assert (first.head, second.head, second.deprel, second.upos, second.lemma) == (3, 4, "goeswith", "X", "_")
    one, tweet = team.member("one"), team.tweets[-1]
    assert [flag for flag in team.view(one, tweet)["flags"] if flag["severity"] == "error"] == []
    assert team.edit(one, tweet, "fill").words[4] == second
    team.load([tree_of("day/NOUN/0/root to/ADP/3/case day/NOUN/1/nmod")], "more.conllu", split="train")
    assert "goeswith" not in [word.deprel for word in start_of(team, "the bar closes to day at ten").words]


@pytest.mark.parametrize(("ending", "parts"), [("less", 2), ("same", 0)])
def test_a_word_in_three_parts_needs_all_three(team, ending, parts):
    team.load([tree_of("never/ADV/0/root the/X/1/goeswith less/X/1/goeswith")], "gold.conllu", split="train")
    tree = start_of(team, f"it is never the {ending} true")
    assert [word.head for word in tree.words if word.deprel == "goeswith"] == [3] * parts


def test_a_split_that_needed_no_correction_in_gold_reaches_another_tweet(team):
    apart = tree_of("zor/NOUN/2/compound+ bing/NOUN/3/nsubj rules/VERB/0/root")
    for layer in ("model", "gold"):
        team.load([apart], f"{layer}.conllu", layer=layer, split="train")
    assert forms(team.tree(team.member("one"), team.tweets[0]))[2:4] == ["zor", "bing"]


@pytest.mark.parametrize("multiword", [False, True])
def test_a_split_that_is_settled_later_is_offered_in_a_begun_tweet(team, multiword):
    one, tweet = team.member("one"), team.tweets[1]
    team.edit(one, tweet, "set", word=1, cells={"xpos": "PRP"})
    team.edit(team.lead, team.tweets[0], "split", "gold", word=4, cuts=[2], multiword=multiword)
    team.waive_all(team.lead, team.tweets[0], "gold")
    assert team.view(one, tweet)["settledSplits"] == []
    team.edit(team.lead, team.tweets[0], "submit", "gold")
    (offer,) = team.view(one, tweet)["settledSplits"]
    assert team.view(team.member("two"), tweet)["settledSplits"] == [offer]
    assert team.view(one, team.tweets[0])["settledSplits"] == []
    tree = team.edit(one, tweet, **offer["change"])
    assert (forms(tree)[3:5], bool(tree.multiwords)) == (["da", "ily"], multiword)
    assert team.view(one, tweet)["settledSplits"] == []
