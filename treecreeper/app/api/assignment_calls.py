"""The API's calls about who holds which tweets."""

from dataclasses import asdict

from flask import Blueprint

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.team import handouts
from treecreeper.annotator.workers import bulk_changes
from treecreeper.app.api.openapi import JSON, QUERY, Data, takes
from treecreeper.app.guard import API, PROJECT, actor, allow, db
from treecreeper.app.pages.team.assignments import Handout, Holder, Order

blueprint = Blueprint("assignment_api", __name__, url_prefix=f"{API}{PROJECT}/assignments")


@blueprint.get("")
@allow(Right.MANAGE)
def list_holdings() -> Data:
    """How many tweets each person holds: of each batch that they were assigned, and besides."""
    return {"holdings": [asdict(each) for each in handouts.holdings(db, actor.project)]}


@blueprint.get("/preview")
@allow(Right.MANAGE)
@takes(QUERY, Handout)
def preview_assignment(given: Handout) -> Data:
    """How many tweets of a batch a person would be assigned, and why the others would not."""
    return asdict(handouts.preview(db, actor, given.batch, given.user))


@blueprint.post("")
@allow(Right.MANAGE)
@takes(JSON, Order)
def assign_batch(given: Order) -> Data:
    """Start a job that assigns a batch to a person, or with `undo` takes its unfinished tweets back."""
    return {"job": bulk_changes.submit(db, actor, given.as_change()).id}


@blueprint.post("/give-back")
@allow(Right.ANNOTATE)
@takes(JSON, Holder)
def give_back(given: Holder) -> Data:
    """Free the tweets that you hold outside an assigned batch. A lead can name another `user`."""
    return {"freed": given.give_back()}
