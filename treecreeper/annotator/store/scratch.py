"""Folders for work that holds people's text for a while. They lie in the home, where what a crash leaves is found."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from treecreeper.annotator.store.home import Home
from treecreeper.annotator.store.tables import new_key


def _lock_of(folder: Path) -> Path:
    return folder.with_suffix(".lock")


def _delete(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    _lock_of(folder).unlink(missing_ok=True)


@contextmanager
def scratch_folder(home: Home) -> Iterator[Path]:
    """The lock says that the folder is in use. The system frees it if the process dies."""
    folder = home.folder / "scratch" / new_key()
    folder.parent.mkdir(exist_ok=True)
    try:
        with FileLock(_lock_of(folder)):
            folder.mkdir()
            yield folder
    finally:
        _delete(folder)


def sweep(home: Home) -> bool:
    """Delete the folders of processes that have died. Returns whether no other is left."""
    is_empty = True
    for folder in [path for path in home.folder.glob("scratch/*") if path.is_dir()]:
        try:
            with FileLock(_lock_of(folder), timeout=0):
                shutil.rmtree(folder, ignore_errors=True)
        except Timeout:
            is_empty = False
        else:
            _delete(folder)
    return is_empty
