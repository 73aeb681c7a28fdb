"""What waits for a person, and what the lead should know is stuck."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session, joinedload

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.store.tables import Annotation, Assignment, Batch, Revision, Thread, Tweet, User, WorkList
from treecreeper.annotator.team import assignment, tweet_list, work_lists
from treecreeper.annotator.team.tweet_list import TreeState
from treecreeper.annotator.team.work_lists import Standing
from treecreeper.annotator.treebank import layers, tweets

_SHOWN = 10


@dataclass(frozen=True)
class Stopped:
    """A tree that was returned or skipped. Its note is the reason, and `revision` says when."""

    tweet: Tweet
    tree: Annotation
    revision: Revision
    by: str | None
    # Whose tree it is, if that is someone else.
    to: str | None


@dataclass(frozen=True)
class Latest:
    total: int
    shown: list[Stopped]


@dataclass(frozen=True)
class Inbox:
    returned: Latest
    answered: Sequence[Thread]
    # How many tweets of each batch are left.
    batches: list[tuple[Batch, int]]
    lists: list[Standing]
    practice: int

    def summary(self) -> list[str]:
        counts = {
            "returned": self.returned.total,
            "answered": len(self.answered),
            "assigned": sum(left for _, left in self.batches) + sum(each.total - each.done for each in self.lists),
            "for practice": self.practice,
        }
        return [f"{count:,} {what}" for what, count in counts.items() if count]


def _stopped(db: Session, tweet: Tweet, tree: Annotation) -> Stopped:
    noted = select(Revision).where(Revision.annotation_id == tree.id).order_by(Revision.note.is_(None))
    revision = db.scalars(noted.order_by(Revision.number.desc()).limit(1)).one()
    author = db.get(User, revision.author_id) if revision.author_id else None
    owner = layers.layer_title(db, tree.layer) if tree.user_id not in (None, revision.author_id) else None
    return Stopped(tweet, tree, revision, author.name if author else None, owner)


def _in_batch(batch_id: int | None) -> list[ColumnElement[bool]]:
    return [Tweet.batch_id == batch_id] if batch_id else []


def latest(
    db: Session, actor: Actor, state: TreeState, person: int | None = None, batch_id: int | None = None
) -> Latest:
    """The returned or the skipped trees of a person, or of all whom the actor may see."""
    wanted = tweet_list.trees_in_state(db, actor, state, person), tweets.visible(actor.project, by_id=True)
    query = select(Tweet, Annotation).join(Annotation).where(*wanted, *_in_batch(batch_id))
    rows = db.execute(query.order_by(Annotation.id.desc()).limit(_SHOWN)).all()
    total = db.scalar(query.with_only_columns(func.count(Annotation.id))) if len(rows) == _SHOWN else len(rows)
    return Latest(total or 0, [_stopped(db, tweet, tree) for tweet, tree in rows])


def inbox(db: Session, actor: Actor) -> Inbox:
    project, user_id = actor.project, actor.person.id
    answered = select(Thread).filter_by(project_id=project.id, author_id=user_id).where(Thread.answered)
    answered = answered.where(Thread.tweet.has(tweets.visible(project, by_id=True)))
    given = select(Assignment.batch_id, func.count()).filter_by(project_id=project.id, user_id=user_id)
    by_batch = db.execute(given.where(Assignment.batch_id.is_not(None)).group_by(Assignment.batch_id)).all()
    lists = work_lists.standings(db, actor, WorkList.assignee_id == user_id)
    return Inbox(
        latest(db, actor, "returned", user_id),
        db.scalars(answered.options(joinedload(Thread.tweet)).order_by(Thread.id)).all(),
        [(db.get_one(Batch, batch_id), left) for batch_id, left in by_batch],
        [each for each in lists if each.done < each.total],
        assignment.practice_left(db, actor),
    )
