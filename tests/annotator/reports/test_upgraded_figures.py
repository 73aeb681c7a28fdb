"""What the upgrade of a first release's database makes of its past."""

import sqlite3
from contextlib import closing

import psycopg
import pytest
from sqlalchemy import select

from testkit.support import CHECKOUT
from treecreeper.annotator.auth import access
from treecreeper.annotator.store.home import DATABASE, Home
from treecreeper.annotator.store.tables import Activity, Annotation, Tweet, User
from treecreeper.annotator.treebank import blindness

# In the dump, the first tweet has two imported trees, and this draft by user 4.
TREE, AUTHOR = 14, 4
BEFORE, SUBMITTED, AFTER = (f"2027-01-0{day} 00:00:00.000000" for day in (3, 4, 5))
SUBMIT = f"""UPDATE annotations SET state = 'submitted', blind_revision = 2, words = 5, submitted_at = '{SUBMITTED}'
    WHERE id = {TREE}"""


@pytest.fixture
def upgraded(tmp_path):
    def upgrade(*statements, log=()):
        with closing(sqlite3.connect(tmp_path / DATABASE)) as old, old:
            old.executescript((CHECKOUT / "tests/databases/0004.sqlite.sql").read_text(encoding="utf-8"))
            for statement in (f"UPDATE users SET name = 'x' WHERE id = {AUTHOR}", *statements):
                old.execute(statement)
            old.executemany("INSERT INTO events (project_id, created_at, message) VALUES (1, ?, ?)", log)
        sessions.append(Home(tmp_path).session())
        return sessions[0]

    sessions = []
    yield upgrade
    sessions[0].close()
    sessions[0].bind.dispose()


@pytest.mark.parametrize(
    ("role", "log", "blind"),
    [
        ("annotator", [], True),
        ("annotator", [(BEFORE, "Made x annotator")], True),
        ("adjudicator", [], False),
        ("adjudicator", [(AFTER, "Made x adjudicator")], True),
        ("annotator", [(BEFORE, "Made x viewer"), (BEFORE, "Made x annotator")], False),
        ("annotator", [(BEFORE, "Made an invitation for the role lead"), (AFTER, "Made x annotator")], False),
        ("annotator", [(BEFORE, "Set annotators to 3, start_layer to user:2")], False),
        ("annotator", [(BEFORE, "Set start_layer to user:3")], True),
        ("annotator", [(BEFORE, "Set blind to False"), (BEFORE, "Set blind to True")], False),
        ("annotator", [(AFTER, "Set blind to False")], True),
    ],
)
def test_an_old_submission_stays_blind_only_if_the_log_allows_it(upgraded, role, log, blind):
    db = upgraded(SUBMIT, f"UPDATE members SET role = '{role}' WHERE user_id = {AUTHOR}", log=log)
    by_people = select(Annotation.id).where(Annotation.user_id.is_not(None), Annotation.blind_revision.is_not(None))
    assert sorted(db.scalars(by_people)) == ([4, TREE] if blind else [4])


def test_what_was_seen_before_the_upgrade_stays_seen(upgraded):
    db = upgraded(log=[(BEFORE, "Set blind to False"), (AFTER, "Set blind to True")])
    assert not blindness.is_blind(db, access.enter(db, db.get(User, AUTHOR), 1), db.get(Tweet, 1))


@pytest.mark.parametrize(("since", "practice"), [(BEFORE, True), (AFTER, False)])
def test_only_trees_submitted_during_practice_are_for_practice(upgraded, since, practice):
    log = [(since, "Made tweet 1 a practice tweet"), (AFTER, "Made tweet 1 no longer a practice tweet")]
    assert upgraded(SUBMIT, log=log).get(Annotation, TREE).practice == practice


def test_only_untouched_imports_are_marked_as_imported(upgraded):
    db = upgraded("UPDATE revisions SET action = 'cut' WHERE annotation_id = 3")
    assert sorted(db.scalars(select(Annotation.id).where(Annotation.imported))) == [2, 4]


def test_the_log_is_read_alike_on_postgresql(postgresql, tmp_path):
    log = [
        (BEFORE, "Set blind to False"),
        (AFTER, "Set blind to True"),
        (AFTER, "Made tweet 1 a practice tweet"),
    ]
    with psycopg.connect(url := postgresql()) as old:
        old.execute((CHECKOUT / "tests/databases/0004.postgresql.sql").read_text(encoding="utf-8"))
        old.execute("SET search_path = public")
        old.execute(SUBMIT)
        old.cursor().executemany("INSERT INTO events (project_id, created_at, message) VALUES (1, %s, %s)", log)
    home = Home(tmp_path, url)
    with home.session() as db:
        tree = db.get(Annotation, TREE)
        assert (tree.user_id, tree.blind_revision, tree.practice) == (AUTHOR, None, False)
        assert not blindness.is_blind(db, access.enter(db, db.get(User, AUTHOR), 1), db.get(Tweet, 1))
    home.engine.dispose()


def test_the_last_activity_is_read_from_the_revisions(upgraded):
    db = upgraded(f"UPDATE revisions SET created_at = '{AFTER}' WHERE annotation_id = {TREE} AND number = 2")
    activity = db.scalars(select(Activity).filter_by(user_id=AUTHOR)).one()
    assert (activity.tweet_id, activity.at.day, activity.made_gold) == (db.get(Annotation, TREE).tweet_id, 5, False)
