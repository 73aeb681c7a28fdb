from datetime import timedelta

import pytest
from sqlalchemy import update

from testkit.support import tree_of
from treecreeper.annotator.auth.access import Role
from treecreeper.annotator.editor import adjudication
from treecreeper.annotator.reports import dashboard
from treecreeper.annotator.store.tables import Assignment, new_key, now
from treecreeper.annotator.team import assignment, discussion, tweet_list, waiting, work_lists
from treecreeper.annotator.team.tweet_list import Filter
from treecreeper.annotator.treebank import layers

pytestmark = pytest.mark.on_servers
BIRDS = ["owls", "larks", "wrens", "jays"]


def tree(bird):
    return tree_of(f"{bird}/NOUN/2/nsubj sing/VERB/0/root")


@pytest.fixture
def ann(team):
    """Has submitted the first tweet, skipped the second, and begun the third."""
    team.load([f"{bird} sing" for bird in BIRDS])
    person, (first, second, third, _) = team.member("ann"), team.tweets
    team.edit(person, third, "set", word=1, cells={"upos": "NOUN"})
    team.edit(person, second, "skip", reason="not English")
    team.hand_in(person, first, tree("owls"))
    return person


def send_back(team, judge, author, tweet, note):
    seen = layers.find(team.db, tweet, author.own_layer).revision
    adjudication.send_back(team.db, judge, tweet, author.own_layer, seen, note)


def say(team, actor, tweet, layer=None, **said):
    discussion.remark(team.db, actor, tweet, discussion.Remark(id=new_key(), **said), layer)
    return discussion.threads(team.db, actor, tweet)[-1]


def listed(team, actor, **wanted):
    return [tweet.text.split()[0] for tweet, _ in tweet_list.page(team.db, actor, Filter(**wanted)).rows]


def test_a_returned_tree_comes_before_begun_and_practice_tweets(team, ann):
    team.load([tree("rooks")])
    adjudication.set_practice(team.db, team.lead, team.tweets[-1], practice=True)
    send_back(team, team.lead, ann, team.tweets[0], "look at the subject")
    assert assignment.next_tweet(team.db, ann) == team.tweets[0]
    (shown,) = waiting.inbox(team.db, ann).returned.shown
    assert (shown.tree.note, shown.by, shown.to) == ("look at the subject", "lead", "ann")
    team.edit(ann, team.tweets[0], "submit")
    assert waiting.inbox(team.db, ann).summary() == ["1 for practice"]
    assert assignment.next_tweet(team.db, ann) == team.tweets[-1]


def test_a_practice_tweet_waits_for_each_student_until_they_submit_it(team):
    team.load([tree("rooks")])
    ann, bo, (tweet,) = team.member("ann"), team.member("bo"), team.tweets
    adjudication.set_practice(team.db, team.lead, tweet, practice=True)
    team.edit(ann, tweet, "set", word=1, cells={"upos": "NOUN"})
    assert [waiting.inbox(team.db, each).practice for each in (ann, bo, team.lead)] == [1, 1, 0]
    team.hand_in(ann, tweet, tree("rooks"))
    assert [waiting.inbox(team.db, each).practice for each in (ann, bo)] == [0, 1]


def test_a_tick_in_a_list_counts_as_activity(team):
    team.load(["owls sing"])
    work = work_lists.create(team.db, team.lead, tweet_list.as_list(team.db, team.lead, Filter()))
    for step, is_active in [("next", False), ("done", True)]:
        work_lists.step(team.db, team.lead, work, team.tweets[0].id, step)
        (lead,) = dashboard.overview(team.db, team.project).people
        assert bool(lead.last_active) == is_active


def test_an_answer_waits_until_the_asker_reads_it(team, ann):
    tweet = team.tweets[2]
    thread = say(team, ann, tweet, body="noun?", needs_ruling=True)
    assert waiting.inbox(team.db, ann).summary() == []
    say(team, team.lead, tweet, thread=thread.id, body="yes", resolved=True)
    discussion.mark_read(team.db, team.lead, tweet, thread.id)
    assert waiting.inbox(team.db, ann).summary() == ["1 answered"]
    discussion.mark_read(team.db, ann, tweet, thread.id)
    assert waiting.inbox(team.db, ann).summary() == []


def test_an_assigned_list_waits_until_it_is_done(team, ann):
    work = work_lists.create(team.db, team.lead, tweet_list.as_list(team.db, team.lead, Filter(text="jays")))
    work_lists.assign(team.db, team.lead, work, ann.user_id)
    assert waiting.inbox(team.db, ann).summary() == ["1 assigned"]
    work_lists.step(team.db, ann, work, team.tweets[3].id, "done")
    assert waiting.inbox(team.db, ann).summary() == []


def test_a_question_opens_the_tree_that_its_asker_saw(team, ann):
    _, _, begun, untouched = team.tweets
    for tweet in (begun, untouched):
        say(team, ann, tweet, ann.own_layer, body="why?", word=(0, 4, 0), needs_ruling=True)
    places = tweet_list.page(team.db, team.lead, Filter(mark="question")).places
    assert [(each.layer, each.words) for each in places.values()] == [
        (ann.own_layer, [(0, 4, 0)]),
        ("model", [(0, 4, 0)]),
    ]


def test_the_lead_sees_activity_old_holds_reasons_and_adjudicators_work(team, ann):
    judge, bo, (first, _, third, fourth) = team.member("judge", Role.ADJUDICATOR), team.member("bo"), team.tweets
    team.hand_in(bo, fourth, tree("jays"))
    adjudication.accept(team.db, judge, fourth, bo.own_layer, layers.find(team.db, fourth, bo.own_layer).revision)
    send_back(team, judge, ann, first, "again")
    team.db.execute(update(Assignment).filter_by(tweet_id=third.id).values(touched_at=now() - timedelta(hours=30)))
    people = {each.member.user.name: each for each in dashboard.overview(team.db, team.project).people}
    assert [(name, each.made_gold, each.returned) for name, each in people.items() if each.made_gold] == [
        ("judge", 1, 1)
    ]
    assert {name: each.old_hold.tweet_id for name, each in people.items() if each.old_hold} == {"ann": third.id}
    assert people["lead"].last_active is None
    assert people["ann"].last_active < people["bo"].last_active < people["judge"].last_active
    for state, reason in [("returned", "again"), ("skipped", "not English")]:
        assert [each.tree.note for each in waiting.latest(team.db, team.lead, state).shown] == [reason]
        assert waiting.latest(team.db, bo, state).shown == []


def test_the_tweet_list_filters_ones_own_trees_and_orders_by_recent_work(team, ann):
    bo = team.member("bo")
    team.edit(bo, team.tweets[2], "skip", reason="too hard")
    own = {state: listed(team, ann, person=ann.user_id, state=state) for state in ("draft", "submitted", "skipped")}
    assert own == {"draft": ["wrens"], "submitted": ["owls"], "skipped": ["larks"]}
    assert listed(team, team.lead, state="skipped") == ["larks", "wrens"]
    assert listed(team, team.lead, order="recent") == ["wrens", "owls", "larks"]
    assert listed(team, team.lead, order="recent", start=2) == ["larks"]
    # A blind annotator learns nothing of the other's work.
    assert listed(team, ann, state="skipped") == ["larks"]
    assert listed(team, ann, order="recent") == ["owls", "larks", "wrens"]
    assert list(tweet_list.page(team.db, bo, Filter()).worked_on) == [team.tweets[2].id]


def test_ones_own_drafts_are_found_where_all_work_on_gold(team):
    team.configure(work_on="gold")
    team.load(["owls sing", "larks sing"])
    for name, tweet in zip(("ann", "bo"), team.tweets, strict=True):
        team.edit(team.member(name), tweet, "set", word=1, cells={"upos": "NOUN"})
    bo = team.member("bo")
    assert listed(team, bo, person=bo.user_id, state="draft") == ["larks"]
