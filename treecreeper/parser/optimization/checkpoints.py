"""The folders in which a training run keeps its finished parts, for itself when resumed and for other processes."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from treecreeper.files import replacing
from treecreeper.parser.progress import Progress, Report

_PATIENCE_SECONDS = 1


def cache_key(*parts: object) -> str:
    """A name that differs whenever one of the parts does. A path stands for its file's content."""
    found = hashlib.sha256()
    for part in parts:
        content = part.read_bytes() if isinstance(part, Path) else part
        found.update(hashlib.sha256(content if isinstance(content, bytes) else repr(content).encode()).digest())
    return found.hexdigest()[:16]


@contextmanager
def exclusive(folder: Path, stage: str, report: Report) -> Iterator[None]:
    """Hold a stage against other processes. It reports while it waits, so that it can be cancelled."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / f"{stage}.lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=_PATIENCE_SECONDS)
        except Timeout:
            report(Progress(f"waiting for {stage}", 0, 1))
    try:
        yield
    finally:
        lock.release()


def made_once(path: Path, make: Callable[[], bytes], report: Report) -> bytes:
    """The file's content, which is made first if no process has made it."""
    with exclusive(path.parent, path.stem, report):
        if not path.exists():
            with replacing(path) as draft:
                draft.write_bytes(make())
    return path.read_bytes()
