"""The tweet list. It pages by position, so a page costs the same wherever it is."""

import sys
from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy import ColumnElement, literal, select, union
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.tables import (
    GOLD,
    MODEL,
    SCRAMBLED_ABOVE,
    Annotation,
    Assignment,
    Status,
    Thread,
    Tweet,
    user_layer,
)
from treecreeper.annotator.treebank import tweets
from treecreeper.settings import Settings

PAGE = 50
Position = Annotated[float, Field(allow_inf_nan=False)]


class Filter(Settings):
    text: Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")] = ""
    status: Status | None = None
    person: Number | None = None
    split: Literal["train", "dev", "test"] | None = None
    batch: Number | None = None
    mark: Literal["flagged", "disputed", "question", "practice", "unaided", "scrambled"] | None = None
    after: Position | None = None
    before: Position | None = None


@dataclass(frozen=True)
class Page:
    # Each tweet with the trees of it that the actor may see.
    rows: list[tuple[Tweet, list[Annotation]]]
    has_earlier: bool
    has_later: bool


def _conditions(actor: Actor, wanted: Filter) -> list[ColumnElement[bool]]:
    project, found = actor.project, list[ColumnElement[bool]]()
    if wanted.mark == "disputed" or wanted.person not in (None, actor.user_id):
        actor.require(Right.OVERSEE)
    if wanted.text:
        found.append(Tweet.text.icontains(wanted.text, autoescape=True))
    equalities = (Tweet.status, wanted.status), (Tweet.split, wanted.split), (Tweet.batch_id, wanted.batch)
    found += [column == value for column, value in equalities if value]
    if wanted.person:
        theirs = select(Annotation.tweet_id).filter_by(project_id=project.id, layer=user_layer(wanted.person))
        held = select(Assignment.tweet_id).filter_by(project_id=project.id, user_id=wanted.person)
        found.append(Tweet.id.in_(union(theirs, held)))
    match wanted.mark:
        case "flagged":
            whose = Annotation.layer != MODEL if actor.may(Right.OVERSEE) else Annotation.layer == actor.own_layer
            flagged = Annotation.project_id == project.id, Annotation.flagged.expression, whose
            found.append(Tweet.id.in_(select(Annotation.tweet_id).where(*flagged)))
        case "question":
            asked = select(Thread.tweet_id).filter_by(project_id=project.id, resolved=False, needs_ruling=True)
            found.append(Tweet.id.in_(asked.where(actor.readable_threads())))
        case "scrambled":
            found.append(Tweet.scrambled > literal(SCRAMBLED_ABOVE, literal_execute=True))
        case str(column_name):
            found.append(Tweet.__table__.c[column_name].expression)
    return found


def page(db: Session, actor: Actor, wanted: Filter) -> Page:
    first, last = tweets.span_of(db, wanted.batch) if wanted.batch else (0, sys.float_info.max)
    backwards, by_id = wanted.before is not None, bool(wanted.person) or wanted.mark in ("flagged", "question")
    within = (
        Tweet.position > max(first - 1, wanted.after or -1),
        Tweet.position < min(last + 1, wanted.before or last + 1),
    )
    query = select(Tweet).where(tweets.visible(actor.project, by_id=by_id), *_conditions(actor, wanted), *within)
    query = query.order_by(Tweet.position.desc() if backwards else Tweet.position).limit(PAGE + 1)
    found = db.scalars(query).all()
    shown, more = sorted(found[:PAGE], key=lambda tweet: tweet.position), len(found) > PAGE
    trees = defaultdict(list)
    of_people = Annotation.user_id.is_not(None) | (Annotation.layer == GOLD)
    for annotation in db.scalars(select(Annotation).where(Annotation.tweet_id.in_([t.id for t in shown]), of_people)):
        trees[annotation.tweet_id].append(annotation)
    rows = [(tweet, [each for each in trees[tweet.id] if actor.may_see(tweet, each.layer)]) for tweet in shown]
    if backwards:
        return Page(rows, has_earlier=more, has_later=True)
    return Page(rows, has_earlier=wanted.after is not None, has_later=more)
