"""The guidelines, the sweep, the statistics, the scheme's editor and the review queue."""

from typing import Literal

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.conventions import auditing, checking
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.transactions import roll_back
from treecreeper.annotator.treebank import corpus, tweets
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import Paging, done, form, query
from treecreeper.app.selections import PAGE, PagedTrees, Trees, choices
from treecreeper.errors import ConflictError, UserError
from treecreeper.settings import Settings
from treecreeper.ud.analysis.statistics import Statistics
from treecreeper.ud.shorthand import read_shorthand

blueprint = Blueprint("conventions", __name__, url_prefix=f"{PROJECT}/conventions")


class Sweep(PagedTrees):
    rule: str | None = None
    validator: bool = False


class SchemeEdit(Settings):
    source: str = ""
    seen: int
    action: Literal["check", "save"] = "check"


@blueprint.get("")
@allow(Right.BROWSE)
def page() -> str:
    return render_template("guidelines.html", scheme=actor.project.scheme, read_example=read_shorthand)


@blueprint.get("/sweep")
@allow(Right.BROWSE)
def sweep() -> str:
    given, project = query(Sweep), actor.project
    selection, level = given.selection(), checking.validator_level(project) if given.validator else 0
    found = checking.sweep(db, project, selection, project.scheme, level=level)
    summary = checking.summarise(found, given.rule, given.shown)
    return render_template("sweep.html", **choices(selection), given=given, summary=summary)


@blueprint.get("/statistics")
@allow(Right.BROWSE)
def statistics() -> str:
    by_split = corpus.statistics(db, actor.project, selection := query(Trees).selection())
    whole = sum(by_split.values(), Statistics())
    return render_template("statistics.html", **choices(selection), by_split=by_split | {"all": whole}, whole=whole)


@blueprint.get("/scheme")
@allow(Right.MANAGE)
def scheme() -> str:
    source = actor.project.scheme_source
    return render_template("scheme.html", source=source, seen=tweets.key_of(source), summary=None, problem=None)


@blueprint.post("/scheme")
@allow(Right.MANAGE)
def change_scheme() -> ResponseReturnValue:
    """Whatever goes wrong, the page comes back with what was typed."""
    given = form(SchemeEdit)
    source = given.source.replace("\r\n", "\n")
    shown = {"source": source, "seen": given.seen, "summary": None, "problem": None, "saved": given.action == "save"}
    try:
        shown["summary"] = checking.summarise(checking.newly_broken(db, actor.project, source), None, range(PAGE))
        if given.action == "save":
            checking.change_scheme(db, actor, source, given.seen)
            shown["seen"] = tweets.key_of(source)
    except UserError as error:
        roll_back(db)
        if isinstance(error, ConflictError):
            shown["seen"] = tweets.key_of(actor.project.scheme_source)
        return render_template("scheme.html", **shown | {"problem": str(error), "summary": None}), 400
    return render_template("scheme.html", **shown)


@blueprint.get("/review")
@allow(Right.ADJUDICATE)
def review() -> str:
    start = query(Paging).start
    cases = auditing.queue(db, actor.project, start, PAGE + 1)
    recent, end = jobs.recent(db, actor.project, 1, jobs.AUDIT), start + PAGE if cases[PAGE:] else None
    return render_template("review.html", cases=cases[:PAGE], jobs=recent, end=end)


@blueprint.post("/review")
@allow(Right.ADJUDICATE)
def audit() -> ResponseReturnValue:
    jobs.submit(db, actor.project, jobs.AUDIT)
    return done(None, ".review")


@blueprint.post("/review/<int:suspect_id>/dismiss")
@allow(Right.ADJUDICATE)
def dismiss(suspect_id: int) -> ResponseReturnValue:
    auditing.dismiss(db, actor.project, suspect_id)
    return done(None, ".review", start=query(Paging).start or None)
