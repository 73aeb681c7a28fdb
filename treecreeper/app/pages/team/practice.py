"""A batch as practice, and each student's scores against gold."""

from flask import Blueprint, Response, render_template
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.reports.class_scores import HEADER, class_scores
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.team import practice
from treecreeper.annotator.treebank import tweets
from treecreeper.annotator.workers import bulk_changes
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import InBatch, as_job, download_text, form, query
from treecreeper.settings import Settings
from treecreeper.ud.analysis.paper_tables import shown

blueprint = Blueprint("practice", __name__, url_prefix=f"{PROJECT}/practice")


class Order(Settings):
    batch: Number
    undo: bool = False


@blueprint.get("")
@allow(Right.MANAGE)
def page() -> str:
    batch = query(InBatch).batch
    return render_template(
        "practice.html",
        batch=batch,
        batches=tweets.batches(db, actor.project),
        obstacle=practice.obstacle(actor.project.policy),
        preview=practice.preview(db, actor.project, batch) if batch else None,
        scores=class_scores(db, actor.project, batch),
        header=HEADER,
        shown=shown,
    )


@blueprint.post("")
@allow(Right.MANAGE)
def change() -> ResponseReturnValue:
    order = form(Order)
    return as_job(bulk_changes.Practising(batch=order.batch, undo=order.undo), ".page", batch=order.batch)


@blueprint.get("/scores.<any(csv, tex):kind>")
@allow(Right.MANAGE)
def download(kind: str) -> Response:
    scores = class_scores(db, actor.project, query(InBatch).batch)
    if kind == "csv":
        return download_text(scores.as_csv(), "scores.csv", "text/csv")
    return download_text(scores.as_latex(), "scores.tex")
