"""The tweet list. It pages by position, so a page costs the same wherever it is."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from more_itertools import chunked
from pydantic import Field
from sqlalchemy import ColumnElement, Select, and_, func, or_, select, union
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.tables import (
    GOLD,
    MODEL,
    Activity,
    Annotation,
    Assignment,
    State,
    Status,
    Thread,
    Tweet,
    user_layer,
)
from treecreeper.annotator.team import activity, discussion, people, work_lists
from treecreeper.annotator.team.work_lists import Found, Place
from treecreeper.annotator.treebank import layers, sent_ids, tweets
from treecreeper.settings import Settings

PAGE = 50
Position = Annotated[float, Field(allow_inf_nan=False)]
TreeState = Literal["draft", "submitted", "skipped", "returned"]


class Filter(Settings):
    # A part of the text, or a whole `sent_id`.
    text: Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")] = ""
    status: Status | None = None
    person: Number | None = None
    # Of the person's tree, or of anyone's.
    state: TreeState | None = None
    split: Literal["train", "dev", "test"] | None = None
    batch: Number | None = None
    mark: Literal["flagged", "disputed", "question", "practice", "unaided", "scrambled"] | None = None
    # "recent" lists only the tweets that were worked on, latest first, and pages by `start`.
    order: Literal["imported", "recent"] = "imported"
    start: Number = 0
    after: Position | None = None
    before: Position | None = None

    @property
    def reads_trees(self) -> bool:
        return bool(self.person or self.state) or self.mark in ("flagged", "question") or self.order == "recent"


@dataclass(frozen=True)
class Page:
    # Each tweet with the trees of it that the actor may see.
    rows: list[tuple[Tweet, list[Annotation]]]
    has_earlier: bool
    has_later: bool
    # These three are by the tweet's id.
    places: dict[int, Place]
    sent_ids: dict[int, str]
    worked_on: dict[int, datetime]


def _trees_of(db: Session, actor: Actor, person: int | None) -> ColumnElement[bool]:
    if not person:
        return Annotation.layer.in_([GOLD, *map(user_layer, people.names(db, actor.project))])
    if actor.own_layer != GOLD:
        return Annotation.layer == user_layer(person)
    return and_(Annotation.layer == GOLD, Annotation.tweet_id.in_(_worked_on_by(actor, person)))


def _worked_on_by(actor: Actor, person: int) -> Select[int]:
    return select(Activity.tweet_id).filter_by(project_id=actor.project.id, user_id=person)


def trees_in_state(db: Session, actor: Actor, state: TreeState, person: int | None) -> ColumnElement[bool]:
    """A person's trees, or everyone's that the actor may see. A gold tree is theirs if they have worked on it."""
    person, in_project = activity.whose(actor, person), Annotation.project_id == actor.project.id
    if state == "returned":
        # Gold is never returned, and can have a million imported drafts.
        authors = [person] if person else people.names(db, actor.project)
        return and_(in_project, Annotation.layer.in_([*map(user_layer, authors)]), layers.RETURNED)
    # Of everyone's submissions, only those made here are meant. Imported trees have no count of words.
    made_here = [Annotation.words.is_not(None)] if state == "submitted" and not person else []
    return and_(in_project, _trees_of(db, actor, person), Annotation.state == State(state), *made_here)


def _flagged_trees(actor: Actor) -> ColumnElement[bool]:
    whose = Annotation.layer != MODEL if actor.may(Right.OVERSEE) else Annotation.layer == actor.own_layer
    return and_(Annotation.project_id == actor.project.id, Annotation.flagged.expression, whose)


def _conditions(db: Session, actor: Actor, wanted: Filter) -> list[ColumnElement[bool]]:
    project, found = actor.project, list[ColumnElement[bool]]()
    if wanted.mark == "disputed" or wanted.person not in (None, actor.user_id):
        actor.require(Right.OVERSEE)
    if wanted.text:
        # A phrase is found across a line break too.
        text = func.replace(Tweet.text, "\n", " ", type_=Tweet.text.type) if " " in wanted.text else Tweet.text
        contains = text.icontains(wanted.text, autoescape=True)
        named = [tweet.id for tweet in sent_ids.named(db, actor, wanted.text)]
        found.append(or_(contains, Tweet.id.in_(named)) if named else contains)
    equalities = (Tweet.status, wanted.status), (Tweet.split, wanted.split), (Tweet.batch_id, wanted.batch)
    found += [column == value for column, value in equalities if value]
    if wanted.state:
        trees = select(Annotation.tweet_id).where(trees_in_state(db, actor, wanted.state, wanted.person))
        found.append(Tweet.id.in_(trees))
    elif wanted.person and wanted.order != "recent":
        theirs = select(Annotation.tweet_id).filter_by(project_id=project.id, layer=user_layer(wanted.person))
        held = select(Assignment.tweet_id).filter_by(project_id=project.id, user_id=wanted.person)
        found.append(Tweet.id.in_(union(theirs, held, _worked_on_by(actor, wanted.person))))
    match wanted.mark:
        case "flagged":
            found.append(Tweet.id.in_(select(Annotation.tweet_id).where(_flagged_trees(actor))))
        case "question":
            found.append(Tweet.id.in_(select(Thread.tweet_id).where(discussion.is_open_question(actor))))
        case "scrambled":
            found.append(tweets.is_scrambled())
        case str(column_name):
            found.append(Tweet.__table__.c[column_name].expression)
    return found


def _query(db: Session, actor: Actor, wanted: Filter) -> Select[Tweet]:
    shown = tweets.visible(actor.project, by_id=wanted.reads_trees)
    query = select(Tweet).where(shown, *_conditions(db, actor, wanted))
    if wanted.order == "recent":
        return query.join(Activity).where(activity.is_latest(actor, wanted.person)).order_by(Activity.at.desc())
    first, last = tweets.span_of(db, wanted.batch) if wanted.batch else (0, sys.float_info.max)
    within = (
        Tweet.position > max(first - 1, wanted.after or -1),
        Tweet.position < min(last + 1, wanted.before or last + 1),
    )
    return query.where(*within).order_by(Tweet.position if wanted.before is None else Tweet.position.desc())


def _places(db: Session, actor: Actor, wanted: Filter, ids: Sequence[int]) -> dict[int, Place]:
    """Each tweet opens on the tree that the filter found."""
    places = {tweet_id: Place(tweet_id, None) for tweet_id in ids}
    if wanted.mark == "question":
        asked = select(Thread).where(Thread.tweet_id.in_(ids), discussion.is_open_question(actor))
        threads = db.scalars(asked.order_by(Thread.id.desc())).all()
        return places | {thread.tweet_id: discussion.place_of(db, actor, thread) for thread in threads}
    if wanted.state:
        which = trees_in_state(db, actor, wanted.state, wanted.person)
    elif wanted.person:
        which = Annotation.layer == user_layer(wanted.person)
    elif wanted.mark == "flagged":
        which = _flagged_trees(actor)
    else:
        return places
    # With the condition as a column, the few trees of these tweets are read, and no index of all the project's.
    trees = db.execute(select(Annotation.tweet_id, Annotation.layer, which).where(Annotation.tweet_id.in_(ids)))
    return places | {tweet_id: Place(tweet_id, layer) for tweet_id, layer, is_meant in trees if is_meant}


def _visible_trees(db: Session, actor: Actor, shown: Sequence[Tweet]) -> list[tuple[Tweet, list[Annotation]]]:
    trees = defaultdict(list)
    of_people = Annotation.user_id.is_not(None) | (Annotation.layer == GOLD)
    for annotation in db.scalars(select(Annotation).where(Annotation.tweet_id.in_([t.id for t in shown]), of_people)):
        trees[annotation.tweet_id].append(annotation)
    return [(tweet, [each for each in trees[tweet.id] if actor.may_see(tweet, each.layer)]) for tweet in shown]


def page(db: Session, actor: Actor, wanted: Filter) -> Page:
    found = db.scalars(_query(db, actor, wanted).offset(wanted.start).limit(PAGE + 1)).all()
    shown, more = found[:PAGE], len(found) > PAGE
    has_earlier, has_later = wanted.after is not None or wanted.start > 0, more
    if wanted.before is not None and wanted.order == "imported":
        shown, has_earlier, has_later = shown[::-1], more, True
    ids = [tweet.id for tweet in shown]
    return Page(
        _visible_trees(db, actor, shown),
        has_earlier,
        has_later,
        _places(db, actor, wanted, ids),
        sent_ids.of_tweets(db, actor, ids),
        activity.last_worked_on(db, actor, wanted.person, ids),
    )


def _drawn_from(actor: Actor, wanted: Filter) -> str | None:
    if not wanted.reads_trees and wanted.mark != "disputed":
        return None
    if not actor.may(Right.OVERSEE):
        return actor.own_layer
    if wanted.person and wanted.mark not in ("flagged", "question", "disputed"):
        return GOLD if actor.own_layer == GOLD else user_layer(wanted.person)
    return work_lists.ALL_LAYERS


def as_list(db: Session, actor: Actor, wanted: Filter) -> Found:
    """All that the filter finds, whichever page is shown."""
    wanted = wanted.model_copy(update={"after": None, "before": None})
    ids = db.scalars(_query(db, actor, wanted).with_only_columns(Tweet.id).limit(work_lists.LONGEST + 1)).all()

    def places() -> Iterator[Place]:
        for chunk in chunked(ids, tweets.CHUNK):
            yield from _places(db, actor, wanted, chunk).values()

    return Found("Tweets", _drawn_from(actor, wanted), places())
