"""Who last worked on which tweet. The revisions tell that too, but only to a query that reads them all."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Boolean, ColumnElement, and_, bindparam, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.store.home import UNSYNCED
from treecreeper.annotator.store.tables import Activity, Tweet, now

_TOUCH = (
    update(Activity)
    .filter_by(tweet_id=bindparam("tweet"), user_id=bindparam("person"))
    .values(
        at=bindparam("now"),
        made_gold=Activity.made_gold | bindparam("gold", type_=Boolean),
        returned=Activity.returned | bindparam("sent_back", type_=Boolean),
    )
    .returning(Activity.id)
    .execution_options(**UNSYNCED)
)


def note(db: Session, tweet: Tweet, user_id: int, *, made_gold: bool = False, returned: bool = False) -> None:
    """The caller holds the tweet's lock."""
    at = now()
    if not db.scalar(
        _TOUCH, {"tweet": tweet.id, "person": user_id, "now": at, "gold": made_gold, "sent_back": returned}
    ):
        place = {"project_id": tweet.project_id, "tweet_id": tweet.id, "user_id": user_id}
        db.add(Activity(**place, at=at, made_gold=made_gold, returned=returned))


def whose(actor: Actor, person: int | None) -> int | None:
    """A blind annotator learns only of their own work. None stands for everyone."""
    return person if actor.may(Right.OVERSEE) else actor.user_id


def is_latest(actor: Actor, person: int | None) -> ColumnElement[bool]:
    """Picks one row of activity for each tweet: the person's, or the last of anyone's."""
    in_project = Activity.project_id == actor.project.id
    if person := whose(actor, person):
        return and_(in_project, Activity.user_id == person)
    other = aliased(Activity)
    is_later = (other.at > Activity.at) | ((other.at == Activity.at) & (other.id > Activity.id))
    return and_(in_project, ~exists().where(other.tweet_id == Activity.tweet_id, is_later))


def last_worked_on(db: Session, actor: Actor, person: int | None, tweet_ids: Collection[int]) -> dict[int, datetime]:
    query = select(Activity.tweet_id, func.max(Activity.at)).where(Activity.tweet_id.in_(tweet_ids))
    if person := whose(actor, person):
        query = query.filter_by(user_id=person)
    return {tweet_id: at for tweet_id, at in db.execute(query.group_by(Activity.tweet_id))}
