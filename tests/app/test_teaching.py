import csv
import io
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from testkit.support import PASSWORD, run, run_jobs, tree_of
from treecreeper.annotator.auth.access import Role
from treecreeper.annotator.imports import text_changes
from treecreeper.annotator.store.tables import Assignment
from treecreeper.annotator.team import assignment, people
from treecreeper.errors import ForbiddenError

PROJECT = "/projects/1"
GOLD = [
    "owls/NOUN/2/nsubj hoot/VERB/0/root",
    "wrens/NOUN/2/nsubj sing/VERB/0/root",
    "bats/NOUN/2/nsubj fly/VERB/0/root",
]
WRONG = "owls/PROPN/2/obj hoot/VERB/0/root"


@pytest.fixture
def lead(team, client_of):
    return client_of(team.lead.user)


@pytest.fixture
def exercise(team):
    team.load([tree_of(each) for each in GOLD], "week1.conllu", batch_name="week1")
    return team.tweets[0].batch_id


def scores_in(text):
    return {name: cells[:-1] for name, *cells in list(csv.reader(io.StringIO(text.removeprefix("\ufeff"))))[1:]}


def places(team):
    return team.db.execute(select(Assignment.tweet_id, Assignment.user_id)).all()


def join(app, link, name):
    return app.test_client().post(link, data={"name": name, "password": PASSWORD}).status_code


@pytest.mark.on_servers
def test_a_link_admits_as_many_as_it_has_places_though_they_come_at_once(app, lead, team):
    page = lead.post(f"{PROJECT}/people/invite", data={"role": "annotator", "places": 4}, follow_redirects=True)
    link = re.search(r"/link/[\w-]+", page.text)[0]
    assert join(app, link, "first") == 303
    # Neither a name that is taken nor a member's second visit uses a place.
    assert (join(app, link, "First"), lead.post(link).status_code) == (400, 400)
    assert "3 places left" in lead.get(f"{PROJECT}/people").text
    with ThreadPoolExecutor(5) as pool:
        statuses = pool.map(lambda number: join(app, link, f"student {number}"), range(5))
    assert Counter(statuses) == {303: 3, 404: 2}
    assert Counter(each.role for each in people.members(team.db, team.project)) == {"lead": 1, "annotator": 4}
    assert not people.open_links(team.db, team.project)


def test_the_command_prints_a_link_with_places(app, team):
    link = run("invite", "birds", "--places", 2, "--address", "http://localhost/").strip()
    assert [join(app, link, name) for name in "abc"] == [303, 303, 404]


@pytest.mark.on_servers
def test_a_batch_is_dealt_evenly_and_only_once(home, lead, team):
    team.load([f"{bird} sing" for bird in ("owls", "wrens", "larks", "tits", "jays", "rooks")], batch_name="new")
    students = [team.member(name).user_id for name in "abcd"]
    team.member("helper", Role.ADJUDICATOR)
    order = {"batch": team.tweets[0].batch_id, "per_tweet": 2}
    page = lead.get(f"{PROJECT}/assignments", query_string=order).text
    assert "6 tweets of new would go to 4 people, 3 each." in page
    assert not places(team)
    for _ in range(2):
        lead.post(f"{PROJECT}/assignments/share", data=order | {"user": students})
        run_jobs(home)
        assert Counter(user for _, user in places(team)) == dict.fromkeys(students, 3)
        assert set(Counter(tweet for tweet, _ in places(team)).values()) == {2}
    assert "6 of them would wait for more" in run("assign", "birds", "new", "--everyone", "--dry-run")
    run("assign", "birds", "new", "--everyone")
    assert len(places(team)) == 24
    assert run("assign", "birds", "new", "a", "b", "--undo") == "Took back 12 tweets.\n"
    lead.post(f"{PROJECT}/assignments/share", data=order | {"user": students, "undo": "true"})
    run_jobs(home)
    assert (places(team), {tweet.status for tweet in team.tweets}) == ([], {"new"})


def test_where_people_edit_gold_a_tweet_goes_to_one(team):
    team.load(["owls hoot", "wrens sing"], batch_name="new")
    team.configure(work_on="gold")
    students = [team.member(name).user_id for name in "ab"]
    assert "2 people, 1 each" in run("assign", "birds", "new", "a", "b")
    assert sorted(user for _, user in places(team)) == students


def test_one_who_cannot_annotate_stops_the_whole_assignment(team):
    team.load(["owls hoot"], batch_name="new")
    team.member("a"), team.member("guest", Role.VIEWER)
    assert "guest cannot annotate" in run("assign", "birds", "new", "a", "guest", status=1)
    assert not places(team)


@pytest.mark.on_servers
def test_practice_is_blind_until_submitted_and_only_the_first_try_scores(home, lead, client_of, team, exercise):
    keen, formula, _ = (team.member(name) for name in ("keen", "=1+1", "absent"))
    assert "3 tweets of week1 would become practice." in lead.get(f"{PROJECT}/practice?batch={exercise}").text
    lead.post(f"{PROJECT}/practice", data={"batch": exercise})
    run_jobs(home)
    first = assignment.next_tweet(team.db, formula)
    team.db.commit()
    for tweet, gold in zip(team.tweets, GOLD, strict=True):
        team.hand_in(keen, tweet, tree_of(gold))
    with pytest.raises(ForbiddenError):
        team.view(formula, first, "gold")
    team.hand_in(formula, first, tree_of(WRONG))
    assert team.view(formula, first, "gold")
    with pytest.raises(ForbiddenError):
        team.view(formula, first, keen.own_layer)
    team.hand_in(formula, first, tree_of(GOLD[0]))
    expected = {
        "'=1+1": ["1", "3", "100.0", "50.0", "100.0", "50.0", "16.67"],
        "absent": ["0", "3", "", "", "", "", "0.0"],
        "keen": ["3", "3", "100.0", "100.0", "100.0", "100.0", "100.0"],
    }
    assert scores_in(lead.get(f"{PROJECT}/practice/scores.csv").text) == expected
    assert run("practice", "birds", "week1", "--undo") == "3 tweets of week1 are no longer practice.\n"
    assert {tweet.status for tweet in team.tweets} == {"gold"}
    assert scores_in(run("scores", "birds", "--batch", "week1", "--format", "csv")) == expected
    team.configure(blind=False)
    assert client_of(keen.user).get(f"{PROJECT}/practice/scores.csv").status_code == 403


def test_a_corrected_text_keeps_the_first_try(team, exercise):
    student = team.member("a_b")
    run("practice", "birds", "week1")
    tweet = team.tweets[0]
    team.hand_in(student, tweet, tree_of(WRONG))
    team.hand_in(student, tweet, tree_of(GOLD[0]))
    text_changes.correct_text(team.db, team.lead, tweet, "owls hoot", "owls hoots")
    team.db.commit()
    assert r"{a\_b} & {1} & {3} & {100.00} & {50.00} & {100.00} & {50.00}" in run(
        "scores", "birds", "--format", "latex"
    )


def test_tweets_without_gold_are_left_out_of_practice(team):
    team.load(["owls hoot", "rooks caw"], batch_name="mixed")
    team.hand_in(team.lead, team.tweets[0], tree_of(GOLD[0]), "gold")
    assert "1 left out" in run("practice", "birds", "mixed", "--dry-run")
    run("practice", "birds", "mixed")
    assert [tweet.practice for tweet in team.tweets] == [True, False]


@pytest.mark.parametrize("setting", [{"blind": False}, {"work_on": "gold"}, {"start_layer": "user:1"}])
def test_practice_is_refused_where_the_settings_show_the_answer(team, exercise, setting):
    team.configure(**setting)
    assert "Settings" in run("practice", "birds", "week1", status=1)
    assert not any(tweet.practice for tweet in team.tweets)
