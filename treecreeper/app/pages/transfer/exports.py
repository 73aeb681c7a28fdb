"""The export page and its downloads."""

from typing import Literal

from flask import Blueprint, Response, render_template
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.treebank import exporting
from treecreeper.annotator.workers import bulk_changes
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import as_job, download, form, query
from treecreeper.app.selections import Trees, choices
from treecreeper.errors import UserError
from treecreeper.settings import Settings
from treecreeper.ud.conventions.conversion import conversions_of
from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source, shipped_schemes
from treecreeper.ud.editing.roots import RootForm

blueprint = Blueprint("exports", __name__, url_prefix=f"{PROJECT}/export")


def _shipped(name: str) -> str:
    if name not in shipped_schemes():
        raise UserError(f"Convert to one of: {', '.join(shipped_schemes())}.")
    return scheme_source(name)


class ExportRequest(Trees):
    roots: RootForm = "keep"
    classes: bool = False
    convert: str | None = None

    def in_form(self) -> exporting.Selection:
        target = parse_scheme(_shipped(self.convert)) if self.convert else None
        return self.selection(roots=self.roots, classes=self.classes, convert_to=target, comments=actor.sees_sources)


class Linking(Settings):
    convert: str
    name: str


class Layout(Settings):
    by: Literal["split", "source"] = "split"


@blueprint.get("")
@allow(Right.OVERSEE)
def page() -> str:
    project, selection = actor.project, query(ExportRequest).in_form()
    counts, more = exporting.count_by_split(db, project, selection)
    return render_template(
        "export.html",
        **choices(selection),
        counts=counts,
        more=more,
        file_name=exporting.file_name,
        targets=[name for name in conversions_of(project.scheme) if name in shipped_schemes()],
    )


@blueprint.post("/link")
@allow(Right.MANAGE)
def link() -> ResponseReturnValue:
    given = form(Linking)
    return as_job(bulk_changes.Linking(name=given.name, scheme_source=_shipped(given.convert)), ".page")


def as_one_file(selection: exporting.Selection) -> Response:
    blocks = map(str.encode, exporting.export(db, actor.project, selection))
    name = exporting.file_name(actor.project, selection.split)
    return download(lambda file: file.writelines(blocks), name, "text/plain")


@blueprint.get("/trees.conllu")
@allow(Right.OVERSEE)
def trees() -> Response:
    return as_one_file(query(ExportRequest).in_form())


@blueprint.get("/trees.zip")
@allow(Right.OVERSEE)
def archive() -> Response:
    layout = exporting.by_split if query(Layout).by == "split" else exporting.by_source
    files, name = layout(db, actor.project, query(ExportRequest).in_form()), exporting.file_name(actor.project, None)
    return download(lambda file: exporting.write_zip(files, file), name.replace(".conllu", ".zip"), "application/zip")
