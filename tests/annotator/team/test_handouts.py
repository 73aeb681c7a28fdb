from datetime import timedelta

import pytest
from sqlalchemy import update

from testkit.support import run, run_jobs, signed_in_client, tree_of
from treecreeper.annotator.auth.access import Role
from treecreeper.annotator.editor import adjudication
from treecreeper.annotator.reports import dashboard
from treecreeper.annotator.store.tables import Assignment, Member, now
from treecreeper.annotator.team import assignment, handouts, people
from treecreeper.app import create_app
from treecreeper.errors import ConflictError, ForbiddenError, UserError

pytestmark = pytest.mark.on_servers
NOUNS = ("owls", "bats", "gulls", "wrens")


def parsed(noun):
    return tree_of(f"{noun}/NOUN/2/nsubj fly/VERB/0/root")


@pytest.fixture
def tweets(team):
    team.load([parsed(noun) for noun in NOUNS], layer="model", batch_name="first")
    return team.tweets


def take(team, actor, besides=()):
    tweet = assignment.next_tweet(team.db, actor, besides)
    team.db.commit()
    return tweet


def statuses(team):
    team.db.commit()
    return [tweet.status for tweet in team.tweets]


def wait(team, **time):
    team.db.execute(update(Assignment).values(touched_at=now() - timedelta(**time)))


def test_assigning_leaves_finished_tweets_alone_and_can_be_undone(team, tweets):
    a, b, c = map(team.member, "abc")
    for tweet in tweets[:2]:
        for actor in (a, b):
            team.edit(actor, tweet, "submit")
    team.edit(team.lead, tweets[0], "submit", "gold")
    before, batch = statuses(team), tweets[0].batch_id
    preview = handouts.preview(team.db, team.lead, batch, c.user_id)
    assert (preview.assigned, preview.left_out) == (2, {"gold already": 1, "waiting for adjudication": 1})
    assert statuses(team) == before == ["gold", "ready", "new", "new"]
    assert [handouts.assign_batch(team.db, team.lead, batch, c.user_id) for _ in range(2)] == [2, 0]
    assert statuses(team) == ["gold", "ready", "started", "started"]
    assert handouts.unassign_batch(team.db, team.lead, batch, c.user_id) == 2
    assert statuses(team) == before


def test_undoing_an_assignment_touches_no_other_place(team, tweets):
    a, batch = team.member("a"), tweets[0].batch_id
    take(team, a)
    handouts.assign_batch(team.db, team.lead, batch, a.user_id)
    team.edit(a, tweets[3], "submit")
    adjudication.send_back(team.db, team.lead, tweets[3], a.own_layer, 2, "look again")
    assert take(team, a, [tweets[0].id]) == tweets[3]
    assert handouts.unassign_batch(team.db, team.lead, batch, a.user_id) == 2
    assert statuses(team) == ["started", "new", "new", "started"]


def test_work_on_gold_ends_although_held_tweets_were_finished_by_others(team, tweets):
    team.configure(work_on="gold")
    a = team.member("a")
    team.edit(team.lead, tweets[0], "submit")
    assert handouts.assign_batch(team.db, team.lead, tweets[0].batch_id, a.user_id) == 3
    team.edit(team.lead, tweets[1], "submit")
    team.load([parsed("gulls")])
    assert take(team, a) == tweets[3]
    team.edit(a, tweets[3], "submit")
    assert take(team, a) is None
    assert handouts.holdings(team.db, team.project) == []


def test_a_skip_does_not_drop_a_finished_gold_tree_unasked(team, tweets):
    team.configure(work_on="gold")
    a = team.member("a")
    team.edit(team.lead, tweets[0], "submit")
    with pytest.raises(UserError, match="only an adjudicator"):
        team.edit(a, tweets[0], "skip", reason="done", operation={"force": True})
    with pytest.raises(ConflictError, match="out of exports"):
        team.edit(team.lead, tweets[0], "skip", reason="spam")
    assert "owls" in team.export()
    team.edit(team.lead, tweets[0], "skip", reason="spam", operation={"force": True})
    assert team.export() == ""


def test_gold_is_credited_to_whoever_finished_it(team, tweets):
    team.configure(work_on="gold")
    a, b = team.member("a"), team.member("b")
    team.edit(b, tweets[0], "skip", reason="hard")
    team.edit(a, tweets[0], "submit")
    team.edit(b, tweets[1], "skip", reason="hard")
    team.edit(team.lead, tweets[0], "set", word=1, cells={"lemma": "owl"})
    team.edit(team.lead, tweets[0], "submit")
    board = dashboard.overview(team.db, team.project)
    assert [(each.submitted, each.skipped) for each in board.people] == [(1, 0), (0, 1), (0, 0)]


def test_a_tweet_that_was_only_shown_is_soon_free_again(team, tweets):
    team.configure(annotators=1)
    a, b = team.member("a"), team.member("b")
    team.edit(a, take(team, a), "set", word=1, cells={"lemma": "owl"})
    assert take(team, a, [tweets[0].id]) == tweets[1]
    wait(team, minutes=31)
    assert take(team, b) == tweets[1]


def test_an_idle_place_does_not_keep_a_tweet_from_adjudication(team, tweets):
    a, b, c = map(team.member, "abc")
    take(team, c)
    for actor in (a, b):
        team.edit(actor, tweets[0], "submit")
    assert adjudication.next_to_adjudicate(team.db, team.project, None) is None
    wait(team, minutes=31)
    assert adjudication.next_to_adjudicate(team.db, team.project, None) == tweets[0]


def test_people_give_back_their_own_tweets_and_keep_their_drafts(team, tweets):
    a, b = team.member("a"), team.member("b")
    team.edit(a, take(team, a), "set", word=1, cells={"lemma": "owl"})
    take(team, a, [tweets[0].id])
    team.edit(a, tweets[3], "submit")
    adjudication.send_back(team.db, team.lead, tweets[3], a.own_layer, 2, "look again")
    with pytest.raises(ForbiddenError):
        handouts.give_back(team.db, b, a.user_id)
    assert handouts.give_back(team.db, a, a.user_id) == 2
    assert statuses(team) == ["new", "new", "new", "started"]
    assert team.tree(a, tweets[0]).words[0].lemma == "owl"
    assert handouts.give_back(team.db, team.lead, a.user_id) == 1


@pytest.mark.parametrize(("role", "active"), [(Role.ANNOTATOR, False), (Role.VIEWER, True)])
def test_no_tree_is_returned_to_someone_who_cannot_annotate(team, tweets, role, active):
    a = team.member("a")
    team.edit(a, tweets[0], "submit")
    people.change_member(team.db, team.lead, a.user_id, role, active=active)
    with pytest.raises(UserError, match="cannot annotate"):
        adjudication.send_back(team.db, team.lead, tweets[0], a.own_layer, 2, "look again")
    assert "owls" in team.export(a.own_layer)


def test_a_place_that_an_inactive_person_still_has_is_freed(team, tweets):
    team.configure(annotators=1)
    a = team.member("a")
    assignment.hold(team.db, team.project, tweets[0], a.user_id, by_hand=True)
    team.db.execute(update(Member).filter_by(user_id=a.user_id).values(active=False))
    assert take(team, team.member("b")) == tweets[0]


@pytest.mark.parametrize("order", [("skip", "submit"), ("submit", "skip")])
def test_one_skip_strands_no_tweet_and_a_third_person_can_still_take_it(team, tweets, order):
    team.configure(single_to_gold=True)
    for actor, action in zip(map(team.member, "ab"), order, strict=True):
        team.edit(actor, tweets[0], action, **({"reason": "unsure"} if action == "skip" else {}))
    assert adjudication.next_to_adjudicate(team.db, team.project, None) == tweets[0]
    assert take(team, team.member("a")) == tweets[1]
    assert take(team, team.member("c")) == tweets[0]


def test_the_page_the_api_and_the_command_assign_and_take_back(team, tweets, home):
    app, a = create_app(home), team.member("a")
    app.config.update(TESTING=True, WTF_CSRF_ENABLED=False)
    lead, own = signed_in_client(app, team.lead.user), signed_in_client(app, a.user)
    project, chosen = f"/projects/{team.project.id}", {"batch": tweets[0].batch_id, "user": a.user_id}
    page, api = f"{project}/assignments", f"/api{project}/assignments"

    def held():
        run_jobs(home)
        return [each["tweets"] for each in lead.get(api).json["holdings"]]

    assert "4 tweets of first would go to a" in lead.get(page, query_string=chosen).text
    assert "4 tweets of first would go to a" in run("assign", "birds", "first", "a", "--dry-run")
    assert (lead.get(f"{api}/preview", query_string=chosen).json["assigned"], held()) == (4, [])
    for send in (
        lambda undo: lead.post(page, data=chosen | {"undo": undo}),
        lambda undo: lead.post(api, json=chosen | {"undo": undo}),
        lambda undo: run("assign", "birds", "first", "a", *(["--undo"] if undo else [])),
    ):
        send(False)
        assert (held(), "Take back" in lead.get(page).text) == ([4], True)
        send(True)
        assert held() == []
    for give_back in (
        lambda: own.post(f"{page}/give-back"),
        lambda: own.post(f"{api}/give-back", json={}),
        lambda: run("give-back", "birds", "a"),
    ):
        take(team, a)
        assert (held(), "Give back the tweets that I hold (1)" in own.get(project).text) == ([1], True)
        give_back()
        assert held() == []
