"""One installation: its folder, its database and its secret key."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TypeVar

from platformdirs import user_data_path
from sqlalchemy import URL, Engine, Executable, bindparam, create_engine, event, make_url, update
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

from treecreeper.annotator.store.failures import cause_of
from treecreeper.annotator.store.migrate import upgrade
from treecreeper.annotator.store.tables import Base
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.errors import NotFoundError, UserError

Row = TypeVar("Row", bound=Base)
DATABASE = "treecreeper.db"
UNSYNCED = {"synchronize_session": False}
_WRITER_WAIT_SECONDS = 30


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # FULL makes a confirmed edit survive a power cut, which WAL's usual NORMAL does not.
    for pragma in (
        "journal_mode = WAL",
        "synchronous = FULL",
        "foreign_keys = ON",
        "secure_delete = ON",
        "cache_size = -16000",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _prepare_postgresql(connection: DBAPIConnection, _: object) -> None:
    # The planner overrates our subqueries, and then takes longer to compile a statement than to run it.
    connection.autocommit = True
    connection.cursor().execute("SET jit = off")
    connection.autocommit = False


def home_folder() -> Path:
    return Path(os.environ.get("TREECREEPER_HOME") or user_data_path("treecreeper"))


class Home:
    def __init__(self, folder: Path, database_url: str | None = None, queue_url: str | None = None) -> None:
        self.folder = folder.expanduser().resolve()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.models = self.folder / "models"
        self.releases = self.folder / "releases"
        self.uploads = self.folder / "uploads"
        self.queue_url = queue_url
        self.engine = _connect(database_url or URL.create("sqlite", database=str(self.folder / DATABASE)))

    @classmethod
    def from_environment(cls) -> "Home":
        return cls(
            home_folder(),
            os.environ.get("TREECREEPER_DATABASE_URL"),
            os.environ.get("TREECREEPER_QUEUE_URL"),
        )

    @classmethod
    def existing(cls) -> "Home":
        """For work that is pointless in a new home, where a mistyped name would otherwise make one."""
        folder = home_folder().expanduser()
        if not (folder if os.environ.get("TREECREEPER_DATABASE_URL") else folder / DATABASE).exists():
            raise UserError(f"There is no home in {folder}. Check TREECREEPER_HOME and TREECREEPER_DATABASE_URL.")
        return cls.from_environment()

    def session(self) -> CommittingSession:
        return CommittingSession(Session(self.engine, expire_on_commit=False, info={"home": self}))

    @contextmanager
    def transaction(self) -> Iterator[CommittingSession]:
        """A session that is committed if the block succeeds."""
        with self.session() as db:
            yield db
            commit(db)

    @cached_property
    def secret_key(self) -> str:
        path = self.folder / "secret-key"
        if not path.exists() or not path.stat().st_size:
            path.touch(0o600)
            path.write_text(secrets.token_hex(32), encoding="ascii")
        return path.read_text(encoding="ascii")


def _connect(url: str | URL) -> Engine:
    # A failed statement's parameters would bring posts and password hashes into the log.
    new_engine = partial(create_engine, url, pool_size=20, hide_parameters=True)
    try:
        if make_url(url).get_backend_name() == "sqlite":
            engine = new_engine(connect_args={"timeout": _WRITER_WAIT_SECONDS})
            event.listen(engine, "connect", _prepare_sqlite)
        else:
            engine = new_engine(pool_pre_ping=True)
            event.listen(engine, "connect", _prepare_postgresql)
        upgrade(engine)
    except (ArgumentError, ImportError) as error:
        raise UserError(f"TREECREEPER_DATABASE_URL cannot be used: {error}") from None
    except (DBAPIError, sqlite3.Error) as error:
        raise UserError(f"The database cannot be opened: {cause_of(error)}") from None
    return engine


def home_of(db: Session) -> Home:
    home: Home = db.info["home"]
    return home


@cache
def _locking(kind: type[Row]) -> Executable:
    """An update that changes nothing takes the row's lock in PostgreSQL, and the only write lock in SQLite."""
    column = next(column for column in reversed(kind.__table__.columns) if not column.primary_key)
    statement = update(kind).where(kind.id == bindparam("row")).values({column: column}).returning(kind)
    return statement.execution_options(**UNSYNCED, populate_existing=True)


def lock(db: Session, row: Row) -> Row:
    """Hold this row against other writers until the commit, and read it afresh."""
    if not db.scalar(_locking(type(row)), {"row": row.id}):
        raise NotFoundError("That has just been removed.")
    return row
