import json
import sqlite3
import threading
from contextlib import closing
from copy import copy

import pytest
from sqlalchemy import select

from testkit.support import CHECKOUT, Team, case, everything_stored, run, tree_of
from treecreeper.annotator.auth.access import Actor, Role
from treecreeper.annotator.imports import importing, linking, screening, text_changes
from treecreeper.annotator.imports.import_reports import ImportOptions
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.privacy import plans, takedown
from treecreeper.annotator.sources.posts import Post
from treecreeper.annotator.store.home import DATABASE, Home
from treecreeper.annotator.store.tables import Project, Removal, Tweet
from treecreeper.annotator.team import discussion
from treecreeper.annotator.treebank import projects, removals, tweets
from treecreeper.errors import ConflictError, NotFoundError, UserError
from treecreeper.ud.conventions.scheme import scheme_source

WORDS = "My sourdough habit is out of control lately"
ID = "1910000000000000001"


def load(team, *posts, **options):
    rows = [post if isinstance(post, dict) else {"id": post[0], "text": post[1]} for post in posts]
    return team.load([*map(json.dumps, rows)], "posts.jsonl", **options)


def texts(team):
    return [tweet.text for tweet in team.tweets]


def take_down(team, *names, **options):
    return takedown.take_down(team.db, team.lead, names, **options)


def sentence(text, *comments):
    first, *rest = text.split()
    tree = tree_of(" ".join([f"{first}/NOUN/0/root", *(f"{word}/NOUN/1/flat" for word in rest)]))
    tree.comments = [*comments, f"# text = {text}"]
    return tree


@pytest.mark.on_servers
def test_retweets_go_and_do_not_come_back(team):
    team.load(case("48_retweet_rows"))
    assert take_down(team, ID).removed == 2
    assert team.load(case("48_retweet_later")).new == 0
    returning = [
        ("1910000000000000020", WORDS),
        ("1910000000000000021", f"RT @tern: {WORDS.upper()}!! https://example.org/a"),
        {"id": "1910000000000000022", "text": "RT @wren: My sour…", "retweet_of": ID},
        (ID, "An edited version of it"),
        {"text": WORDS},
    ]
    assert load(team, *returning).new == 0
    assert texts(team) == ["An unrelated post about terns"]


def test_every_kind_of_copy_is_listed_and_goes(team):
    load(
        team,
        (ID, WORDS),
        {"id": "1910000000000000002", "text": "RT @wren: My sour…", "retweet_of": ID},
        ("1910000000000000003", "RT @wren: My sourdough habit is ou…"),
        ("1910000000000000004", f"{WORDS.lower()} https://example.org/a"),
        {"id": "1910000000000000005", "text": f"so true: {WORDS}", "quote_of": ID},
        {"id": "1910000000000000006", "text": "mine too", "reply_to": ID},
        ("1910000000000000007", "My sourdough habit"),
        ("1910000000000000009", f"same here RT @wren: {WORDS}"),
    )
    before = everything_stored(team.db)
    said = run("takedown", "birds", ID, "--dry-run")
    assert everything_stored(team.db) == before
    for line in ("t1 (named)", "t2 (a retweet)", "t3 (a retweet)", "t4 (a copy)", "t5 (repeats it)", "t8 (repeats it)"):
        assert line in said
    assert "Removed 5 tweets" in run("takedown", "birds", ID, "--keep", "t5")
    assert texts(team) == [f"so true: {WORDS}", "mine too", "My sourdough habit"]
    # The group has lost the tweet that it was named after.
    assert load(team, {"id": "1910000000000000008", "text": "and mine", "reply_to": "1910000000000000006"}).new == 1


def test_a_retweet_in_twarcs_table_goes_with_its_post(team):
    team.load(case("28"))
    assert take_down(team, "1500000000000000003").removed == 2
    assert (len(team.tweets), team.load(case("28")).new) == (2, 0)


def test_the_unkeyed_digests_of_the_first_release_are_keyed_and_still_stop_a_return(tmp_path):
    stored = tweets.key_of(f"id {ID}"), tweets.text_keys("owls hoot")["text_key"]
    with closing(sqlite3.connect(tmp_path / DATABASE)) as old, old:
        old.executescript((CHECKOUT / "tests" / "databases" / "0004.sqlite.sql").read_text(encoding="utf-8"))
        old.executemany("INSERT INTO removals (project_id, key) SELECT min(id), ? FROM projects", zip(stored))
    home = Home(tmp_path)
    with home.session() as db:
        posts = [Post(1, "any text", ID), Post(2, "owls hoot"), Post(3, "bats flit")]
        assert removals.are_removed(db, projects.named_project(db, "birds"), posts) == [True, True, False]
        assert set(stored).isdisjoint(db.scalars(select(Removal.key)))
    home.engine.dispose()


def test_other_peoples_short_posts_stay(team):
    load(team, (ID, "thanks"), ("1910000000000000002", "thanks"), ("1910000000000000003", "RT @wren: thanks"))
    assert [each.key for each in takedown.preview(team.db, team.lead, [ID]).plan.tweets] == ["t1", "t3"]
    take_down(team, ID)
    assert load(team, ("1910000000000000004", "thanks")).new == 1


def test_a_retweet_goes_without_the_post_that_it_retweets(team):
    team.load(case("48_retweet_rows"))
    outcome = take_down(team, "1910000000000000002")
    assert "is a retweet of t1, which stays" in outcome.lines()[1]
    assert team.load(case("48_retweet_rows")).new == 0
    assert texts(team) == [WORDS, "An unrelated post about terns"]


def test_a_post_that_is_here_only_as_retweets_is_found_by_its_own_id(team):
    team.load(case("48_retweet_later"))
    assert take_down(team, ID).removed == 1
    assert load(team, (ID, "An edited version of it")).new == 0


def test_an_id_that_several_files_use_is_refused(team):
    team.load("id,text\n3,owls hoot at night\n", "a.csv")
    team.load("id,text\n3,bats flit at dusk\n", "b.csv")
    team.load([sentence(f"{name} sings", "# sent_id = s1") for name in "cd"], "c.conllu")
    said = run("takedown", "birds", "3", status=1)
    assert all(part in said for part in ("ambiguous", "t1 of a.csv", "t2 of b.csv", "t3 of c"))
    assert "ambiguous" in run("takedown", "birds", "s1", status=1)
    assert len(team.tweets) == 4
    run("takedown", "birds", "t1", "t3")
    assert texts(team) == ["bats flit at dusk", "d sings"]
    assert team.load("id,text\n3,jays chatter\n", "e.csv").new == 1
    run("takedown", "birds", "s1")
    assert team.load([sentence("e sings", "# sent_id = s1")], "f.conllu").new == 1


@pytest.mark.parametrize(
    ("name", "number"),
    [
        (f"https://x.com/wren/status/{ID}?s=20", 1),
        (f"https://mas.to/@wren/{ID}", 1),
        ("https://bsky.app/profile/wren.example/post/3kabc", 2),
        ("https://trees.example/projects/1/tweets/2?layer=gold", 2),
        ("2", 2),
        ("#2", 2),
        ("feb.17", 3),
        ("feb.17-2", 3),
        ("t3-1", 3),
        ("feb.17.t3", 3),
        ("1910000000000000077", 3),
        ("later-name", 1),
        ("feb.17-2-2", None),
        ("t1-1", None),
        ("404", None),
    ],
)
def test_a_tweet_is_named_by_whatever_is_shown_for_it(team, name, number):
    load(team, (ID, WORDS), ("at://did:plc:abc/app.bsky.feed.post/3kabc", "owls hoot"))
    two_sentences = tree_of("bats/NOUN/0/root jays/NOUN/0/root")
    two_sentences.comments = ["# sent_id = feb.17", "# tweet_id = 1910000000000000077"]
    team.load([two_sentences, sentence(WORDS, "# sent_id = 7", "# tweet_id = later-name")])
    preview = takedown.preview(team.db, team.lead, [name])
    assert [each.tweet.id for each in preview.plan.tweets] == ([number] if number else [])
    assert preview.unknown == ([] if number else [name])


def test_it_touches_nothing_that_the_preview_did_not_show(team):
    load(team, (ID, WORDS))
    shown = takedown.preview(team.db, team.lead, [ID]).plan.keys
    load(team, ("1910000000000000002", f"RT @wren: {WORDS}"))
    with pytest.raises(ConflictError, match="Preview it again"):
        take_down(team, ID, shown=shown)
    assert len(team.tweets) == 2


def test_only_fingerprints_keyed_with_the_secret_are_kept(team):
    other = Team(team.db, "other")
    for each in (team, other):
        load(each, (ID, WORDS))
    assert "a takedown of their own: other." in take_down(team, ID).lines()[-1]
    assert texts(other) == [WORDS]
    assert take_down(team, "t2").unknown == ["t2"]
    take_down(other, ID)
    keys = team.db.scalars(select(Removal.key)).all()
    assert len(keys) == len(set(keys) - {tweets.key_of(f"id {ID}"), *tweets.text_keys(WORDS).values()}) == 6


@pytest.mark.parametrize("half", [0, 1])
def test_either_half_of_a_cut_unit_takes_the_other(team, half):
    team.load(case("11_sentence_split.conllu"))
    (tweet,) = team.tweets
    text_changes.cut(team.db, team.lead, tweet, tweet.text, len("busgone."))
    assert take_down(team, f"t{team.tweets[half].id}").removed == 2
    assert team.load(case("11_sentence_split.conllu")).new == 0


def test_a_waiting_screening_loses_only_its_copies(team, tmp_path):
    load(team, (ID, WORDS))
    (tmp_path / "more.txt").write_text(f"owls hoot\nRT @wren: {WORDS}\nbats flit\n")
    batch = importing.preview(team.db, team.lead, [("more.txt", tmp_path / "more.txt")], ImportOptions())
    screening.judge(team.db, batch, screening.screen(team.db, batch).candidate.id, False)
    team.db.commit()
    assert take_down(team, ID).removed == 2
    assert screening.screen(team.db, batch).rejected == 1
    assert importing.publish(team.db, team.lead, batch.id).new == 1
    assert texts(team) == ["bats flit"]


@pytest.fixture
def linked(team):
    load(team, (ID, WORDS), ("1910000000000000002", "owls hoot"))
    preannotate(team.db, team.project)
    team.load(team.export("model"), "gold.conllu")
    linking.convert_into(team.db, team.lead, "new", scheme_source("postwita"))
    team.db.commit()
    return projects.named_project(team.db, "new")


def all_texts(db):
    return db.execute(select(Project.name, Tweet.text).join(Tweet).order_by(Tweet.id)).all()


@pytest.mark.parametrize(("project", "name"), [("birds", ID), ("new", "t3"), ("new", "t1")])
def test_linked_projects_lose_theirs_even_if_reworded(team, linked, project, name):
    converted = team.db.get(Tweet, 3)
    text_changes.correct_text(team.db, Actor(linked), converted, converted.text, "My loaf habit is out of hand")
    team.db.commit()
    run("takedown", project, name)
    assert all_texts(team.db) == [("birds", "owls hoot"), ("new", "owls hoot")]


def test_the_lead_of_a_conversion_alone_is_told_of_the_origin(team, linked):
    team.project = linked
    outcome = takedown.take_down(team.db, team.member("guest", Role.LEAD), ["t3"])
    assert (outcome.removed, outcome.lines()[-1].split(": ")[-1]) == (1, "birds.")


def test_a_comment_elsewhere_loses_only_words_that_no_other_tweet_has(team):
    load(team, (ID, WORDS), ("1910000000000000002", "a habit of owls"))
    for key, body in (("a", "Is habit the head, as Sourdough is not?"), ("b", "out of sourdough")):
        discussion.remark(team.db, team.lead, team.tweets[1], discussion.Remark(id=key, body=body))
    team.db.commit()
    assert "A comment on tweet 2 (comment1) loses: sourdough." in run("takedown", "birds", ID, "--dry-run")
    run("takedown", "birds", ID, "--keep", "comment2")
    team.db.expire_all()
    threads = discussion.threads(team.db, team.lead, team.tweets[0])
    assert [each.comments[0].body for each in threads] == ["Is habit the head, as … is not?", "out of sourdough"]


def test_one_that_is_cut_short_can_be_run_again(team, monkeypatch):
    load(team, (ID, WORDS), *((f"19100000000000001{n}", f"RT @wren{n}: {WORDS}") for n in range(4)))
    monkeypatch.setattr(takedown, "_CHUNK", 2)
    shown, hold = takedown.preview(team.db, team.lead, [ID]).plan.keys, plans.hold
    with monkeypatch.context() as patch:
        patch.setattr(plans, "hold", lambda *given: hold(*given) if len(team.tweets) == 5 else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            take_down(team, ID, shown=shown)
    assert take_down(team, ID, shown=shown).removed == 3
    assert team.tweets == []


@pytest.mark.on_servers
def test_an_edit_that_races_it_is_refused(team, home, monkeypatch):
    team.load(case("22"))
    refusals, clear_around = [], plans.clear_around

    def edit():
        with home.session() as db:
            other = copy(team)
            other.db = db
            try:
                other.edit(Actor(db.get(Project, 1), team.lead.user), db.get(Tweet, 1), "set", "gold", **cell)
            except Exception as error:
                refusals.append(error)

    def with_an_edit_waiting(*given):
        racer.start()
        racer.join(1)
        clear_around(*given)

    cell, racer = {"word": 1, "cells": {"lemma": "x"}}, threading.Thread(target=edit)
    monkeypatch.setattr(plans, "clear_around", with_an_edit_waiting)
    take_down(team, "t1")
    racer.join()
    assert [type(each) for each in refusals] == [NotFoundError]


@pytest.mark.parametrize("names", [[], [""], ["a\0"], ["x" * 501]])
def test_bad_names_are_refused(team, names):
    with pytest.raises(UserError, match="Name 1 to"):
        take_down(team, *names)


def test_the_words_leave_summaries_notes_and_hashtags(team, tmp_path):
    team.load([sentence("met Quibblewick", "# sent_id = a"), sentence("owls hoot", "# sent_id = b")], "a.conllu")
    run("release", "birds", "--version", "1", "--summary", "Adds Quibblewick", "--out", tmp_path / "release")
    other = team.tweets[1]
    discussion.remark(team.db, team.lead, other, discussion.Remark(id="c", body="see #QuibblewickGate"))
    team.edit(team.member("ann"), other, "skip", reason="as with Quibblewick")
    take_down(team, "a")
    assert "quibblewick" not in everything_stored(team.db).lower()


def test_an_import_is_not_taken_back_from_under_its_conversion(team):
    team.load([sentence(WORDS, f"# tweet_id = {ID}")], "a.conllu")
    linking.convert_into(team.db, team.lead, "other", scheme_source("postwita"))
    team.db.commit()
    assert "converted into other" in run("take-back", "birds", "a.conllu", status=1)
