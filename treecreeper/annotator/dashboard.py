"""How far the campaign is, who does what, and when it will end."""

from dataclasses import dataclass
from datetime import date, timedelta

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from treecreeper.annotator import people
from treecreeper.annotator.tables import (
    GOLD,
    Annotation,
    Assignment,
    Batch,
    Member,
    Project,
    Revision,
    State,
    Status,
    Tally,
    Tweet,
    now,
    user_layer,
)

_WINDOW = timedelta(days=7)
_PACE_SAMPLE = 100
_FARTHEST_DAYS = 36500


@dataclass(frozen=True)
class Person:
    member: Member
    submitted: int
    skipped: int
    holding: int
    # Of time spent on the tweets, not by the clock.
    per_hour: float | None


@dataclass(frozen=True)
class Dashboard:
    statuses: dict[Status, int]
    people: list[Person]
    # Trees still to be annotated, and those submitted in a day of the last week.
    remaining: int
    per_day: float

    @property
    def total(self) -> int:
        return sum(self.statuses.values())

    @property
    def backlog(self) -> int:
        return self.statuses[Status.READY] + self.statuses[Status.REOPENED]

    @property
    def finish(self) -> date | None:
        if not self.remaining or not self.per_day:
            return None
        return (now() + timedelta(days=min(self.remaining / self.per_day, _FARTHEST_DAYS))).date()


def _by_status(db: Session, project: Project, batch_id: int | None) -> dict[Status, tuple[int, int]]:
    query = select(Tally.status, func.sum(Tally.tweets), func.sum(Tally.places)).join(Batch, Batch.id == Tally.batch_id)
    query = query.where(Batch.project_id == project.id, Batch.published, Tally.status != Status.RETIRED)
    rows = db.execute(query.where(*([Batch.id == batch_id] if batch_id else [])).group_by(Tally.status))
    empty = {status: (0, 0) for status in Status if status != Status.RETIRED}
    return empty | {Status(status): (count, free) for status, count, free in rows}


def statuses(db: Session, project: Project) -> dict[Status, int]:
    return {status: count for status, (count, _) in _by_status(db, project, None).items()}


def overview(db: Session, project: Project, batch_id: int | None = None) -> Dashboard:
    def in_batch(tweet_id: InstrumentedAttribute[int]) -> list[ColumnElement[bool]]:
        return [exists().where(Tweet.id == tweet_id, Tweet.batch_id == batch_id)] if batch_id else []

    trees = [Annotation.project_id == project.id, *in_batch(Annotation.tweet_id)]
    places = [Assignment.project_id == project.id, *in_batch(Assignment.tweet_id)]
    holding = {
        user: n
        for user, n in db.execute(select(Assignment.user_id, func.count()).where(*places).group_by(Assignment.user_id))
    }
    on_gold, persons = project.policy.work_on == "gold", []
    for member in people.members(db, project):
        own = [*trees, Annotation.layer == user_layer(member.user_id)]
        if on_gold:
            begun = select(Revision.id).filter_by(
                annotation_id=Annotation.id, number=Annotation.revision, author_id=member.user_id
            )
            own = [*trees, Annotation.layer == GOLD, Annotation.revision > 1, begun.exists()]
        counts = {
            state: n
            for state, n in db.execute(select(Annotation.state, func.count()).where(*own).group_by(Annotation.state))
        }
        latest = (
            select(Annotation.seconds)
            .where(*own, Annotation.state == State.SUBMITTED)
            .order_by(Annotation.submitted_at.desc())
        )
        times = [seconds for seconds in db.scalars(latest.limit(_PACE_SAMPLE)) if seconds]
        per_hour = 3600 * len(times) / sum(times) if times else None
        submitted, skipped = counts.get(State.SUBMITTED, 0), counts.get(State.SKIPPED, 0)
        persons.append(Person(member, submitted, skipped, holding.get(member.user_id, 0), per_hour))
    layers = [GOLD] if on_gold else [user_layer(person.member.user_id) for person in persons]
    # Imported trees have no count of words, and say nothing of the pace.
    lately = select(func.count(), func.min(Annotation.submitted_at)).where(
        *trees,
        Annotation.layer.in_(layers),
        Annotation.state == State.SUBMITTED,
        Annotation.submitted_at > now() - _WINDOW,
        Annotation.words.is_not(None),
    )
    count, since = db.execute(lately).one()
    by_status = _by_status(db, project, batch_id)
    return Dashboard(
        {status: number for status, (number, _) in by_status.items()},
        persons,
        by_status[Status.NEW][1] + by_status[Status.STARTED][1] + sum(holding.values()),
        count / max(1, (now() - since) / timedelta(days=1)) if since else 0,
    )
