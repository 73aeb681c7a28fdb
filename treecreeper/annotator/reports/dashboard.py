"""How far the campaign is, who does what, and when it will end."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from treecreeper.annotator.store import tallies
from treecreeper.annotator.store.tables import (
    GOLD,
    Annotation,
    Member,
    Project,
    State,
    Status,
    Tweet,
    WorkTally,
    now,
    user_layer,
)
from treecreeper.annotator.store.tallies import HELD
from treecreeper.annotator.team import people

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


def _per_hour(db: Session, project: Project, user_id: int) -> float | None:
    """Over the person's latest trees, in any batch."""
    on_gold = project.policy.work_on == "gold"
    own = Annotation.editor_id == user_id if on_gold else Annotation.layer == user_layer(user_id)
    latest = select(Annotation.seconds).filter_by(project_id=project.id, state=State.SUBMITTED).where(own)
    times = [*filter(None, db.scalars(latest.order_by(Annotation.submitted_at.desc()).limit(_PACE_SAMPLE)))]
    return 3600 * len(times) / sum(times) if times else None


def overview(db: Session, project: Project, batch_id: int | None = None) -> Dashboard:
    on_gold, members = project.policy.work_on == "gold", people.members(db, project)
    counted = select(WorkTally.user_id, WorkTally.state, func.sum(WorkTally.trees)).where(
        tallies.within(WorkTally, project, batch_id), (WorkTally.on_gold == on_gold) | (WorkTally.state == HELD)
    )
    counts = Counter({(user, state): n for user, state, n in db.execute(counted.group_by("user_id", "state"))})
    persons = [
        Person(
            member,
            counts[member.user_id, State.SUBMITTED],
            counts[member.user_id, State.SKIPPED],
            counts[member.user_id, HELD],
            _per_hour(db, project, member.user_id),
        )
        for member in members
    ]
    # Imported trees have no count of words, and say nothing of the pace.
    lately = select(func.count(), func.min(Annotation.submitted_at)).where(
        Annotation.project_id == project.id,
        Annotation.layer.in_([GOLD] if on_gold else [user_layer(member.user_id) for member in members]),
        Annotation.state == State.SUBMITTED,
        Annotation.submitted_at > now() - _WINDOW,
        Annotation.words.is_not(None),
        *([exists().where(Tweet.id == Annotation.tweet_id, Tweet.batch_id == batch_id)] if batch_id else []),
    )
    count, since = db.execute(lately).one()
    by_status = tallies.by_status(db, project, batch_id)
    return Dashboard(
        {status: number for status, (number, _) in by_status.items()},
        persons,
        by_status[Status.NEW][1] + by_status[Status.STARTED][1] + sum(person.holding for person in persons),
        count / max(1, (now() - since) / timedelta(days=1)) if since else 0,
    )
