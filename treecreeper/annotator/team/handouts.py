"""Work that is given and taken back by hand: a batch for one person, and the tweets that someone holds."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, and_, case, exists, func, insert, literal, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import Assignment, Batch, Project, Status, Tweet, User
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.team import assignment
from treecreeper.annotator.treebank import tweets
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import NotFoundError
from treecreeper.parser.progress import Progress, Report, ignore

_ASSIGNED, _EXTRA = "assigned", "extra"


@dataclass(frozen=True)
class Preview:
    batch: str
    person: str
    assigned: int
    # Those of them that have all their annotators, and whose adjudication would wait for this one too.
    extra: int
    # How many tweets stay as they are, by the reason.
    left_out: dict[str, int]

    def lines(self) -> list[str]:
        lines = [f"{self.assigned:,} tweets of {self.batch} would go to {self.person}."]
        if self.extra:
            lines.append(f"{self.extra:,} of them have all their annotators, and would wait for {self.person} too.")
        return lines + [f"{count:,} left out: {reason}." for reason, count in self.left_out.items()]


@dataclass(frozen=True)
class Holding:
    user: int
    person: str
    # None for the tweets that came from the queue or were returned.
    batch: int | None
    batch_name: str | None
    tweets: int


def _fate(project: Project, user_id: int) -> ColumnElement[str]:
    """What assigning does with a tweet, or the reason why it leaves it alone."""
    is_held = exists().where(Assignment.tweet_id == Tweet.id)
    only_one = [(is_held, "held by someone else")] if project.policy.work_on == "gold" else []
    return case(
        (Tweet.practice, "for practice"),
        (Tweet.status.in_([Status.GOLD, Status.REOPENED]), "gold already"),
        (Tweet.status == Status.READY, "waiting for adjudication"),
        (Tweet.status == Status.SET_ASIDE, "set aside"),
        (~assignment.not_had_by(user_id), "done or held by this person"),
        *only_one,
        (Tweet.open_places <= 0, _EXTRA),
        else_=_ASSIGNED,
    )


def can_go_to(project: Project, user_id: int) -> ColumnElement[bool]:
    return _fate(project, user_id).in_([_ASSIGNED, _EXTRA])


def preview(db: Session, actor: Actor, batch_id: int, user_id: int) -> Preview:
    project = actor.project
    batch, user = tweets.get_batch(db, project, batch_id), assignment.require_annotator(db, project, user_id)
    in_batch = Tweet.batch_id == batch.id, Tweet.status != Status.RETIRED
    fates = select(_fate(project, user_id).label("fate")).where(*in_batch).subquery()
    counts = dict(db.execute(select(fates.c.fate, func.count()).group_by(fates.c.fate).order_by(fates.c.fate)).all())
    assigned, extra = counts.pop(_ASSIGNED, 0), counts.pop(_EXTRA, 0)
    return Preview(batch.name, user.name, assigned + extra, extra, counts)


def assign_batch(db: CommittingSession, actor: Actor, batch_id: int, user_id: int, report: Report = ignore) -> int:
    """Gives a person the tweets of a batch that are still being annotated. These places are never idle."""
    project, count = actor.project, 0
    batch, user = tweets.get_batch(db, project, batch_id), assignment.require_annotator(db, project, user_id)
    columns = {
        "project_id": Tweet.project_id,
        "tweet_id": Tweet.id,
        "batch_id": Tweet.batch_id,
        "user_id": literal(user_id),
        "by_hand": literal(True),
    }
    for ids in tweets.id_chunks(db, tweets.visible(project, by_id=True), Tweet.batch_id == batch.id):
        wanted = can_go_to(lock(db, project), user_id)
        places = select(*columns.values()).where(Tweet.id.in_(ids), wanted).order_by(Tweet.position)
        count += len(db.scalars(insert(Assignment).from_select(list(columns), places).returning(Assignment.id)).all())
        tweets.refresh(db, project, Tweet.id.in_(ids))
        commit(db)
        report(Progress("assigning", min(count, batch.size), batch.size))
    log(db, actor, f"Assigned {count} tweets of {batch.name} to {user.name}")
    return count


def unassign_batch(db: CommittingSession, actor: Actor, batch_id: int, user_id: int, report: Report = ignore) -> int:
    """Undoes `assign_batch` for the tweets that the person has not finished."""
    batch, user = tweets.get_batch(db, actor.project, batch_id), _person(db, actor, user_id)
    places = select(Assignment.id).filter_by(project_id=actor.project.id, user_id=user_id, batch_id=batch.id)
    count = 0
    while ids := db.scalars(places.limit(tweets.CHUNK)).all():
        count += assignment.take_back(db, lock(db, actor.project), Assignment.id.in_(ids))
        commit(db)
        report(Progress("taking back", min(count, batch.size), batch.size))
    log(db, actor, f"Took back {count} tweets of {batch.name} from {user.name}")
    return count


def _person(db: Session, actor: Actor, user_id: int) -> User:
    if user_id != actor.user_id:
        actor.require(Right.MANAGE)
    if not (user := db.get(User, user_id)):
        raise NotFoundError("There is no such person.")
    return user


def _loose(actor: Actor, user_id: int) -> ColumnElement[bool]:
    """What came from the queue. Only a lead can also free a tree that was returned."""
    theirs = and_(Assignment.project_id == actor.project.id, Assignment.user_id == user_id)
    loose = and_(theirs, Assignment.batch_id.is_(None))
    return loose if actor.may(Right.MANAGE) else and_(loose, ~Assignment.by_hand)


def can_give_back(db: Session, actor: Actor) -> int:
    return db.execute(select(func.count(Assignment.id)).where(_loose(actor, actor.person.id))).scalar_one()


def give_back(db: Session, actor: Actor, user_id: int) -> int:
    """Frees the tweets that someone holds outside an assigned batch. Their drafts stay."""
    user = _person(db, actor, user_id)
    count = assignment.take_back(db, lock(db, actor.project), _loose(actor, user_id))
    if count and user_id != actor.user_id:
        log(db, actor, f"Took back {count} tweets from {user.name}")
    return count


def holdings(db: Session, project: Project) -> list[Holding]:
    keys = Assignment.user_id, Assignment.batch_id
    held = select(*keys, func.count().label("tweets")).filter_by(project_id=project.id).group_by(*keys).subquery()
    query = select(User.id, User.name, Batch.id, Batch.name, held.c.tweets).select_from(held)
    query = query.join(User, User.id == held.c.user_id).outerjoin(Batch, Batch.id == held.c.batch_id)
    return [Holding(*row) for row in db.execute(query.order_by(User.folded_name, Batch.id.nulls_first()))]
