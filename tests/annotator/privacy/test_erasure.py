import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from sqlalchemy import event

from testkit.support import CHECKOUT, run, tree_of
from testkit.traces import files_holding
from treecreeper.annotator.privacy import erasure, takedown
from treecreeper.annotator.releases import release_building, releases
from treecreeper.annotator.store import scratch
from treecreeper.annotator.store.home import DATABASE
from treecreeper.annotator.store.tables import Project
from treecreeper.annotator.workers import worker
from treecreeper.annotator.workers.job_queue import JobQueue
from treecreeper.errors import UserError

WORD = "zebrafinch"
KILLED_AT_WORK = f"""
import os
from treecreeper.annotator.store import home, scratch
with scratch.scratch_folder(home.Home.from_environment()) as folder:
    (folder / "gold.conllu").write_text("{WORD}")
    os._exit(9)
"""


@pytest.fixture(autouse=True)
def _posts(team):
    team.load([f"{WORD} song", "owls hoot"])


def take_down(team):
    return takedown.take_down(team.db, team.lead, ["t1"]).lines()


def test_a_reader_delays_the_erasure_and_stalls_nobody(team, home):
    patience = []

    @event.listens_for(home.engine, "before_cursor_execute")
    def note_patience(_connection, cursor, statement, *_):
        if "TRUNCATE" in statement:
            patience.append(cursor.execute("PRAGMA busy_timeout").fetchone()[0])

    with closing(sqlite3.connect(home.folder / DATABASE)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM tweets")
        assert erasure.UNFINISHED in take_down(team)
        assert patience == [0]
        team.edit(team.lead, team.tweets[0], "set", "gold", word=1, cells={"lemma": "owl"})
        assert "in use" in run("erase", status=1)
        assert files_holding(home.folder, WORD)
    worker.keep_house(JobQueue(home))
    assert (files_holding(home.folder, WORD), erasure.is_pending(team.db)) == ([], False)


def test_copies_in_a_pages_unused_space_go_too(team, home):
    with closing(sqlite3.connect(home.folder / DATABASE)) as careless:
        careless.executescript(
            "PRAGMA secure_delete = OFF; CREATE TABLE moved AS SELECT text FROM tweets; DROP TABLE moved"
        )
    take_down(team)
    assert files_holding(home.folder, WORD) == []


def test_a_large_database_is_rewritten_when_nobody_works_or_on_request(team, home, monkeypatch):
    monkeypatch.setattr(erasure, "_SMALL_DATABASE_BYTES", 0)
    team.edit(team.lead, team.tweets[1], "set", "gold", word=1, cells={"lemma": "owl"})
    assert erasure.UNFINISHED in take_down(team)
    assert "Nothing is left" in run("erase")
    erasure.begin(team.db)
    team.load(["bats flit"])
    team.edit(team.lead, team.tweets[0], "set", "gold", word=1, cells={"lemma": "bat"})
    assert not erasure.finish(home)
    monkeypatch.setattr(erasure, "now", lambda now=erasure.now: now() + erasure._QUIET_AFTER)
    assert erasure.finish(home)


def test_what_upgrades_and_killed_processes_left_is_deleted(team, home):
    home.releases.mkdir(exist_ok=True)
    left = [f"{DATABASE}.schema-0004", f".{DATABASE}.schema-0004.ab12.part", "releases/0f.zip", "releases/.0f.zip.part"]
    for name in left:
        (home.folder / name).write_text(WORD)
    subprocess.run([sys.executable, "-c", KILLED_AT_WORK], cwd=CHECKOUT)
    assert any(name.startswith("scratch/") for name in files_holding(home.folder, WORD))
    assert f"{DATABASE}.schema-0004" in run("takedown", "birds", "t1", "--dry-run")
    take_down(team)
    assert files_holding(home.folder, WORD) == []


def test_work_under_way_keeps_its_folder_and_the_erasure_open(team, home):
    with scratch.scratch_folder(home) as folder:
        assert erasure.UNFINISHED in take_down(team)
        assert folder.is_dir()
    assert erasure.finish(home)


def test_a_release_that_is_being_made_is_stopped_and_leaves_nothing(team, home):
    team.load([tree_of(f"{WORD}/NOUN/2/compound song/NOUN/0/root")])
    release = releases.start(team.db, team.lead, releases.ReleaseOptions(version="1"))
    team.db.commit()
    told = []
    with home.session() as db, pytest.raises(UserError, match="came in between"):
        release_building.build(db, db.get(Project, 1), release.id, lambda _: told.extend(take_down(team)))
    assert "Releases being made, which are stopped and must be made again: 1." in told
    assert erasure.finish(home)
    assert files_holding(home.folder, WORD) == []
