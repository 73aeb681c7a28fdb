"""The statistics of a treebank: its page and its downloads."""

import zipfile
from typing import IO

from flask import Blueprint, Response, render_template

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.reports import treebank_report
from treecreeper.app import inputs
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.paper_files import paper_files
from treecreeper.app.selections import Trees, choices
from treecreeper.errors import NotFoundError
from treecreeper.ud.analysis.paper_tables import shown

blueprint = Blueprint("statistics", __name__, url_prefix=f"{PROJECT}/statistics")


class OneTable(Trees):
    table: str = "size"


@blueprint.get("")
@allow(Right.BROWSE)
def page() -> str:
    selection = inputs.query(Trees).selection()
    tables = treebank_report.of_project(db, actor.project, selection)
    return render_template("statistics.html", **choices(selection), tables=tables, shown=shown)


@blueprint.get("/table.<any(csv, tex):kind>")
@allow(Right.BROWSE)
def table(kind: str) -> Response:
    given = inputs.query(OneTable)
    tables = treebank_report.of_project(db, actor.project, given.selection())
    if given.table not in tables:
        raise NotFoundError(f"There is no table {given.table!r}. Tables: {', '.join(tables)}.")
    if kind == "csv":
        return inputs.download_text(treebank_report.as_csv(tables[given.table]), f"{given.table}.csv", "text/csv")
    return inputs.download_text(treebank_report.as_latex(tables[given.table]), f"{given.table}.tex")


@blueprint.get("/all.zip")
@allow(Right.BROWSE)
def everything() -> Response:
    tables = treebank_report.of_project(db, actor.project, inputs.query(Trees).selection())

    def write(file: IO[bytes]) -> None:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, contents in paper_files(tables):
                archive.writestr(name, contents)

    return inputs.download(write, "statistics.zip", "application/zip")
