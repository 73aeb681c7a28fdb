"""A whole home in one zip file: the database as SQLite, whatever it runs on, with the models and releases."""

import shutil
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, func, insert, select, text

from treecreeper.annotator.releases import releases
from treecreeper.annotator.sources.archives import explaining_damage
from treecreeper.annotator.store.fields import safe_name
from treecreeper.annotator.store.home import DATABASE, Home
from treecreeper.annotator.store.tables import Backup, Base, ModelVersion, Project, Release, User
from treecreeper.errors import UserError
from treecreeper.files import replacing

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


def _snapshot(home: Home, folder: Path) -> Home:
    """The database at one moment. Nobody waits for it."""
    if home.engine.dialect.name == "sqlite":
        with closing(home.engine.raw_connection()) as source, closing(sqlite3.connect(folder / DATABASE)) as target:
            source.backup(target)
        return Home(folder)
    copy = Home(folder)
    with home.engine.connect() as reader, copy.engine.begin() as writer:
        _copy_rows(reader.execution_options(isolation_level="REPEATABLE READ"), writer)
    return copy


def _files(home: Home, snapshot: Home) -> Iterator[Path]:
    """What the snapshot's rows name. These files never change once a row names them."""
    with snapshot.session() as db:
        for folder in db.scalars(select(ModelVersion.folder).where(ModelVersion.folder.is_not(None)).distinct()):
            if not (model := home.models / str(folder)).is_dir():
                raise UserError(f"The model {model} is missing, so the backup would not be whole.")
            yield from (path for path in model.rglob("*") if path.is_file() and model / "data" not in path.parents)
        yield from (home.models / name for aids in db.scalars(select(Project.aids)) for name in aids.values())
        for key in db.scalars(select(Release.key).filter_by(state=releases.Stage.DONE)):
            yield home.releases / f"{key}.zip"
    yield from (home.folder / "uploads").rglob("*")


def back_up(home: Home, path: Path) -> None:
    if path.exists():
        raise UserError(f"{path} exists. A backup is never written over another file.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as scratch, replacing(path) as draft:
        snapshot = _snapshot(home, Path(scratch))
        files = list(_files(home, snapshot))
        snapshot.engine.dispose()
        # It holds password hashes and real source ids.
        draft.touch(0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.write(snapshot.folder / DATABASE, DATABASE)
            for each in files:
                archive.write(each, each.relative_to(home.folder))
        with home.transaction() as db:
            db.add(Backup(name=str(path.resolve())))


def restore(home: Home, path: Path) -> None:
    """The rows come last and in one transaction, so a restore that fails can be run again."""
    with home.session() as db:
        if db.scalar(select(User.id).limit(1)) or db.scalar(select(Project.id).limit(1)):
            raise UserError(f"The home {home.folder} holds data, which a restore never overwrites. Use an empty one.")
    with tempfile.TemporaryDirectory(dir=home.folder) as scratch:
        with explaining_damage(path.name), zipfile.ZipFile(path) as archive:
            if DATABASE not in archive.namelist():
                raise UserError(f"{path.name} is not a Treecreeper backup.")
            archive.extractall(scratch, [name for name in archive.namelist() if name == DATABASE or _is_ours(name)])
        # Opening it applies the migrations that it lacks.
        old = Home(Path(scratch))
        try:
            for name in _FOLDERS:
                if (old.folder / name).is_dir():
                    shutil.copytree(old.folder / name, home.folder / name, dirs_exist_ok=True)
            with old.engine.connect() as source, home.engine.begin() as target:
                # A first start, or a backup of the empty home, has left rows.
                for table in reversed(_TABLES):
                    target.execute(table.delete().where(~select(User.id).exists(), ~select(Project.id).exists()))
                _copy_rows(source, target)
                target.execute(insert(Backup), {"name": str(path.resolve())})
        finally:
            old.engine.dispose()


def _is_ours(name: str) -> bool:
    return name.partition("/")[0] in _FOLDERS and name == safe_name(name)
