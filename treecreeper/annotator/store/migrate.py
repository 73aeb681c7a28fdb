"""Brings a database to the current schema when it is opened."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Engine, inspect, text

from treecreeper.annotator.store.tables.base import create_tables
from treecreeper.errors import UserError
from treecreeper.files import replacing

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATIONS = Path(__file__).parents[2] / "migrations"


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def _keep_copy(database: Path, revision: str) -> None:
    """Nobody can write meanwhile."""
    if not (copy := database.with_name(f"{database.name}.schema-{revision}")).exists():
        with (
            replacing(copy) as draft,
            closing(sqlite3.connect(database)) as source,
            closing(sqlite3.connect(draft)) as target,
        ):
            source.backup(target)


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]


def upgrade(engine: Engine) -> None:
    # A migration's file name starts with its revision, so the usual start needs no Alembic.
    known = sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    with engine.begin() as connection:
        found = _revision(connection)
        if found == known[-1]:
            return
        if found and found not in known:
            raise UserError("This database was written by a newer Treecreeper and has not been touched. Upgrade.")
        from alembic import command

        # One transaction, held against other processes that start at the same time.
        sqlite = engine.dialect.name == "sqlite"
        connection.exec_driver_sql("BEGIN IMMEDIATE" if sqlite else "SELECT pg_advisory_xact_lock(1)")
        # Another process may have been first.
        if not (found := _revision(connection)):
            create_tables(connection)
            command.stamp(alembic_config(connection), "head")
        elif found != known[-1]:
            if sqlite and engine.url.database:
                _keep_copy(Path(engine.url.database), found)
            command.upgrade(alembic_config(connection), "head")
