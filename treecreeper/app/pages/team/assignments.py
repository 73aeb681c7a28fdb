"""Assigning a batch by hand, and taking back or giving back the tweets that someone holds."""

from typing import Annotated

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue
from pydantic import Field

from treecreeper.annotator.auth.access import Right, Role
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.team import handouts, people, sharing
from treecreeper.annotator.treebank import tweets
from treecreeper.annotator.workers import bulk_changes
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import InBatch, as_job, done, form, query
from treecreeper.settings import Settings

blueprint = Blueprint("assignments", __name__, url_prefix=f"{PROJECT}/assignments")


PerTweet = Annotated[int, Field(ge=1, le=1000)]


class Choice(InBatch):
    # By default, every annotator.
    user: list[Number] = Field(default_factory=list)
    per_tweet: PerTweet | None = None


class SharedOrder(Settings):
    batch: Number
    user: list[Number]
    per_tweet: PerTweet | None = None
    undo: bool = False


class Handout(Settings):
    batch: Number
    user: Number


class Order(Handout):
    undo: bool = False

    def as_change(self) -> bulk_changes.Assigning:
        return bulk_changes.Assigning(batch=self.batch, user=self.user, undo=self.undo)


class Holder(Settings):
    # By default, whoever asks.
    user: Number | None = None

    def give_back(self) -> int:
        return handouts.give_back(db, actor, self.user or actor.person.id)


@blueprint.get("")
@allow(Right.MANAGE)
def page() -> str:
    chosen = query(Choice)
    user_ids = chosen.user or sharing.every_annotator(db, actor.project)
    preview: handouts.Preview | sharing.Shares | None = None
    if chosen.batch and len(user_ids) == 1 and not chosen.per_tweet:
        preview = handouts.preview(db, actor, chosen.batch, user_ids[0])
    elif chosen.batch and user_ids:
        preview = sharing.preview(db, actor, chosen.batch, user_ids, chosen.per_tweet)
    return render_template(
        "assignments.html",
        chosen=chosen,
        user_ids=user_ids,
        preview=preview,
        is_shared=isinstance(preview, sharing.Shares),
        annotators=[
            each.user for each in people.members(db, actor.project) if each.active and each.role != Role.VIEWER
        ],
        batches=tweets.batches(db, actor.project),
        holdings=handouts.holdings(db, actor.project),
    )


@blueprint.post("")
@allow(Right.MANAGE)
def assign() -> ResponseReturnValue:
    return as_job(form(Order).as_change(), ".page")


@blueprint.post("/share")
@allow(Right.MANAGE)
def share() -> ResponseReturnValue:
    order = form(SharedOrder)
    change = bulk_changes.Sharing(batch=order.batch, users=order.user, per_tweet=order.per_tweet, undo=order.undo)
    return as_job(change, ".page")


@blueprint.post("/give-back")
@allow(Right.ANNOTATE)
def give_back() -> ResponseReturnValue:
    holder = form(Holder)
    message = f"{holder.give_back():,} tweets are free again. Their drafts are kept."
    return done(message, ".page" if holder.user and actor.may(Right.MANAGE) else "projects.overview")
