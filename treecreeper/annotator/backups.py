"""A whole home in one zip file: the database as SQLite, whatever it runs on, with the models and releases."""

import shutil
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Connection, delete, func, insert, select, text
from sqlalchemy.orm import Session

from treecreeper.annotator.models import job_files, model_store
from treecreeper.annotator.models.unfinished_runs import DATA
from treecreeper.annotator.releases import releases
from treecreeper.annotator.sources.archives import explaining_damage
from treecreeper.annotator.store.fields import safe_name
from treecreeper.annotator.store.home import DATABASE, Home, lock
from treecreeper.annotator.store.scratch import scratch_folder
from treecreeper.annotator.store.tables import Backup, Base, Project, User
from treecreeper.annotator.treebank import removals
from treecreeper.errors import UserError
from treecreeper.files import replacing
from treecreeper.parser.aids.aid_files import TITLES, kind_of

_ATTEMPTS = 3
_ROWS = 2000
_FOLDERS = ("models", "releases", "uploads")
_TABLES = Base.metadata.sorted_tables


def _last_id(connection: Connection, table: str) -> int:
    """The highest id ever given, where that is kept: a deleted row's id must not return."""
    if connection.dialect.name == "sqlite":
        query = "SELECT seq FROM sqlite_sequence WHERE name = :table"
    else:
        query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, 'id'))"
    return int(connection.scalar(text(query), {"table": table}) or 0)


def _copy_rows(source: Connection, target: Connection) -> None:
    for table in _TABLES:
        for rows in source.execute(
            select(table).order_by(table.c.id), execution_options={"yield_per": _ROWS}
        ).partitions():
            target.execute(insert(table), [row._asdict() for row in rows])
        last = max(_last_id(source, table.name), target.scalar(select(func.max(table.c.id))) or 0)
        if last and target.dialect.name != "sqlite":
            statements = ["SELECT setval(pg_get_serial_sequence(:table, 'id'), :last)"]
        elif last and table.dialect_options["sqlite"]["autoincrement"]:
            statements = [
                "DELETE FROM sqlite_sequence WHERE name = :table",
                "INSERT INTO sqlite_sequence VALUES (:table, :last)",
            ]
        else:
            statements = []
        for statement in statements:
            target.execute(text(statement), {"table": table.name, "last": last})


def _holds_data(home: Home) -> bool:
    with home.session() as db:
        return bool(db.scalar(select(User.id).limit(1)) or db.scalar(select(Project.id).limit(1)))


def _check_database(path: Path, what: str) -> None:
    """A copy of pages succeeds whatever is in them."""
    try:
        with closing(sqlite3.connect(path)) as connection:
            (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.OperationalError:
        # The disk is at fault, and not the file.
        raise
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    if verdict != "ok":
        raise UserError(f"{what} is damaged ({verdict.splitlines()[-1]}). Restore an earlier backup into a new home.")


@contextmanager
def _opened(folder: Path) -> Iterator[Home]:
    """Opening a database applies the migrations that it lacks."""
    home = Home(folder)
    try:
        yield home
    finally:
        home.engine.dispose()


def _take_snapshot(home: Home, folder: Path) -> None:
    """The database at one moment. Nobody waits for it."""
    if home.engine.dialect.name == "sqlite":
        with closing(home.engine.raw_connection()) as source, closing(sqlite3.connect(folder / DATABASE)) as target:
            source.backup(target)
    else:
        with _opened(folder) as copy, home.engine.connect() as reader, copy.engine.begin() as writer:
            _copy_rows(reader.execution_options(isolation_level="REPEATABLE READ"), writer)
    _check_database(folder / DATABASE, "The database")


@dataclass
class Contents:
    """The files that the rows name, which never change once a row names them. Damaged ones are left out."""

    files: list[Path] = field(default_factory=list)
    # Models and aids can be trained again, or removed.
    damaged_models: list[str] = field(default_factory=list)
    damaged_releases: list[str] = field(default_factory=list)


def _add_project(contents: Contents, home: Home, db: Session, project: Project) -> None:
    for version in model_store.versions(db, project):
        folder = model_store.folder_of(db, version)
        if damage := model_store.damage(db, version):
            contents.damaged_models.append(f"{project.name}: {damage}")
        elif version.folder:
            contents.files += (path for path in folder.rglob("*") if path.is_file() and path.parent != folder / DATA)
    for kind, title in TITLES.items():
        if kind in project.aids:
            try:
                kind_of(path := home.models / project.aids[kind])
                contents.files.append(path)
            except (UserError, FileNotFoundError):
                contents.damaged_models.append(f"{project.name}: The {title} is damaged. Add it again, or remove it.")
    for release in releases.listed(db, project):
        if release.state == releases.Stage.DONE:
            try:
                contents.files.append(releases.archive(db, release))
            except UserError as error:
                contents.damaged_releases.append(f"{project.name}: {error}")


def _contents(home: Home, db: Session) -> Contents:
    contents = Contents()
    for project in db.scalars(select(Project)).all():
        _add_project(contents, home, db, project)
    for upload in job_files.needed_uploads(db):
        contents.files += (path for path in [upload, *upload.glob("*")] if path.is_file())
    return contents


class _OutdatedError(Exception):
    """Something that the snapshot holds has been removed since."""


def _pack(home: Home, snapshot: Path, files: list[Path]) -> Path:
    packed = snapshot.with_name("backup.zip")
    # It holds password hashes and real source ids.
    packed.touch(0o600)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        archive.write(snapshot, DATABASE)
        try:
            for each in files:
                archive.write(each, each.relative_to(home.folder))
        except FileNotFoundError:
            raise _OutdatedError from None
    return packed


@contextmanager
def _recorded(home: Home, path: Path) -> Iterator[None]:
    """From before the first byte leaves the home, so that a takedown names the file even if this process is killed."""
    with home.transaction() as db:
        # A takedown that is under way either sees the row, or ends first.
        for project in db.scalars(select(Project).order_by(Project.id)).all():
            lock(db, project)
        db.add(row := Backup(name=str(path.resolve())))
    try:
        yield
    except BaseException:
        with home.transaction() as db:
            db.execute(delete(Backup).filter_by(id=row.id))
        raise


def _write(home: Home, path: Path, scratch: Path) -> Contents:
    _take_snapshot(home, scratch)
    # The snapshot's rows, with the home's files.
    with _opened(scratch) as snapshot, Session(snapshot.engine, info={"home": home}) as db:
        last_removal, contents = removals.latest(db), _contents(home, db)
    packed = _pack(home, scratch / DATABASE, contents.files)
    with _recorded(home, path), replacing(path) as draft:
        draft.touch(0o600)
        shutil.move(packed, draft)
        with explaining_damage(path.name), zipfile.ZipFile(draft) as archive:
            if member := archive.testzip():
                raise UserError(f"{path} did not read back as it was written ({member}). Check its disk.")
        with home.session() as db:
            if removals.latest(db) != last_removal:
                raise _OutdatedError
    return contents


def back_up(home: Home, path: Path) -> Contents:
    if path.exists():
        raise UserError(f"{path} exists. A backup is never written over another file.")
    if not path.parent.is_dir():
        raise UserError(f"There is no folder {path.parent}.")
    if not _holds_data(home):
        raise UserError(f"The home {home.folder} is empty. Check TREECREEPER_HOME and TREECREEPER_DATABASE_URL.")
    for _ in range(_ATTEMPTS):
        with suppress(_OutdatedError), scratch_folder(home) as scratch:
            return _write(home, path, scratch)
    raise UserError("Posts or files were removed during every attempt, so no backup was written. Try again.")


def restore(home: Home, path: Path) -> None:
    """The rows come last and in one transaction, so a restore that fails can be run again."""
    if _holds_data(home):
        raise UserError(f"The home {home.folder} holds data, which a restore never overwrites. Use an empty one.")
    with scratch_folder(home) as scratch:
        with explaining_damage(path.name), zipfile.ZipFile(path) as archive:
            if DATABASE not in archive.namelist():
                raise UserError(f"{path.name} is not a Treecreeper backup.")
            archive.extractall(scratch, [name for name in archive.namelist() if name == DATABASE or _is_ours(name)])
        _check_database(scratch / DATABASE, f"The database in {path.name}")
        for name in _FOLDERS:
            if (scratch / name).is_dir():
                shutil.copytree(scratch / name, home.folder / name, dirs_exist_ok=True)
        with _opened(scratch) as old, old.engine.connect() as source, home.engine.begin() as target:
            # A first start has left rows.
            for table in reversed(_TABLES):
                target.execute(table.delete().where(~select(User.id).exists(), ~select(Project.id).exists()))
            _copy_rows(source, target)
            target.execute(insert(Backup), {"name": str(path.resolve())})


def _is_ours(name: str) -> bool:
    return name.partition("/")[0] in _FOLDERS and name == safe_name(name)
