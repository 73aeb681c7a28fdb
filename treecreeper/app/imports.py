"""The import page, and the progress of pre-annotation."""

import io
from typing import Literal

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from treecreeper.annotator import importing, jobs, model_store, people, tweets
from treecreeper.annotator.access import Right
from treecreeper.annotator.tables import GOLD
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import done, form, uploads
from treecreeper.errors import UserError
from treecreeper.settings import Settings

blueprint = Blueprint("imports", __name__, url_prefix=f"{PROJECT}/import")


class Upload(Settings):
    pasted: str = ""
    batch_name: str | None = None
    layer: str = GOLD
    split: Literal["train", "dev", "test"] | None = None
    keep_handles: bool = False
    skip_invalid: bool = False


def _page(report: importing.ImportReport | None) -> str:
    project = actor.project
    return render_template(
        "import.html",
        report=report,
        batches=tweets.batches(db, project),
        members=people.members(db, project),
        jobs=jobs.recent(db, project, 1, jobs.PREANNOTATE),
    )


@blueprint.get("")
@allow(Right.MANAGE)
def page() -> str:
    return _page(None)


@blueprint.post("")
@allow(Right.MANAGE, uploads=True)
def upload() -> str:
    given, files = form(Upload), uploads("files")
    if given.pasted.strip():
        files.append(("pasted text", io.BytesIO(given.pasted.encode())))
    if not files:
        raise UserError("Choose a file, or paste some posts.")
    report = importing.import_files(db, actor, files, importing.ImportOptions(**given.model_dump(exclude={"pasted"})))
    if report.new and actor.project.model_number:
        jobs.submit(db, actor.project, jobs.PREANNOTATE)
    return _page(report)


@blueprint.post("/preannotate")
@allow(Right.MANAGE)
def preannotate() -> ResponseReturnValue:
    model_store.get_version(db, actor.project, actor.project.model_number)
    jobs.submit(db, actor.project, jobs.PREANNOTATE)
    return done(None, ".page")
