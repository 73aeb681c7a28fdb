"""Bulk rewrites: write one, preview it, untick trees, apply and undo."""

from typing import Annotated, Literal

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue
from pydantic import Field

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.conventions import rewrite_previews, rewrites
from treecreeper.annotator.conventions.rewrites import Fate, Step
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.policy import LAYER_PATTERN
from treecreeper.annotator.store.tables import GOLD, Rewrite
from treecreeper.annotator.team import people
from treecreeper.annotator.treebank import layers, tweets
from treecreeper.annotator.workers import bulk_changes
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import InBatch, as_job, done, form, query
from treecreeper.errors import UserError
from treecreeper.settings import Settings

blueprint = Blueprint("rewrites", __name__, url_prefix=f"{PROJECT}/rewrites")


class RewriteRequest(InBatch):
    q: str = ""
    layers: list[Annotated[str, Field(pattern=LAYER_PATTERN)]] = []
    split: Literal["train", "dev", "test"] | None = None
    drafts: bool = False


class Place(Settings):
    fate: Fate | None = None
    harmful: bool = False
    after: Number = 0


class Ticks(Settings):
    shown: Annotated[list[Number], Field(max_length=rewrite_previews.PAGE)] = []
    ticked: Annotated[list[Number], Field(max_length=rewrite_previews.PAGE)] = []


class Action(Ticks):
    action: Literal["next", "spare", "apply", "keep", "forget", "undo"]
    drawn_ticked: Annotated[list[Number], Field(max_length=rewrite_previews.PAGE)] = []


def _page(wanted: RewriteRequest, problem: str | None = None) -> str:
    return render_template(
        "rewrites.html",
        wanted=wanted,
        problem=problem,
        members=people.members(db, actor.project),
        batches=tweets.batches(db, actor.project),
        recent=rewrites.recent(db, actor.project),
        preview_days=rewrites.PREVIEW_DAYS,
    )


def _summary(rewrite: Rewrite) -> dict[str, object]:
    return {"rewrite": rewrite, "fates": rewrites.fates(db, rewrite), "harm": rewrite_previews.harm(db, rewrite)}


def _scope_in_words(rewrite: Rewrite) -> list[str]:
    scope = RewriteRequest(**rewrite.scope)
    words = [layers.layer_title(db, layer) for layer in scope.layers]
    words += [f"the batch {batch.name}" for batch in tweets.batches(db, actor.project) if batch.id == scope.batch]
    if scope.split:
        words.append(f"the {scope.split} split")
    return [*words, "with drafts" if scope.drafts else "without drafts"]


@blueprint.get("")
@allow(Right.ADJUDICATE)
def page() -> str:
    wanted = query(RewriteRequest)
    return _page(wanted.model_copy(update={"layers": wanted.layers or [GOLD]}))


@blueprint.post("")
@allow(Right.ADJUDICATE)
def preview() -> ResponseReturnValue:
    given = form(RewriteRequest)
    try:
        made = rewrites.preview(
            db, actor, given.q, given.layers, split=given.split, batch=given.batch, drafts=given.drafts
        )
    except UserError as error:
        return _page(given, str(error)), 400
    return done(None, ".show", rewrite_id=made.id)


@blueprint.get("/<int:rewrite_id>")
@allow(Right.ADJUDICATE)
def show(rewrite_id: int) -> str:
    rewrite, place = rewrites.get_rewrite(db, actor.project, rewrite_id), query(Place)
    rows = rewrite_previews.rows(db, rewrite, place.fate, place.after, harmful=place.harmful)
    return render_template(
        "rewrite.html",
        **_summary(rewrite),
        scope=_scope_in_words(rewrite),
        rows=rows,
        more=len(rows) == rewrite_previews.PAGE,
        kept=Fate.KEPT,
        may_be_kept=actor.may(Right.MANAGE) and rewrites.may_be_kept(rewrite),
    )


@blueprint.post("/<int:rewrite_id>/ticks")
@allow(Right.ADJUDICATE)
def tick(rewrite_id: int) -> str:
    """Answers with the counts, for the page to show in place of its old ones."""
    rewrite, given = rewrites.get_rewrite(db, actor.project, rewrite_id), form(Ticks)
    rewrites.tick(db, rewrite, given.shown, given.ticked)
    return render_template("rewrite_summary.html", **_summary(rewrite))


@blueprint.post("/<int:rewrite_id>")
@allow(Right.ADJUDICATE)
def act(rewrite_id: int) -> ResponseReturnValue:
    rewrite, given, place = rewrites.get_rewrite(db, actor.project, rewrite_id), form(Action), query(Place)
    if rewrite.state == Step.PREVIEW:
        # A row that was ticked all along may have been unticked in another tab, and stays so.
        untouched = set(given.ticked) & set(given.drawn_ticked)
        rewrites.tick(db, rewrite, set(given.shown) - untouched, set(given.ticked) - untouched)
    if given.action == "next":
        after = max(given.shown, default=0)
        return done(None, ".show", rewrite_id=rewrite_id, after=after, fate=place.fate, harmful=place.harmful or None)
    if given.action == "spare":
        rewrites.leave_out_harmful(db, rewrite)
        return done(None, ".show", rewrite_id=rewrite_id)
    if given.action in ("keep", "forget"):
        rewrites.keep(db, actor, rewrite, is_kept=given.action == "keep")
    if given.action == "forget":
        return done("Later imports no longer get this rewrite.", ".show", rewrite_id=rewrite_id)
    if given.action != "undo":
        rewrites.confirm(db, actor, rewrite)
    change = bulk_changes.Rewriting(rewrite=rewrite_id, undo=given.action == "undo")
    return as_job(change, ".show", rewrite_id=rewrite_id)
