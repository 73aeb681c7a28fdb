import pytest

from testkit.support import case, case_text, forms, heads
from treecreeper.annotator.imports import text_changes
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.errors import UserError

pytestmark = pytest.mark.on_servers


def test_an_added_word_makes_a_finished_tree_a_draft(team):
    team.load(case("22"))
    (tweet,) = team.tweets
    text_changes.correct_text(team.db, team.lead, tweet, tweet.text, "Juno spotted two herons with binoculars")
    assert heads(team.tree(team.lead, tweet, "gold")) == [2, 0, None, 2, 6, 4]
    assert team.export() == ""
    with pytest.raises(UserError, match="before the lead changed the text"):
        team.edit(team.lead, tweet, "restore", "gold", revision=1)


def test_units_are_cut_and_joined_in_every_layer(team):
    for layer in ("gold", "one"):
        team.load(case_text("11_sentence_split.conllu") + case_text("02"), layer=layer, split="train")
    preannotate(team.db, team.project)
    first, one = team.tweets[0], team.member("one")
    text_changes.cut(team.db, team.lead, first, first.text, len("busgone."))
    assert [tweet.text for tweet in team.tweets] == ["bus gone.", "i walk", "kettle broke again"]
    for layer in ("gold", "model", one.own_layer):
        assert forms(team.tree(team.lead, team.tweets[1], layer)) == ["i", "walk"]
    text_changes.join_with_next(team.db, team.lead, first, first.text)
    team.edit(team.lead, first, "join_sentence", "gold", word=4)
    assert team.export() == case_text("11_sentence_split.conllu") + case_text("02")
    assert heads(team.tree(one, first)) == [2, 0, 2, 5, 0]
