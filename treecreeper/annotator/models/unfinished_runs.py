"""The folder of a training that has not ended. Its data and checkpoints spell out posts, which can be taken down."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.store.home import home_of, lock
from treecreeper.annotator.store.tables import ModelVersion, Project
from treecreeper.annotator.store.transactions import CommittingSession, commit, roll_back
from treecreeper.parser.optimization.checkpoints import exclusive
from treecreeper.parser.progress import Report

# In the run's folder: the posts that it trains on, and empty files that say whose run it is and whether it is stale.
DATA = "data"
_STALE = "stale"


class StaleRunError(Exception):
    """Posts have been removed since the run began, and it must begin again without them."""


def _stage(project: Project) -> str:
    return f"training-{project.id}"


def _folders(db: Session, project: Project) -> Iterator[Path]:
    """With those that name no project, as the first release left them."""
    for data in home_of(db).models.glob(f"*/{DATA}"):
        if (data / _stage(project)).exists() or not any(data.glob("training-*")):
            yield data.parent


def _is_stale(folder: Path) -> bool:
    return (folder / DATA / _STALE).exists()


def stop_if_stale(folder: Path) -> None:
    if _is_stale(folder):
        raise StaleRunError


def _discard_if_stale(db: Session, folder: Path) -> None:
    if _is_stale(folder):
        has_version = db.scalar(select(ModelVersion.id).filter_by(folder=folder.name))
        shutil.rmtree(folder / DATA if has_version else folder, ignore_errors=True)


@contextmanager
def working_in(db: CommittingSession, project: Project, folder: Path, report: Report) -> Iterator[None]:
    """One run of a project at a time: a cancelled one takes a moment to stop, and a command's has no job."""
    commit(db)
    with exclusive(home_of(db).folder, _stage(project), report):
        # A takedown holds this lock too. So it has either removed its posts already, or will find this folder.
        lock(db, project)
        _discard_if_stale(db, folder)
        (folder / DATA).mkdir(parents=True, exist_ok=True)
        (folder / DATA / _stage(project)).touch()
        commit(db)
        try:
            yield
        finally:
            roll_back(db)
            _discard_if_stale(db, folder)


def make_stale(db: Session, project: Project) -> None:
    for folder in _folders(db, project):
        with suppress(FileNotFoundError):
            (folder / DATA / _STALE).touch()
    discard_stale(db, project)


def discard_stale(db: Session, project: Project) -> None:
    """While a run is under way this waits for a later call, but that run discards its own folder."""
    if stale := [folder for folder in _folders(db, project) if _is_stale(folder)]:
        with suppress(Timeout), FileLock(home_of(db).folder / f"{_stage(project)}.lock", timeout=0):
            for folder in stale:
                _discard_if_stale(db, folder)
