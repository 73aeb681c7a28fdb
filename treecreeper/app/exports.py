"""The export page and its downloads."""

from typing import Annotated, Literal

from flask import Blueprint, Response, render_template
from pydantic import Field

from treecreeper.annotator import exporting, people, tweets
from treecreeper.annotator.access import Right
from treecreeper.annotator.policy import LAYER_PATTERN
from treecreeper.annotator.tables import GOLD
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import InBatch, download, query
from treecreeper.ud.roots import RootForm

blueprint = Blueprint("exports", __name__, url_prefix=f"{PROJECT}/export")


class Wanted(InBatch):
    layer: Annotated[str, Field(pattern=LAYER_PATTERN)] = GOLD
    split: Literal["train", "dev", "test"] | None = None
    roots: RootForm = "keep"
    drafts: bool = False


def _selection() -> exporting.Selection:
    wanted = query(Wanted)
    actor.require_whole_layer(wanted.layer)
    return exporting.Selection(wanted.layer, wanted.split, wanted.batch, wanted.roots, wanted.drafts)


@blueprint.get("")
@allow(Right.OVERSEE)
def page() -> str:
    project, selection = actor.project, _selection()
    return render_template(
        "export.html",
        selection=selection,
        counts=exporting.count_by_split(db, project, selection),
        file_name=exporting.file_name,
        members=people.members(db, project),
        batches=tweets.batches(db, project),
    )


@blueprint.get("/trees.conllu")
@allow(Right.OVERSEE)
def trees() -> Response:
    selection = _selection()
    blocks = map(str.encode, exporting.export(db, actor.project, selection))
    return download(
        lambda file: file.writelines(blocks), exporting.file_name(actor.project, selection.split), "text/plain"
    )


@blueprint.get("/trees.zip")
@allow(Right.OVERSEE)
def archive() -> Response:
    selection, name = _selection(), exporting.file_name(actor.project, None).replace(".conllu", ".zip")
    return download(lambda file: exporting.write_zip(db, actor.project, selection, file), name, "application/zip")
