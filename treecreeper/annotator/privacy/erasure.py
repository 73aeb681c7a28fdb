"""Takes removed words off the disk once they have left the tables. It waits for nobody, and is tried until done."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from sqlalchemy import Connection, delete, func, select, update
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from treecreeper.annotator.releases import releases
from treecreeper.annotator.store import jobs, scratch
from treecreeper.annotator.store.home import DATABASE, Home
from treecreeper.annotator.store.tables import Job, Revision, now
from treecreeper.annotator.store.tables.releases import Erasure

# Rewriting the file holds the write lock. A larger one than this takes long enough to be noticed.
_SMALL_DATABASE_BYTES = 32 * 2**20
_QUIET_AFTER = timedelta(minutes=30)
UNFINISHED = (
    "The words are gone from every page, but some of their bytes are still on the disk, as the database is in use. "
    "A worker erases them as soon as it can, and so does `treecreeper erase`."
)


def begin(db: Session) -> None:
    """For the transaction that removes words, so that no crash loses the rest of the work. `finish` must follow."""
    db.add(Erasure())


def is_pending(db: Session) -> bool:
    return db.scalar(select(Erasure.id).limit(1)) is not None


def upgrade_copies(home: Home) -> list[Path]:
    """The copies of the database that upgrades have kept, whole or not."""
    return sorted(home.folder.glob(f"*{DATABASE}.schema-*"))


@contextmanager
def _impatient_connection(home: Home) -> Iterator[Connection]:
    """SQLite holds the write lock while it waits for readers, so waiting would stop every edit."""
    with home.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        patience = connection.exec_driver_sql("PRAGMA busy_timeout").scalar()
        connection.exec_driver_sql("PRAGMA busy_timeout = 0")
        try:
            yield connection
        finally:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {patience}")


def _empty_log(connection: Connection) -> bool:
    # The copying needs no lock when it is done first.
    connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").all()
    is_busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
    return not is_busy


def _nobody_would_notice(connection: Connection) -> bool:
    size = connection.exec_driver_sql("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").scalar()
    if (size or 0) <= _SMALL_DATABASE_BYTES:
        return True
    last_edit = connection.scalar(select(Revision.created_at).order_by(Revision.id.desc()).limit(1))
    is_working = connection.scalar(select(Job.id).where(Job.state.in_(jobs.ACTIVE)).limit(1))
    return not is_working and (not last_edit or now() - last_edit > _QUIET_AFTER)


def _erase_in_sqlite(home: Home, last: int, *, at_once: bool) -> bool:
    """Deleted rows are overwritten, but a page that a row has moved out of can keep a copy until VACUUM."""
    uncompacted = Erasure.id <= last, ~Erasure.compacted
    with _impatient_connection(home) as connection:
        if not _empty_log(connection):
            return False
        if connection.scalar(select(Erasure.id).where(*uncompacted).limit(1)) is None:
            return True
        if not (at_once or _nobody_would_notice(connection)):
            return False
        connection.exec_driver_sql("VACUUM")
        connection.execute(update(Erasure).where(*uncompacted).values(compacted=True))
        return _empty_log(connection)


def finish(home: Home, *, at_once: bool = False) -> bool:
    """Returns whether nothing is left to erase. With `at_once`, edits may wait while a large database is rewritten."""
    no_work_under_way = scratch.sweep(home)
    with home.session() as db:
        if (last := db.scalar(select(func.max(Erasure.id)))) is None:
            return True
        strays = releases.stray_files(db)
    for path in [*strays, *upgrade_copies(home)]:
        path.unlink(missing_ok=True)
    try:
        if home.engine.dialect.name == "sqlite" and not _erase_in_sqlite(home, last, at_once=at_once):
            return False
    except OperationalError:
        # Someone is writing, or the disk has no room for the new file.
        return False
    if no_work_under_way:
        with home.transaction() as db:
            db.execute(delete(Erasure).where(Erasure.id <= last))
    return no_work_under_way
