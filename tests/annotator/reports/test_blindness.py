import pytest
from sqlalchemy import select

from testkit.support import run, tree_of
from treecreeper.annotator.auth import access, accounts
from treecreeper.annotator.auth.access import Role
from treecreeper.annotator.editor import adjudication
from treecreeper.annotator.imports import text_changes
from treecreeper.annotator.reports import agreement_report
from treecreeper.annotator.reports.agreement_report import Scope
from treecreeper.annotator.store.tables import Annotation
from treecreeper.annotator.team import people

pytestmark = pytest.mark.on_servers
TREE = "{}/NOUN/2/nsubj fly/VERB/0/root"


@pytest.fixture
def tweets(team):
    """Annotator a has submitted the first."""
    team.load([tree_of(TREE.format(noun)) for noun in ("owls", "bats")], layer="model")
    team.edit(team.member("a"), team.tweets[0], "submit")
    return team.tweets


def compared(team, **scope):
    """The tweets with two trees that count."""
    found = agreement_report.submissions(team.db, team.project, Scope(**scope))
    return [tweet for tweet in team.tweets if len(found.get(tweet.id, [])) > 1]


def only_later_trees_are_blind(team, tweets, actor):
    team.edit(team.member("a"), tweets[1], "submit")
    for tweet in tweets:
        team.edit(actor, tweet, "submit")
    return compared(team) == tweets[1:] and compared(team, submissions="latest") == tweets


def test_a_tree_that_starts_from_anothers_is_not_blind(team, tweets):
    team.configure(start_layer=team.member("a").own_layer)
    team.edit(team.member("b"), tweets[0], "submit")
    assert compared(team) == []
    assert agreement_report.not_blind(team.db, team.project, Scope()) == 1
    assert "no agreement" in run("agreement", "--project", "birds")


def test_nobody_starts_from_anothers_draft(team, tweets):
    team.edit(team.member("a"), tweets[1], "set", word=1, cells={"lemma": "unfinished"})
    team.configure(start_layer=team.member("a").own_layer)
    assert team.tree(team.member("b"), tweets[1]).words[0].lemma != "unfinished"


@pytest.mark.parametrize("role", [Role.LEAD, Role.ADJUDICATOR])
def test_one_who_may_see_all_trees_is_blind_only_where_there_was_none(team, tweets, role):
    overseer = team.member("overseer", role)
    for tweet in tweets:
        team.edit(overseer, tweet, "submit")
    team.edit(team.member("a"), tweets[1], "submit")
    assert compared(team) == tweets[1:]


@pytest.mark.parametrize("setting", ["blind", "start_layer"])
def test_what_a_setting_once_showed_stays_seen(team, tweets, setting):
    usual = getattr(team.project.policy, setting)
    team.configure(**{setting: False if setting == "blind" else team.member("a").own_layer})
    team.configure(**{setting: usual})
    assert only_later_trees_are_blind(team, tweets, team.member("b"))


def test_gold_that_was_worked_on_stays_seen(team, tweets):
    team.edit(team.lead, tweets[0], "submit", "gold")
    team.configure(work_on="gold")
    team.configure(work_on="own")
    assert only_later_trees_are_blind(team, tweets, team.member("b"))


@pytest.mark.parametrize("role", [Role.VIEWER, Role.ADJUDICATOR])
def test_what_a_role_once_showed_stays_seen(team, tweets, role):
    b = team.member("b")
    for each in (role, Role.ANNOTATOR):
        people.change_member(team.db, team.lead, b.user_id, each, active=True)
    assert only_later_trees_are_blind(team, tweets, b)
    team.edit(team.member("c"), tweets[0], "submit")
    assert compared(team) == tweets


def test_an_administrator_saw_everything_before_joining_as_an_annotator(team, tweets):
    admin = accounts.add_user(team.db, "admin", None, admin=True)
    people.add_member(team.db, team.lead, "admin", Role.ANNOTATOR)
    assert only_later_trees_are_blind(team, tweets, access.enter(team.db, admin, team.project.id))


def test_a_cut_hides_nothing_that_was_seen(team, tweets):
    team.configure(blind=False)
    team.configure(blind=True)
    second = text_changes.cut(team.db, team.lead, tweets[0], tweets[0].text, 4)
    team.hand_in(team.member("b"), second, tree_of("fly/VERB/0/root"))
    theirs = select(Annotation.blind_revision).filter_by(tweet_id=second.id, layer=team.member("b").own_layer)
    assert team.db.scalars(theirs).all() == [None]


def test_using_a_tweet_for_practice_changes_no_figure_and_reopens_nothing(team, tweets):
    team.edit(team.member("b"), tweets[0], "submit")
    team.edit(team.lead, tweets[0], "submit", "gold")

    def figures():
        scopes = Scope(), Scope(submissions="latest")
        return [agreement_report.project_report(team.db, team.project, scope).overall for scope in scopes]

    before, learner = figures(), team.member("learner")
    adjudication.set_practice(team.db, team.lead, tweets[0], practice=True)
    team.edit(learner, tweets[0], "set", word=1, cells={"upos": "PROPN"})
    team.edit(learner, tweets[0], "submit")
    assert figures() == before
    adjudication.set_practice(team.db, team.lead, tweets[0], practice=False)
    assert figures() == before
    assert (team.tweets[0].status, team.view(team.lead, tweets[0], "gold")["disputes"]) == ("gold", [])
