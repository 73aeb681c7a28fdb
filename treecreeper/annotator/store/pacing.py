"""Keeps edits quick. They take turns, and while they are slow, bulk work writes a little at a time and rests."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TypeVar

from sqlalchemy.orm import Session

from treecreeper.annotator.store.home import home_of

Item = TypeVar("Item")
_SLOW_SECONDS, _QUIET_AFTER_SECONDS = 0.03, 20
_SMALLER = 8
# One works while the other waits for the database.
_turns = threading.Semaphore(2)
_LONGEST_QUEUE_SECONDS = 0.5
# Seconds of rest for each second of work.
_REST = 3
# A longer step has waited for something, and needs no more rest for that.
_LONGEST_STEP_SECONDS = 0.5


def _sign(db: Session) -> Path:
    """Its time is that of the last slow edit. Every process can see it without asking the database."""
    return home_of(db).folder / "last-slow-edit"


@contextmanager
def watching_an_edit(db: Session) -> Iterator[None]:
    started = time.monotonic()
    yield
    if time.monotonic() - started > _SLOW_SECONDS:
        with suppress(OSError):
            _sign(db).touch()


@contextmanager
def in_turn() -> Iterator[None]:
    """Many threads at once fight over the interpreter, and all finish late. One that is stuck holds up no other."""
    has_turn = _turns.acquire(timeout=_LONGEST_QUEUE_SECONDS)
    try:
        yield
    finally:
        if has_turn:
            _turns.release()


def _people_are_waiting(db: Session) -> bool:
    return _sign(db).exists() and time.time() - _sign(db).stat().st_mtime < _QUIET_AFTER_SECONDS


def chunks(db: Session, items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """The caller commits before it asks for the next."""
    stream = iter(items)
    while chunk := list(islice(stream, max(1, size // _SMALLER) if (busy := _people_are_waiting(db)) else size)):
        started = time.monotonic()
        yield chunk
        if busy:
            time.sleep(_REST * min(time.monotonic() - started, _LONGEST_STEP_SECONDS))
