import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from testkit.support import CHECKOUT, SAMPLE_POSTS, Team, case, run
from treecreeper.annotator import backups
from treecreeper.annotator.models import model_store, model_versions
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.privacy import takedown
from treecreeper.annotator.releases import releases
from treecreeper.annotator.store import migrate
from treecreeper.annotator.store.home import DATABASE, Home
from treecreeper.annotator.store.tables import Backup, Base
from treecreeper.annotator.team import discussion
from treecreeper.annotator.treebank import counts, projects
from treecreeper.annotator.treebank.exporting import Selection, export
from treecreeper.errors import UserError
from treecreeper.parser.card import BUNDLED, CARD, WEIGHTS

DATABASES = CHECKOUT / "tests" / "databases"
COUNTED = ("tweets", "annotations", "revisions", "comments")
# A migration that changes the schema and the data, and can be made to die between the two and its end.
NEXT_MIGRATION = """
import os
from alembic import op
revision, down_revision = "9000", {last!r}
def upgrade():
    op.execute("ALTER TABLE projects ADD COLUMN colour TEXT")
    op.execute("UPDATE tweets SET text = 'migrated'")
    if os.environ.get("DIE"):
        os.kill(os.getpid(), 9)
"""


def test_a_newer_database_is_refused_untouched(home):
    home.engine.dispose()
    with closing(sqlite3.connect(home.folder / DATABASE)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (home.folder / DATABASE).read_bytes()
    with pytest.raises(UserError, match="newer"):
        Home.from_environment()
    assert (home.folder / DATABASE).read_bytes() == before


def test_each_home_makes_and_keeps_its_own_secret(home, tmp_path):
    assert home.secret_key == Home(home.folder).secret_key != Home(tmp_path / "other").secret_key


def test_a_migration_is_preceded_by_a_copy_and_survives_being_killed(team, home, tmp_path, monkeypatch):
    team.load(["owls"])
    last = max(path.name[:4] for path in (migrate.MIGRATIONS / "versions").glob("0*.py"))
    later = shutil.copytree(migrate.MIGRATIONS, tmp_path / "migrations")
    (later / "versions" / "9000_next.py").write_text(NEXT_MIGRATION.format(last=last))
    code = "import pathlib, sys; from treecreeper.annotator.store import home, migrate; "
    command = [
        sys.executable,
        "-c",
        f"{code}migrate.MIGRATIONS = pathlib.Path(sys.argv[1]); home.Home.from_environment()",
        later,
    ]

    def text_in(name):
        with closing(sqlite3.connect(home.folder / name)) as connection:
            return connection.execute("SELECT text FROM tweets").fetchone()[0]

    with monkeypatch.context() as patch:
        patch.setenv("DIE", "yes")
        assert subprocess.run(command, cwd=CHECKOUT).returncode == -9
    assert text_in(DATABASE) == "owls"
    subprocess.run(command, cwd=CHECKOUT, check=True)
    assert (text_in(DATABASE), text_in(f"{DATABASE}.schema-{last}")) == ("migrated", "owls")


def dumps(dialect):
    return pytest.mark.parametrize("dump", sorted(DATABASES.glob(f"*.{dialect}.sql")), ids=lambda path: path.stem)


def count_rows(connection):
    return {name: connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in COUNTED}


def assert_opens_whole(home, dump, rows_before):
    with home.session() as db:
        project, gold = projects.named_project(db, "birds"), dump.with_name(f"{dump.name[:4]}.conllu")
        assert compare_metadata(MigrationContext.configure(db.connection()), Base.metadata) == []
        assert {name: len(db.execute(select(Base.metadata.tables[name])).all()) for name in COUNTED} == rows_before
        assert "".join(export(db, project, Selection())) == gold.read_text(encoding="utf-8")
        assert sum(counts.statuses(db, project).values()) == rows_before["tweets"]
        assert Team(db, "other").load(["new"]).new == 1
    home.engine.dispose()


@dumps("sqlite")
def test_the_database_of_each_release_opens_whole(dump, tmp_path):
    with closing(sqlite3.connect(tmp_path / DATABASE)) as old:
        old.executescript(dump.read_text(encoding="utf-8"))
        before = count_rows(old)
    assert_opens_whole(Home(tmp_path), dump, before)


@dumps("postgresql")
def test_the_postgresql_database_of_each_release_opens_whole(dump, postgresql, tmp_path):
    url = postgresql()
    with psycopg.connect(url) as old:
        old.execute(dump.read_text(encoding="utf-8"))
        before = count_rows(old)
    assert_opens_whole(Home(tmp_path, url), dump, before)


def rows(home):
    tables = [table for table in Base.metadata.sorted_tables if table is not Backup.__table__]
    with home.engine.connect() as connection:
        return {table.name: connection.execute(select(table).order_by(table.c.id)).all() for table in tables}


def test_a_backup_moves_a_whole_home_to_postgresql_and_back(team, home, postgresql, tmp_path):
    team.load(case("22"))
    team.load(SAMPLE_POSTS[:3])
    preannotate(team.db, team.project)
    takedown.take_down(team.db, team.lead, ["t4"])
    team.edit(team.lead, team.tweets[0], "set", "gold", word=1, cells={"lemma": "é"})
    discussion.remark(team.db, team.lead, team.tweets[0], discussion.Remark(id="c", body="why?"))
    own = shutil.copytree(BUNDLED, tmp_path / "own") / CARD
    own.write_text(f"{own.read_text()}\n")
    model_versions.add_folder(team.db, team.lead, own.parent)
    team.db.commit()
    run("release", "birds", "--version", "1", "--out", tmp_path / "release")
    run("backup", tmp_path / "1.zip")
    assert "exists" in run("backup", tmp_path / "1.zip", status=1)
    assert "holds data" in run("restore", tmp_path / "1.zip", status=1)
    server, local = Home(tmp_path / "server", postgresql()), Home(tmp_path / "local")
    backups.restore(server, tmp_path / "1.zip")
    backups.back_up(server, tmp_path / "2.zip")
    backups.restore(local, tmp_path / "2.zip")
    assert rows(home) == rows(server) == rows(local)
    for copy in (server, local):
        with copy.session() as db:
            project = projects.named_project(db, "birds")
            assert counts.statuses(db, project) == counts.statuses(team.db, team.project)
            assert releases.archive(db, releases.listed(db, project)[0]).is_relative_to(copy.folder)
            weights = model_store.folder_of(db, model_store.get_version(db, project, 2)) / WEIGHTS
            assert weights.read_bytes() == (BUNDLED / WEIGHTS).read_bytes()
            (other := Team(db, "other")).load(["new"])
            assert other.tweets[0].id == 5
        copy.engine.dispose()


@pytest.mark.on_servers
def test_a_backup_is_consistent_while_people_work(team, home, tmp_path):
    team.load(case("22"))
    (tweet,), copies = team.tweets, [tmp_path / f"{number}.zip" for number in range(3)]
    thread = threading.Thread(target=lambda: [backups.back_up(home, path) for path in copies])
    thread.start()
    while thread.is_alive():
        team.edit(
            team.lead,
            tweet,
            "set",
            "gold",
            word=1,
            cells={"lemma": f"l{team.view(team.lead, tweet, 'gold')['revision']}"},
        )
    for path in copies:
        backups.restore(copy := Home(path.with_suffix("")), path)
        (tree,), history = (rows(copy)[name] for name in ("annotations", "revisions"))
        assert (tree.revision, tree.conllu) == (len(history), history[-1].conllu)


def test_what_is_no_backup_is_refused(home):
    assert "damaged" in run("restore", case("22"), status=1)
