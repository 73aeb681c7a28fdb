"""The page of a project's aids: train, upload and remove."""

from typing import get_args

from flask import Blueprint, Response, render_template, send_file
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.models import aid_changes, aids
from treecreeper.annotator.store import jobs
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import done, form, kept_uploads, uploads
from treecreeper.errors import UserError
from treecreeper.parser.aids.aid_files import TITLES, Kind
from treecreeper.parser.encoders.pretrained import MULTILINGUAL
from treecreeper.settings import Settings

blueprint = Blueprint("aids", __name__, url_prefix=f"{PROJECT}/models/aids")
_JOBS_SHOWN = 3


class Chosen(Settings):
    kind: Kind
    pretrained: bool = False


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
    chosen = form(Chosen)
    files = {role: kept_uploads(role) for role in get_args(aid_changes.Role)}
    # A page names no model of its own, or a lead could have the server read any folder.
    wanted = aid_changes.Training(kind=chosen.kind, files=files, pretrained=MULTILINGUAL if chosen.pretrained else None)
    jobs.submit(db, actor.project, jobs.AID, wanted.model_dump(mode="json"))
    return done(None, ".page")


@blueprint.post("/upload")
@allow(Right.MANAGE, uploads=True)
def upload() -> ResponseReturnValue:
    if not (files := uploads("aid")):
        raise UserError("Choose an aid's file.")
    kind = aid_changes.add(db, actor, *files[0])
    return _refreshing(kind, f"Added a {TITLES[kind]}.")


@blueprint.get("/<any(romanised, detector):aid>.safetensors")
@allow(Right.MANAGE)
def download(aid: Kind) -> Response:
    return send_file(aids.file_of(db, actor.project, aid), as_attachment=True, download_name=f"{aid}.safetensors")


@blueprint.post("/remove")
@allow(Right.MANAGE)
def remove() -> ResponseReturnValue:
    kind = form(Chosen).kind
    aid_changes.remove(db, actor, kind)
    return _refreshing(kind, f"Removed the {TITLES[kind]}.")
