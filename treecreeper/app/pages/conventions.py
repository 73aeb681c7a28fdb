"""The guidelines, the sweep, the statistics, the scheme's editor and the review queue."""

from typing import Literal

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.conventions import checking, guidelines, review_queue
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.tables import GOLD
from treecreeper.annotator.store.transactions import roll_back
from treecreeper.annotator.treebank import corpus, tweets
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import Paging, done, form, query
from treecreeper.app.selections import PAGE, PagedTrees, choices
from treecreeper.errors import ConflictError, UserError
from treecreeper.settings import Settings
from treecreeper.ud.conventions.bulk_edits import fixable_rules
from treecreeper.ud.conventions.cell_fixes import Conventions
from treecreeper.ud.shorthand import read_shorthand

blueprint = Blueprint("conventions", __name__, url_prefix=f"{PROJECT}/conventions")
# The validator takes a millisecond a tree, and a page cannot take minutes.
_MOST_VALIDATED_UNASKED = 20_000


class Sweep(PagedTrees):
    rule: str | None = None
    validator: bool | None = None


class ShownWord(Settings):
    tweet: Number
    revision: Number
    word: Number


class SchemeEdit(Settings):
    source: str = ""
    seen: int
    action: Literal["check", "save"] = "check"


@blueprint.get("")
@allow(Right.BROWSE)
def page() -> str:
    labels = guidelines.labels_for(db, actor)
    return render_template("guidelines.html", scheme=actor.project.scheme, labels=labels, read_example=read_shorthand)


@blueprint.get("/sweep")
@allow(Right.BROWSE)
def sweep() -> str:
    given, project = query(Sweep), actor.project
    selection, level = given.selection(), checking.sweep_level(project, project.scheme)
    validator = given.validator
    if validator is None:
        validator = not corpus.has_more_than(db, project, selection, _MOST_VALIDATED_UNASKED)
    found = checking.sweep(db, project, selection, project.scheme, validator=validator)
    summary = checking.summarise(found, given.rule, given.shown)
    may_rewrite = actor.may(Right.ADJUDICATE if selection.layer == GOLD else Right.MANAGE)
    return render_template(
        "sweep.html",
        **choices(selection),
        given=given,
        summary=summary,
        level=level,
        validator=validator,
        fixable=fixable_rules(Conventions(project.scheme, project.language)) if may_rewrite else (),
    )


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
    source, seen = given.source.replace("\r\n", "\n"), given.seen
    try:
        broken = checking.summarise(checking.newly_broken(db, actor.project, source), None, range(PAGE))
        if given.action == "check":
            return render_template("scheme.html", source=source, seen=seen, summary=broken, problem=None)
        checking.change_scheme(db, actor, source, seen)
    except UserError as error:
        roll_back(db)
        if isinstance(error, ConflictError):
            seen = tweets.key_of(actor.project.scheme_source)
        return render_template("scheme.html", source=source, seen=seen, summary=None, problem=str(error)), 400
    if not broken.trees:
        return done("The scheme is saved. No gold tree breaks a rule that it kept before.", ".scheme")
    rules = ", ".join(rule for rule, _ in broken.rules)
    return done(f"The scheme is saved. {broken.trees:,} gold trees newly break a rule: {rules}.", ".sweep")


@blueprint.get("/review")
@allow(Right.ADJUDICATE)
def review() -> str:
    start = query(Paging).start
    cases = review_queue.queue(db, actor.project, start, PAGE + 1)
    recent, end = jobs.recent(db, actor.project, 1, jobs.AUDIT), start + PAGE if cases[PAGE:] else None
    return render_template("review.html", cases=cases[:PAGE], jobs=recent, end=end)


@blueprint.post("/review")
@allow(Right.ADJUDICATE)
def audit() -> ResponseReturnValue:
    jobs.submit(db, actor.project, jobs.AUDIT)
    return done(None, ".review")


@blueprint.post("/review/dismiss")
@allow(Right.ADJUDICATE)
def dismiss() -> ResponseReturnValue:
    shown = form(ShownWord)
    review_queue.dismiss(db, actor.project, shown.tweet, shown.revision, shown.word)
    return done(None, ".review", start=query(Paging).start or None)
