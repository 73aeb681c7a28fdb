"""A backup that reports success can be restored."""

import os
import shutil
import sqlite3
import stat
import zipfile
from contextlib import closing

import pytest
from sqlalchemy import select

from testkit.support import case, run
from treecreeper.annotator import backups
from treecreeper.annotator.models import model_versions
from treecreeper.annotator.store.home import DATABASE, Home
from treecreeper.annotator.store.tables import Backup, Tweet


@pytest.fixture
def target(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups" / "monday.zip"


def left_behind(home, target):
    with home.session() as db:
        return [*target.parent.iterdir(), *home.folder.glob("scratch/*"), *db.scalars(select(Backup.name))]


def spoil_table(database, name):
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        query = "SELECT (rootpage - 1) * page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
        (start,) = connection.execute(query, [name]).fetchone()
    with database.open("rb+") as file:
        file.seek(start)
        file.write(b"\xff" * 100)


def test_a_mistyped_home_is_refused_and_not_made(target, tmp_path):
    assert "no home in" in run("backup", target, status=1)
    assert ((tmp_path / "home").exists(), target.exists()) == (False, False)


@pytest.mark.on_servers
def test_an_empty_home_is_refused(home, target):
    assert "is empty" in run("backup", target, status=1)
    assert left_behind(home, target) == []


@pytest.mark.parametrize("part", ["revisions", "ix_jobs_state"])
def test_a_damaged_database_is_refused(team, home, target, part):
    team.load(case("22"))
    team.db.commit()
    spoil_table(home.folder / DATABASE, part)
    assert "The database is damaged" in run("backup", target, status=1)
    assert left_behind(home, target) == []


def test_a_backup_of_a_damaged_database_is_not_restored(team, home, target, tmp_path, monkeypatch):
    spoil_table(home.folder / DATABASE, "revisions")
    with zipfile.ZipFile(target, "w") as archive:
        archive.write(home.folder / DATABASE, DATABASE)
    monkeypatch.setenv("TREECREEPER_HOME", str(tmp_path / "new"))
    assert "monday.zip is damaged" in run("restore", target, status=1)


def test_a_truncated_release_is_a_failure_but_the_rest_is_saved(team, home, target, tmp_path):
    team.load(case("22"))
    run("release", "birds", "--version", "1.0", "--out", tmp_path / "release")
    (release,) = home.releases.glob("*.zip")
    os.truncate(release, 100)
    assert "release 1.0 is missing or damaged" in run("backup", target, status=1)
    assert zipfile.ZipFile(target).namelist() == [DATABASE]


def test_a_missing_model_or_aid_is_named_and_left_out(team, home, target):
    model_versions.register(team.db, team.project, home.models / "deleted", "trained")
    team.project.aids = {"detector": "deleted.safetensors"}
    team.db.commit()
    model, aid = backups.back_up(home, target).damaged_models
    assert ("birds: Model version 2 is damaged" in model, "scrambling detector" in aid) == (True, True)
    run("backup", target.with_name("tuesday.zip"))
    assert os.name == "nt" or stat.S_IMODE(target.stat().st_mode) == 0o600


def test_what_does_not_read_back_is_no_backup(team, home, target, monkeypatch):
    def copy_badly(source, draft):
        content = bytearray(source.read_bytes())
        content[len(content) // 2] ^= 0xFF
        draft.write_bytes(content)

    monkeypatch.setattr(shutil, "move", copy_badly)
    assert "monday.zip" in run("backup", target, status=1)
    assert left_behind(home, target) == []


@pytest.mark.on_servers
def test_a_backup_under_way_starts_again_after_a_takedown(team, home, target, tmp_path, monkeypatch):
    team.load(["a quetzal flew past my window", "owls hoot"])
    pack, waiting = backups._pack, [f"t{team.tweets[0].id}"]

    def pack_during_a_takedown(*arguments):
        if waiting:
            run("takedown", "birds", waiting.pop())
        return pack(*arguments)

    monkeypatch.setattr(backups, "_pack", pack_during_a_takedown)
    backups.back_up(home, target)
    assert left_behind(home, target) == [target, str(target)]
    assert b"quetzal" not in zipfile.ZipFile(target).read(DATABASE)
    backups.restore(copy := Home(tmp_path / "copy"), target)
    with copy.session() as db:
        assert db.scalars(select(Tweet.text)).all() == ["owls hoot"]
