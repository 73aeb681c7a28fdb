import pytest

from testkit.support import everything_stored, tree_of
from treecreeper.annotator.privacy import redaction, takedown
from treecreeper.annotator.treebank import settled, splits

pytestmark = pytest.mark.on_servers


def tags(team, tweet, form):
    counts = settled.analyses(team.db, tweet, [form]).get(form, {})
    return {analysis.upos: count for analysis, count in counts.items()}


@pytest.fixture
def tweets(team):
    """Three with gold trees, and one without."""
    trees = ["wrens/NOUN/2/nsubj duck/VERB/0/root", "a/DET/2/det duck/NOUN/0/root", "my/PRON/2/nmod duck/NOUN/0/root"]
    team.load([tree_of(each) for each in trees], "gold.conllu", split="train")
    team.load(["duck soup"], split="train")
    return team.tweets


def test_every_analysis_is_counted_but_the_tweets_own(team, tweets):
    assert tags(team, tweets[3], "duck") == {"VERB": 1, "NOUN": 2}
    assert tags(team, tweets[0], "duck") == {"NOUN": 2}


def test_a_copy_of_a_tweet_is_not_told_its_gold(team, tweets):
    team.load(["Wrens duck"], "copy.txt", split="train")
    assert tags(team, team.tweets[-1], "duck") == {"NOUN": 2}


def test_dev_gold_teaches_only_tweets_that_are_not_trained_on(team, tweets):
    team.load([tree_of("duck/INTJ/0/root now/ADV/1/advmod")], "dev.conllu", split="dev")
    splits.move(team.db, team.lead, tweets[0], "test")
    assert tags(team, tweets[3], "duck") == {"NOUN": 2}
    splits.move(team.db, team.lead, tweets[3], "dev")
    assert tags(team, team.tweets[3], "duck")["INTJ"] == 1


def test_only_finished_gold_counts(team, tweets):
    team.hand_in(team.member("one"), tweets[0], tree_of("wrens/NOUN/2/nsubj duck/ADJ/0/root"))
    team.edit(team.lead, tweets[1], "set", "gold", word=2, cells={"upos": "PROPN"})
    team.edit(team.lead, tweets[2], "skip", "gold", {"force": True}, reason="not English")
    assert tags(team, tweets[3], "duck") == {"VERB": 1, "PROPN": 1}


def test_a_takedown_and_a_redaction_leave_no_form(team, tweets):
    takedown.take_down(team.db, team.lead, [f"t{tweets[1].id}"])
    redaction.redact(team.db, team.lead, tweets[0], tweets[0].text, "they duck")
    assert "wrens" not in everything_stored(team.db)
    settled.catch_up(team.db)
    assert tags(team, tweets[3], "duck")["NOUN"] == 1
    assert "wrens" not in everything_stored(team.db)
