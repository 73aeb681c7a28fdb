import pytest

from testkit.support import case, case_text, everything_stored, forms, heads
from treecreeper.annotator.imports import text_changes
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.reports import agreement_report
from treecreeper.annotator.store.home import DATABASE
from treecreeper.annotator.team import discussion
from treecreeper.annotator.treebank import projects
from treecreeper.errors import UserError
from treecreeper.ud import conllu

pytestmark = pytest.mark.on_servers


def test_a_redaction_reaches_every_layer_and_the_history(team, home):
    team.load(case_text("22").replace("# text", "# text_fr = Juno a vu\n# text"))
    preannotate(team.db, team.project)
    (tweet,), pair = team.tweets, [team.member("one"), team.member("two")]
    for actor in pair:
        team.edit(actor, tweet, "submit")
    team.edit(pair[0], tweet, "set", word=1, cells={"misc": "CorrectForm=Juno"})
    discussion.remark(team.db, pair[0], tweet, discussion.Remark(id="c", body="is juno a name?"))
    text_changes.correct_text(team.db, team.lead, tweet, tweet.text, "NAME spotted herons with binoculars", redact=True)
    team.db.commit()
    assert "juno" not in everything_stored(team.db).lower()
    assert not [file for file in home.folder.glob(f"{DATABASE}*") if b"juno" in file.read_bytes().lower()]
    assert heads(conllu.read_tree(team.export())) == [2, 0, 2, 5, 3]
    assert (
        agreement_report.project_report(team.db, team.project, agreement_report.Scope()).overall.figures["las"].percent
        == 100
    )
    assert projects.recent_events(team.db, team.project, 1)[0].message == f"Redacted tweet {tweet.id}"
    assert team.load(case("22")).new == 0


def test_an_added_word_makes_a_finished_tree_a_draft(team):
    team.load(case("22"))
    (tweet,) = team.tweets
    text_changes.correct_text(
        team.db, team.lead, tweet, tweet.text, "Juno spotted two herons with binoculars", redact=False
    )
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
