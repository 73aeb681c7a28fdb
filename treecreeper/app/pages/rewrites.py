"""Bulk rewrites: write one, preview it, untick trees, apply and undo."""

from typing import Annotated, Literal

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import Field

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.conventions import rewrites
from treecreeper.annotator.conventions.rewrites import Fate
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.policy import LAYER_PATTERN
from treecreeper.annotator.store.tables import GOLD
from treecreeper.annotator.team import people
from treecreeper.annotator.workers import bulk_changes
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import as_job, done, form, query
from treecreeper.errors import UserError
from treecreeper.settings import Settings

blueprint = Blueprint("rewrites", __name__, url_prefix=f"{PROJECT}/rewrites")


class RewriteRequest(Settings):
    q: str = ""
    layers: list[Annotated[str, Field(pattern=LAYER_PATTERN)]] = []


class Place(Settings):
    fate: Fate | None = None
    after: Number = 0


class Ticks(Settings):
    shown: Annotated[list[Number], Field(max_length=rewrites.PAGE)] = []
    ticked: Annotated[list[Number], Field(max_length=rewrites.PAGE)] = []
    action: Literal["next", "apply", "undo"]


def _page(wanted: RewriteRequest, problem: str | None = None) -> str:
    members, recent = people.members(db, actor.project), rewrites.recent(db, actor.project)
    return render_template("rewrites.html", wanted=wanted, problem=problem, members=members, recent=recent)


@blueprint.get("")
@allow(Right.ADJUDICATE)
def page() -> str:
    return _page(RewriteRequest(q=request.args.get("q", ""), layers=[GOLD]))


@blueprint.post("")
@allow(Right.ADJUDICATE)
def preview() -> ResponseReturnValue:
    wanted = form(RewriteRequest)
    try:
        return done(None, ".show", rewrite_id=rewrites.preview(db, actor, wanted.q, wanted.layers).id)
    except UserError as error:
        return _page(wanted, str(error)), 400


@blueprint.get("/<int:rewrite_id>")
@allow(Right.ADJUDICATE)
def show(rewrite_id: int) -> str:
    rewrite, place = rewrites.get_rewrite(db, actor.project, rewrite_id), query(Place)
    rows, fates = rewrites.rows(db, rewrite, place.fate, place.after), rewrites.fates(db, rewrite)
    return render_template("rewrite.html", rewrite=rewrite, rows=rows, fates=fates, more=len(rows) == rewrites.PAGE)


@blueprint.post("/<int:rewrite_id>")
@allow(Right.ADJUDICATE)
def act(rewrite_id: int) -> ResponseReturnValue:
    rewrite, given = rewrites.get_rewrite(db, actor.project, rewrite_id), form(Ticks)
    if rewrite.state == rewrites.Step.PREVIEW:
        rewrites.tick(db, rewrite, given.shown, given.ticked)
    if given.action == "next":
        return done(None, ".show", rewrite_id=rewrite_id, after=max(given.shown, default=0), fate=query(Place).fate)
    return as_job(
        bulk_changes.Rewriting(rewrite=rewrite_id, undo=given.action == "undo"), ".show", rewrite_id=rewrite_id
    )
