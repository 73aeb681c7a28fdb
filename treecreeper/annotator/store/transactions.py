"""The one place where a session commits.

A request, a command or a job opens a session and commits it once, at its end. A function that takes a plain `Session`
never commits. One that does, such as bulk work in short steps, says so by taking a `CommittingSession`.
"""

from collections.abc import Callable
from typing import NewType

from sqlalchemy import event
from sqlalchemy.orm import Session, SessionTransaction

CommittingSession = NewType("CommittingSession", Session)
_WAITING = "to do after the commit"


def commit(db: CommittingSession) -> None:
    db.commit()


def roll_back(db: CommittingSession) -> None:
    db.rollback()


def after_commit(db: Session, action: Callable[[], object]) -> None:
    """For what cannot be rolled back, such as deleting a file. It is dropped if the transaction is."""
    db.connection()
    db.info.setdefault(_WAITING, []).append(action)


@event.listens_for(Session, "after_commit")
def _run_waiting(db: Session) -> None:
    for action in db.info.pop(_WAITING, []):
        action()


@event.listens_for(Session, "after_transaction_end")
def _drop_waiting(db: Session, transaction: SessionTransaction) -> None:
    if not transaction.parent:
        db.info.pop(_WAITING, None)
