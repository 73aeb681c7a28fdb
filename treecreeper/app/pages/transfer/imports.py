"""Importing: upload, preview, screening, and taking back."""

import io
from typing import Literal

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.imports import hiding, importing, screening, taking_back
from treecreeper.annotator.imports.import_reports import ImportOptions, Record
from treecreeper.annotator.models import model_store
from treecreeper.annotator.sources.archives import Source
from treecreeper.annotator.sources.encodings import ENCODINGS
from treecreeper.annotator.sources.formats import PASTED
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.tables import MODEL
from treecreeper.annotator.team import people
from treecreeper.annotator.workers import bulk_changes
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import as_job, done, form, query, uploads
from treecreeper.errors import UserError
from treecreeper.settings import Settings

blueprint = Blueprint("imports", __name__, url_prefix=f"{PROJECT}/import")
_CANDIDATES_SHOWN = 8


class Pasted(Settings):
    pasted: str = ""


class Shown(Settings):
    report: Number | None = None


class Confirmation(Settings):
    only_kept: bool = False


class Seen(Settings):
    # How many tweets and trees the page said would be deleted.
    shown: list[Number] = []


class Verdict(Settings):
    tweet: Number
    verdict: Literal["keep", "reject", "undo"]


@blueprint.get("")
@allow(Right.MANAGE)
def page() -> str:
    project, batches, shown = actor.project, taking_back.imports(db, actor), query(Shown).report
    return render_template(
        "import.html",
        batches=batches,
        encodings=ENCODINGS.items(),
        report=next((importing.report_of(batch) for batch in batches if batch.id == shown), None),
        waiting=importing.waiting(db, project),
        members=people.members(db, project),
        jobs=jobs.recent(db, project, 1, jobs.PREANNOTATE),
    )


def given_sources() -> list[Source]:
    sources: list[Source] = [*uploads("files")]
    if (pasted := form(Pasted).pasted).strip():
        sources.append((PASTED, io.BytesIO(pasted.encode())))
    if not sources:
        raise UserError("Choose a file, or paste some posts.")
    return sources


@blueprint.post("")
@allow(Right.MANAGE, uploads=True)
def upload() -> ResponseReturnValue:
    return done(None, ".preview", batch_id=importing.preview(db, actor, given_sources(), form(ImportOptions)).id)


@blueprint.get("/<int:batch_id>")
@allow(Right.MANAGE)
def preview(batch_id: int) -> str:
    batch = importing.get_preview(db, actor.project, batch_id)
    report = importing.report_of(batch)
    return render_template(
        "import_preview.html",
        batch=batch,
        report=report,
        is_for_model=Record.model_validate(batch.record).options.layer == MODEL,
        candidates=screening.first_candidates(db, batch, _CANDIDATES_SHOWN),
        doubtful=hiding.doubtful(db, report),
        marked_parts=hiding.marked_parts,
    )


@blueprint.post("/<int:batch_id>/replace-addresses")
@allow(Right.MANAGE)
def replace_addresses(batch_id: int) -> ResponseReturnValue:
    importing.replace_addresses(db, actor.project, batch_id)
    return done("The addresses are replaced by pseudonyms.", ".preview", batch_id=batch_id)


@blueprint.post("/<int:batch_id>")
@allow(Right.MANAGE)
def confirm(batch_id: int) -> ResponseReturnValue:
    report = importing.publish(db, actor, batch_id, only_kept=form(Confirmation).only_kept)
    importing.preannotate_new(db, actor.project, report)
    return done(f"Imported: {report.summary()}.", ".page", report=batch_id if report.notes else None)


@blueprint.post("/<int:batch_id>/discard")
@allow(Right.MANAGE)
def discard(batch_id: int) -> ResponseReturnValue:
    importing.discard(db, actor.project, batch_id)
    return done("Nothing was imported.", ".page")


@blueprint.get("/<int:batch_id>/screen")
@allow(Right.MANAGE)
def screen(batch_id: int) -> str:
    batch = importing.get_preview(db, actor.project, batch_id)
    total = importing.report_of(batch).new
    return render_template("import_screen.html", batch=batch, total=total, screen=screening.screen(db, batch))


@blueprint.post("/<int:batch_id>/screen")
@allow(Right.MANAGE)
def judge(batch_id: int) -> ResponseReturnValue:
    given, batch = form(Verdict), importing.get_preview(db, actor.project, batch_id)
    screening.judge(db, batch, given.tweet, {"keep": True, "reject": False}.get(given.verdict))
    return done(None, ".screen", batch_id=batch_id)


@blueprint.get("/<int:batch_id>/take-back")
@allow(Right.MANAGE)
def plan_take_back(batch_id: int) -> str:
    plan = taking_back.plan(db, actor, batch_id)
    return render_template("import_take_back.html", plan=plan, examples=taking_back.examples(db, plan))


@blueprint.post("/<int:batch_id>/take-back")
@allow(Right.MANAGE)
def take_back(batch_id: int) -> ResponseReturnValue:
    return as_job(bulk_changes.TakingBack(batch=batch_id, shown=form(Seen).shown or None), ".page")


@blueprint.post("/preannotate")
@allow(Right.MANAGE)
def preannotate() -> ResponseReturnValue:
    model_store.get_version(db, actor.project, actor.project.model_number)
    jobs.submit(db, actor.project, jobs.PREANNOTATE)
    return done(None, ".page")
