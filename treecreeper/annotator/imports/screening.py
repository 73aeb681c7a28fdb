"""Keeping or rejecting the candidates of a preview, one by one."""

from dataclasses import dataclass

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from treecreeper.annotator.store.tables import Batch, Tweet


@dataclass(frozen=True)
class Screen:
    kept: int
    rejected: int
    # The next candidate to judge, and the one before it.
    candidate: Tweet | None
    previous: Tweet | None


def first_candidates(db: Session, batch: Batch, limit: int) -> list[Tweet]:
    return list(db.scalars(select(Tweet).filter_by(batch_id=batch.id).order_by(Tweet.position).limit(limit)))


def screen(db: Session, batch: Batch) -> Screen:
    own = select(Tweet).filter_by(batch_id=batch.id).limit(1)
    candidate = db.scalar(own.where(Tweet.kept.is_(None)).order_by(Tweet.position))
    # Candidates are judged in order, so only those before it need counting.
    judged = [Tweet.batch_id == batch.id, *([Tweet.position < candidate.position] if candidate else [])]
    counts = {kept: n for kept, n in db.execute(select(Tweet.kept, func.count()).where(*judged).group_by(Tweet.kept))}
    previous = db.scalar(own.where(*judged).order_by(Tweet.position.desc()))
    return Screen(counts.get(True, 0), counts.get(False, 0), candidate, previous)


def judge(db: Session, batch: Batch, tweet_id: int, kept: bool | None) -> None:
    db.execute(update(Tweet).filter_by(id=tweet_id, batch_id=batch.id).values(kept=kept))
