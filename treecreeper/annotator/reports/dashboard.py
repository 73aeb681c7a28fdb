"""How far the campaign is, who does what, and when it will end."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from treecreeper.annotator.store.tables import (
    GOLD,
    Activity,
    Annotation,
    Assignment,
    Member,
    Project,
    State,
    Status,
    Tweet,
    now,
    user_layer,
)
from treecreeper.annotator.team import people
from treecreeper.annotator.treebank import counts

_WINDOW = timedelta(days=7)
_OLD_HOLD = timedelta(days=1)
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
    # Tweets whose gold tree they finished or corrected, and those of which they returned a tree.
    made_gold: int
    returned: int
    # These two are in any batch.
    last_active: datetime | None
    # The place that they have left untouched for longest, if that is more than a day.
    old_hold: Assignment | None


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


def _in_batch(tweet_id: InstrumentedAttribute[int], batch_id: int | None) -> list[ColumnElement[bool]]:
    return [exists().where(Tweet.id == tweet_id, Tweet.batch_id == batch_id)] if batch_id else []


def _deeds(db: Session, member: Member, batch_id: int | None, flag: InstrumentedAttribute[bool]) -> int:
    query = select(func.count(Activity.tweet_id)).filter_by(project_id=member.project_id, user_id=member.user_id)
    return db.execute(query.where(flag, *_in_batch(Activity.tweet_id, batch_id))).scalar_one()


def _person(db: Session, project: Project, member: Member, batch_id: int | None) -> Person:
    """The pace is that of their latest trees, in any batch."""
    user_id, on_gold = member.user_id, project.policy.work_on == "gold"
    own = Annotation.editor_id == user_id if on_gold else Annotation.layer == user_layer(user_id)
    trees = select(Annotation.state, func.count()).filter_by(project_id=project.id).where(own)
    by_state = dict(db.execute(trees.where(*_in_batch(Annotation.tweet_id, batch_id)).group_by("state")).all())
    places = select(func.count(Assignment.id)).filter_by(project_id=project.id, user_id=user_id)
    holding = db.execute(places.where(*_in_batch(Assignment.tweet_id, batch_id))).scalar_one()
    latest = select(Annotation.seconds).filter_by(project_id=project.id, state=State.SUBMITTED).where(own)
    times = [*filter(None, db.scalars(latest.order_by(Annotation.submitted_at.desc()).limit(_PACE_SAMPLE)))]
    per_hour = 3600 * len(times) / sum(times) if times else None
    theirs = {"project_id": project.id, "user_id": user_id}
    old_holds = select(Assignment).filter_by(**theirs).where(Assignment.touched_at < now() - _OLD_HOLD)
    return Person(
        member,
        by_state.get(State.SUBMITTED, 0),
        by_state.get(State.SKIPPED, 0),
        holding,
        per_hour,
        made_gold=_deeds(db, member, batch_id, Activity.made_gold),
        returned=_deeds(db, member, batch_id, Activity.returned),
        last_active=db.scalar(select(func.max(Activity.at)).filter_by(**theirs)),
        old_hold=db.scalar(old_holds.order_by(Assignment.touched_at).limit(1)),
    )


def overview(db: Session, project: Project, batch_id: int | None = None) -> Dashboard:
    on_gold, members = project.policy.work_on == "gold", people.members(db, project)
    persons = [_person(db, project, member, batch_id) for member in members]
    # Imported trees have no count of words, and say nothing of the pace.
    lately = select(func.count(), func.min(Annotation.submitted_at)).where(
        Annotation.project_id == project.id,
        Annotation.layer.in_([GOLD] if on_gold else [user_layer(member.user_id) for member in members]),
        Annotation.state == State.SUBMITTED,
        Annotation.submitted_at > now() - _WINDOW,
        Annotation.words.is_not(None),
        *_in_batch(Annotation.tweet_id, batch_id),
    )
    count, since = db.execute(lately).one()
    per_day = count / max(1, (now() - since) / timedelta(days=1)) if since else 0
    remaining = counts.open_places(db, project, batch_id) + sum(person.holding for person in persons)
    return Dashboard(counts.statuses(db, project, batch_id), persons, remaining, per_day)
