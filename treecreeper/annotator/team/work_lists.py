"""Lists of trees to work through in the editor, whatever found them.

A list is fixed when it is made. If it followed its search, each correction would take a tree out and shift the rest.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

from more_itertools import unique_everseen
from sqlalchemy import ColumnElement, Select, and_, case, delete, exists, func, insert, or_, select, true
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Right, enter
from treecreeper.annotator.store.fields import clean_name
from treecreeper.annotator.store.home import UNSYNCED, lock
from treecreeper.annotator.store.tables import GOLD, MODEL, Annotation, Status, Tweet, WorkItem, WorkList
from treecreeper.annotator.team import activity, assignment
from treecreeper.annotator.treebank import tweets
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import ForbiddenError, NotFoundError, UserError
from treecreeper.ud.tree import Anchor

LONGEST = 10_000
ALL_LAYERS = "all"
# Of each person's lists that were never saved, only the latest are kept.
_UNSAVED_KEPT = 10
Step = Literal["previous", "next", "done"]


class Place(NamedTuple):
    tweet: int
    # None for the layer that each person usually opens.
    layer: str | None
    words: Sequence[Anchor] = ()


@dataclass(frozen=True)
class Found:
    """What a list is made of. `drawn_from` is as in `WorkList`."""

    name: str
    drawn_from: str | None
    places: Iterable[Place]


@dataclass(frozen=True)
class Standing:
    list: WorkList
    total: int
    done: int
    # Where work on it goes on.
    first: WorkItem | None


def usual_layer(actor: Actor, tweet: Tweet) -> str:
    has_gold = tweet.status in (Status.GOLD, Status.REOPENED)
    if actor.may(Right.ADJUDICATE) and (has_gold or tweet.status == Status.READY):
        return GOLD
    if actor.may(Right.ANNOTATE):
        return actor.own_layer
    return GOLD if has_gold else MODEL


def _may_know(actor: Actor, work: WorkList) -> bool:
    """That a tree is in a list tells something of the tree."""
    if work.drawn_from == ALL_LAYERS:
        return actor.may(Right.OVERSEE)
    try:
        if work.drawn_from:
            actor.require_whole_layer(work.drawn_from)
    except ForbiddenError:
        return False
    return True


def _shared_with(actor: Actor) -> ColumnElement[bool]:
    theirs = or_(WorkList.author_id == actor.user_id, WorkList.assignee_id == actor.user_id)
    shared = or_(theirs, WorkList.saved) if actor.may(Right.OVERSEE) else theirs
    return and_(WorkList.project_id == actor.project.id, shared)


def may_change(actor: Actor, work: WorkList) -> bool:
    """An assigned list is no longer its author's alone."""
    return actor.may(Right.ADJUDICATE) or (work.author_id == actor.user_id and not work.assignee_id)


def _require_change(actor: Actor, work: WorkList) -> None:
    if not may_change(actor, work):
        raise ForbiddenError("Only a lead or an adjudicator can change a list that is assigned, or someone else's.")


def get(db: Session, actor: Actor, list_id: int) -> WorkList:
    work = db.scalar(select(WorkList).where(WorkList.id == list_id, _shared_with(actor)))
    if not work or not _may_know(actor, work):
        raise NotFoundError("There is no such list. It may have been deleted, or never saved.")
    return work


def create(db: Session, actor: Actor, found: Found) -> WorkList:
    places = list(islice(unique_everseen(found.places, key=lambda place: place.tweet), LONGEST + 1))
    # Locked only now, as the search may be long. A takedown may have come meanwhile.
    project, author_id = lock(db, actor.project), actor.person.id
    still_here = set(db.scalars(select(Tweet.id).where(Tweet.id.in_([place.tweet for place in places]))))
    if not still_here:
        raise UserError("There is nothing here to work through.")
    work = WorkList(
        project_id=project.id,
        author_id=author_id,
        name=found.name,
        drawn_from=found.drawn_from,
        cut_short=len(places) > LONGEST,
    )
    db.add(work)
    db.flush()
    rows = [
        {"list_id": work.id, "number": number, "tweet_id": tweet_id, "layer": layer, "words": list(words)}
        for number, (tweet_id, layer, words) in enumerate(places[:LONGEST], 1)
        if tweet_id in still_here
    ]
    db.connection().execute(insert(WorkItem), rows)
    unsaved = select(WorkList.id).filter_by(project_id=project.id, author_id=author_id, saved=False)
    oldest = db.scalars(unsaved.order_by(WorkList.id.desc()).offset(_UNSAVED_KEPT)).all()
    db.execute(delete(WorkList).where(WorkList.id.in_(oldest)), execution_options=UNSYNCED)
    return work


def save(db: Session, actor: Actor, work: WorkList, name: str) -> None:
    _require_change(actor, lock(db, work))
    work.name, work.saved = clean_name(name, "A list's name"), True


def assign(db: Session, actor: Actor, work: WorkList, user_id: int | None) -> None:
    """Saves it too. With None, it is taken back."""
    actor.require(Right.ADJUDICATE)
    if lock(db, work).assignee_id == user_id:
        return
    if user_id:
        user = assignment.require_annotator(db, actor.project, user_id)
        taker = enter(db, user, actor.project.id)
        opened = db.scalars(select(WorkItem.layer).filter_by(list_id=work.id).distinct())
        may_edit_all = all(taker.may_edit(layer) for layer in opened if layer)
        if not _may_know(taker, work) or not (may_edit_all or taker.may(Right.ADJUDICATE)):
            raise UserError(
                f"This list is of trees that {user.name} may not see or edit. Give it to an adjudicator. "
                "Annotators can take a list of gold trees where the settings have them work on gold."
            )
        log(db, actor, f"Assigned list {work.id} to {user.name}")
    else:
        log(db, actor, f"Took back list {work.id}")
    work.assignee_id, work.saved = user_id, True


def remove(db: Session, actor: Actor, work: WorkList) -> None:
    _require_change(actor, lock(db, work))
    db.execute(delete(WorkList).filter_by(id=work.id), execution_options=UNSYNCED)


def _can_open(actor: Actor, work: WorkList) -> ColumnElement[bool]:
    """Since the list was made, a tweet may have been joined to another, or a person's imported tree taken back."""
    is_stored = exists().where(Annotation.tweet_id == WorkItem.tweet_id, Annotation.layer == WorkItem.layer)
    needs_none = or_(WorkItem.layer.is_(None), WorkItem.layer.in_([GOLD, MODEL, actor.own_layer]))
    is_shown = exists().where(Tweet.id == WorkItem.tweet_id, tweets.visible(actor.project, by_id=True))
    return and_(WorkItem.list_id == work.id, is_shown.correlate(WorkItem), or_(needs_none, is_stored))


def _items(actor: Actor, work: WorkList) -> Select[WorkItem]:
    return select(WorkItem).where(_can_open(actor, work))


def items(db: Session, actor: Actor, work: WorkList, start: int = 0, limit: int = LONGEST) -> Sequence[WorkItem]:
    return db.scalars(_items(actor, work).order_by(WorkItem.number).offset(start).limit(limit)).all()


def item_of(db: Session, actor: Actor, work: WorkList, tweet_id: int) -> WorkItem | None:
    return db.scalar(_items(actor, work).filter_by(tweet_id=tweet_id))


def first_to_do(db: Session, actor: Actor, work: WorkList) -> WorkItem | None:
    """Where all is done, the first of all."""
    in_order = _items(actor, work).order_by(WorkItem.number).limit(1)
    return db.scalar(in_order.where(~WorkItem.done)) or db.scalar(in_order)


def _count(db: Session, actor: Actor, work: WorkList, which: ColumnElement[bool]) -> tuple[int, int]:
    """How many items there are, and how many of them meet the condition."""
    total, meeting = db.execute(select(func.count(), func.count(case((which, 1)))).where(_can_open(actor, work))).one()
    return total, meeting


def standing(db: Session, actor: Actor, work: WorkList) -> Standing:
    return Standing(work, *_count(db, actor, work, WorkItem.done.expression), first_to_do(db, actor, work))


def rank(db: Session, actor: Actor, work: WorkList, item: WorkItem) -> tuple[int, int]:
    """As in “3 of 41”."""
    total, up_to_it = _count(db, actor, work, WorkItem.number <= item.number)
    return up_to_it, total


def standings(db: Session, actor: Actor, which: ColumnElement[bool] | None = None) -> list[Standing]:
    """The lists that this person may open, newest first."""
    query = select(WorkList).where(_shared_with(actor), true() if which is None else which)
    found = db.scalars(query.order_by(WorkList.id.desc())).all()
    return [standing(db, actor, work) for work in found if _may_know(actor, work)]


def step(db: Session, actor: Actor, work: WorkList, tweet_id: int, kind: Step) -> WorkItem | None:
    """The item beside this tweet's, if any. Only the person whose list it is can mark an item as done."""
    item = db.scalar(select(WorkItem).filter_by(list_id=work.id, tweet_id=tweet_id))
    if not item:
        return first_to_do(db, actor, work)
    if kind == "done" and (work.assignee_id == actor.user_id or (may_change(actor, work) and not work.assignee_id)):
        activity.note(db, lock(db, db.get_one(Tweet, tweet_id)), actor.person.id)
        item.done = True
    if kind == "previous":
        beside = _items(actor, work).where(WorkItem.number < item.number).order_by(WorkItem.number.desc())
    else:
        beside = _items(actor, work).where(WorkItem.number > item.number).order_by(WorkItem.number)
    return db.scalar(beside.limit(1))
