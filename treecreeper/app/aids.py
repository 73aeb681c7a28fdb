"""The page of a project's aids: train, upload and remove."""

from typing import get_args

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from treecreeper.annotator import aid_changes, jobs
from treecreeper.annotator.access import Right
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import done, form, uploads
from treecreeper.errors import UserError
from treecreeper.parser.aid_files import TITLES, Kind
from treecreeper.settings import Settings

blueprint = Blueprint("aids", __name__, url_prefix=f"{PROJECT}/models/aids")
_JOBS_SHOWN = 3


class Chosen(Settings):
    kind: Kind


def _refreshing(kind: Kind, message: str) -> ResponseReturnValue:
    jobs.submit(db, actor.project, jobs.AID, {"kind": kind})
    return done(message, ".page")


@blueprint.get("")
@allow(Right.MANAGE)
def page() -> str:
    return render_template("aids.html", jobs=jobs.recent(db, actor.project, _JOBS_SHOWN, jobs.AID))


@blueprint.post("")
@allow(Right.MANAGE, uploads=True)
def train() -> ResponseReturnValue:
    kind = form(Chosen).kind
    files = {
        role: [aid_changes.keep_upload(db, *file) for file in uploads(role)] for role in get_args(aid_changes.Role)
    }
    jobs.submit(db, actor.project, jobs.AID, aid_changes.Training(kind=kind, files=files).model_dump(mode="json"))
    return done(None, ".page")


@blueprint.post("/upload")
@allow(Right.MANAGE, uploads=True)
def upload() -> ResponseReturnValue:
    if not (files := uploads("aid")):
        raise UserError("Choose an aid's file.")
    return _refreshing(kind := aid_changes.add(db, actor, *files[0]), f"Added a {TITLES[kind]}.")


@blueprint.post("/remove")
@allow(Right.MANAGE)
def remove() -> ResponseReturnValue:
    aid_changes.remove(db, actor, kind := form(Chosen).kind)
    return _refreshing(kind, f"Removed the {TITLES[kind]}.")
