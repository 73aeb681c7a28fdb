"""Taking tweets down: name them, see what would go, and confirm exactly that."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.privacy import erasure, takedown
from treecreeper.annotator.workers import bulk_changes
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import as_job, form
from treecreeper.settings import Settings

blueprint = Blueprint("takedown", __name__, url_prefix=f"{PROJECT}/takedown")


class Request(Settings):
    names: str = ""
    keep: list[str] = []


class Confirmation(Request):
    shown: str


def _page(names: str = "", preview: takedown.Preview | None = None) -> str:
    unfinished = erasure.UNFINISHED if erasure.is_pending(db) else None
    return render_template("takedown.html", names=names, preview=preview, unfinished=unfinished)


@blueprint.get("")
@allow(Right.MANAGE)
def page() -> str:
    return _page()


@blueprint.post("/preview")
@allow(Right.MANAGE)
def preview() -> str:
    """A POST, since an address names its author, and a query would reach the server's log."""
    names = form(Request).names
    return _page(names, takedown.preview(db, actor, names.replace(",", " ").split()))


@blueprint.post("")
@allow(Right.MANAGE)
def confirm() -> ResponseReturnValue:
    given = form(Confirmation)
    return as_job(
        bulk_changes.TakingDown(names=given.names.split(), keep=given.keep, shown=given.shown.split()), ".page"
    )
