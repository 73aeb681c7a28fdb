"""The agreement report: its pages and its downloads."""

import json
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, current_app, render_template

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.reports import agreement_report, performance, report_formats
from treecreeper.annotator.reports.agreement_report import Scope
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.treebank import tweets
from treecreeper.app import charts
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import download_text, query
from treecreeper.errors import UserError
from treecreeper.settings import Settings
from treecreeper.ud.scoring.agreement import MOST_PAIRS, headings

blueprint = Blueprint("agreement", __name__, url_prefix=f"{PROJECT}/agreement")
_EXAMPLES_SHOWN = 50


class MatrixCell(Settings):
    aspect: str
    one: str
    other: str
    start: Number = 0


def _render(template: str, scope: Scope, **values: Any) -> str:
    return render_template(
        template,
        scope=scope,
        batches=tweets.batches(db, actor.project),
        not_blind=agreement_report.not_blind(db, actor.project, scope),
        headings=headings,
        most_pairs=MOST_PAIRS,
        formats=report_formats,
        **values,
    )


@blueprint.get("")
@allow(Right.OVERSEE)
def page() -> str:
    scope = query(Scope)
    return _render("agreement.html", scope, report=agreement_report.project_report(db, actor.project, scope))


@blueprint.get("/annotators")
@allow(Right.OVERSEE)
def annotators() -> str:
    scope = query(Scope)
    return _render("annotators.html", scope, annotators=performance.performances(db, actor.project, scope))


@blueprint.get("/examples")
@allow(Right.OVERSEE)
def examples() -> str:
    scope, cell = query(Scope), query(MatrixCell)
    shown = slice(cell.start, cell.start + _EXAMPLES_SHOWN)
    count, found = agreement_report.examples(db, actor.project, scope, cell.aspect, (cell.one, cell.other), shown)
    return _render("examples.html", scope, cell=cell, count=count, examples=found, end=shown.stop)


@blueprint.get("/trend.svg")
@allow(Right.OVERSEE)
def trend() -> Response:
    by_day = agreement_report.project_trend(db, actor.project, query(Scope))
    return charts.image(charts.draw("lines", *charts.trend_lines(by_day), "%"))


@blueprint.get("/report.<any(html, json, csv, tex):kind>")
@allow(Right.OVERSEE)
def download(kind: str) -> Response:
    scope, name = query(Scope), f"agreement.{kind}"
    if not (report := agreement_report.project_report(db, actor.project, scope)):
        raise UserError(report_formats.NO_OVERLAP)
    if kind == "csv":
        return download_text(report_formats.as_csv(report), name, "text/csv")
    if kind == "tex":
        return download_text(report_formats.as_latex(report), name)
    people = performance.performances(db, actor.project, scope)
    if kind == "json":
        return download_text(json.dumps(report_formats.as_json(report, people), indent=2), name, "application/json")
    folder = Path(current_app.static_folder or "") / "css"
    style = "".join((folder / sheet).read_text(encoding="utf-8") for sheet in ("base.css", "pages.css"))
    return download_text(
        _render("report_file.html", scope, report=report, annotators=people, style=style), name, "text/html"
    )
