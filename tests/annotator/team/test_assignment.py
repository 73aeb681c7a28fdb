from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import combinations

import pytest
from sqlalchemy import update

from testkit.support import SAMPLE_POSTS, case
from treecreeper.annotator.auth import access
from treecreeper.annotator.auth.access import Role
from treecreeper.annotator.editor import adjudication
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.reports import agreement_report, dashboard
from treecreeper.annotator.store.tables import Assignment, User, now
from treecreeper.annotator.team import assignment, handouts, people, tweet_list
from treecreeper.errors import ForbiddenError, UserError

pytestmark = pytest.mark.on_servers


def take(team, actor, besides=()):
    tweet = assignment.next_tweet(team.db, actor, besides)
    team.db.commit()
    return tweet


def take_all(team, actor):
    taken = []
    while tweet := take(team, actor, [each.id for each in taken]):
        taken.append(tweet)
    return taken


def test_a_tweet_has_as_many_places_as_the_lead_set(team):
    team.configure(annotators=3, overlap_percent=30)
    team.load([f"post {number}" for number in range(100)])
    counts = Counter(tweet.id for name in "abcd" for tweet in take_all(team, team.member(name)))
    assert set(counts.values()) == {1, 3}
    assert len(counts) == 100
    assert 12 <= list(counts.values()).count(3) <= 48


def test_no_place_goes_to_two_people_who_ask_at_once(team, home):
    team.configure(annotators=1)
    team.load(SAMPLE_POSTS)
    users = [team.member(f"user{number}").user_id for number in range(16)]

    def ask(user_id):
        with home.session() as db, db.begin():
            return assignment.next_tweet(db, access.enter(db, db.get(User, user_id), team.project.id)).id

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(ask, users))) == len(users)


def test_people_who_take_turns_still_meet_everyone(team):
    team.load([f"post {number}" for number in range(90)])
    preannotate(team.db, team.project)
    actors = [team.member(name) for name in "abcd"]
    held = [take(team, actor) for actor in actors]
    while any(held):
        for place, actor in enumerate(actors):
            if held[place]:
                team.edit(actor, held[place], "submit")
                held[place] = take(team, actor)
    pairs = agreement_report.project_report(team.db, team.project, agreement_report.Scope()).pairs
    met = [pairs[pair].tweets for pair in combinations("abcd", 2)]
    assert max(met) - min(met) <= 8


def test_idle_work_goes_back_and_the_draft_stays(team):
    team.configure(annotators=1)
    team.load(["owls hoot"])
    slow, other = team.member("slow"), team.member("other")
    tweet = take(team, slow)
    team.edit(slow, tweet, "set", word=1, cells={"upos": "NOUN"})
    assert take(team, other) is None
    team.db.execute(update(Assignment).values(touched_at=now() - timedelta(hours=49)))
    assert take(team, other) == tweet
    assert team.tree(slow, tweet).words[0].upos == "NOUN"


def test_a_skipped_tweet_goes_to_someone_else_and_then_aside(team):
    team.configure(annotators=1)
    team.load(["owls hoot"])
    for actor in (team.member("a"), team.member("b")):
        team.edit(actor, take(team, actor), "skip", reason="not English")
        assert take(team, actor) is None
    assert team.tweets[0].status == "set aside"


def test_the_most_doubtful_train_tweets_come_first_but_dev_tweets_come_by_lot(team):
    team.load(SAMPLE_POSTS[:20], split="train")
    team.load(SAMPLE_POSTS[20:], split="dev")
    preannotate(team.db, team.project)
    team.configure(order="useful", annotators=1)
    taken = take_all(team, team.member("a"))
    train, dev = ([tweet for tweet in taken if tweet.split == split] for split in ("train", "dev"))
    assert train == sorted(train, key=lambda tweet: -tweet.uncertainty)
    assert dev == sorted(dev, key=lambda tweet: tweet.lot)


def test_a_batch_assigned_by_hand_comes_first_and_deactivation_frees_it(team):
    team.load(["early"])
    team.load(["late one", "late two"])
    actor = team.member("a")
    assert handouts.assign_batch(team.db, team.lead, team.tweets[1].batch_id, actor.user_id) == 2
    assert take(team, actor).text == "late one"
    people.change_member(team.db, team.lead, actor.user_id, Role.ANNOTATOR, active=False)
    assert [tweet.status for tweet in team.tweets] == ["new"] * 3
    with pytest.raises(UserError, match="needs a lead"):
        people.change_member(team.db, team.lead, team.lead.user_id, Role.VIEWER, active=True)


def test_practice_comes_first_gives_feedback_and_never_counts(team):
    team.load(["another tweet"])
    team.load(case("22"))
    preannotate(team.db, team.project)
    adjudication.set_practice(team.db, team.lead, team.tweets[1], practice=True)
    for actor in (team.member("a"), team.member("b")):
        tweet = take(team, actor)
        with pytest.raises(ForbiddenError):
            team.view(actor, tweet, "gold")
        team.edit(actor, tweet, "set", word=3, cells={"deprel": "iobj"})
        assert team.view(actor, tweet)["feedback"] is None
        team.edit(actor, tweet, "submit")
        assert any("DEPREL iobj → obj" in line for line in team.view(actor, tweet)["feedback"]["differences"])
    assert agreement_report.project_report(team.db, team.project, agreement_report.Scope()) is None


def test_annotators_can_start_from_an_imported_layer(team):
    team.load(case("22"), layer="earlier")
    team.configure(start_layer=team.member("earlier").own_layer)
    assert team.tree(team.member("a"), team.tweets[0]).words[4].deprel == "nmod"


def test_the_dashboard_and_the_list_follow_the_work(team):
    team.load(SAMPLE_POSTS[:3])
    preannotate(team.db, team.project)
    a, b, first = team.member("a"), team.member("b"), team.tweets[0]
    for actor in (a, b):
        team.waive_all(actor, first)
        team.edit(actor, first, "submit", operation={"seconds": 60})
    team.edit(a, first, "set", word=1, cells={"lemma": "odd"})
    board = dashboard.overview(team.db, team.project)
    assert (board.backlog, board.remaining, board.people[0].per_hour) == (1, 4, 60)
    assert board.finish == (now() + timedelta(days=2)).date()
    for wanted in (
        {"status": "ready"},
        {"person": a.user_id},
        {"mark": "disputed"},
        {"text": "HERON"},
    ):
        assert [tweet for tweet, _ in tweet_list.page(team.db, team.lead, tweet_list.Filter(**wanted)).rows] == [first]
    assert not tweet_list.page(team.db, team.lead, tweet_list.Filter(text="%")).rows
    team.edit(a, first, "set", word=1, cells={"upos": "ODD"})
    assert [tweet for tweet, _ in tweet_list.page(team.db, team.lead, tweet_list.Filter(mark="flagged")).rows] == [
        first
    ]
