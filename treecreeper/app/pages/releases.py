"""Making, listing, downloading and comparing releases."""

from itertools import islice

from flask import Blueprint, Response, render_template, request, send_file
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.releases import releases
from treecreeper.annotator.releases.releases import ReleaseOptions, Stage
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.treebank import exporting
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import Paging, done, form, query

blueprint = Blueprint("releases", __name__, url_prefix=f"{PROJECT}/releases")
_PAGE = 200


class Pair(Paging):
    old: Number
    new: Number


@blueprint.get("")
@allow(Right.MANAGE)
def page() -> str:
    listed = releases.listed(db, actor.project)
    last = ReleaseOptions.model_validate(listed[0].options if listed else {"version": "1.0"})
    finished = [each for each in listed if each.state in (Stage.DONE, Stage.WITHDRAWN)]
    return render_template("releases.html", releases=listed, finished=finished, last=last, licences=releases.LICENCES)


@blueprint.post("")
@allow(Right.MANAGE)
def make() -> ResponseReturnValue:
    # The form shows what is inherited, so a field that was emptied stays empty.
    options = form(
        ReleaseOptions, {name: "" for name in ("summary", "contributors", "contact") if name in request.form}
    )
    return done(None, ".show", release_id=releases.submit(db, actor, options).id)


@blueprint.get("/<int:release_id>")
@allow(Right.MANAGE)
def show(release_id: int) -> str:
    release, start = releases.get_release(db, actor.project, id=release_id), query(Paging).start
    job = jobs.get_job(db, actor.project, release.job_id) if release.job_id else None
    return render_template("release.html", release=release, job=job, start=start, end=start + _PAGE)


@blueprint.post("/<int:release_id>")
@allow(Right.MANAGE)
def try_again(release_id: int) -> ResponseReturnValue:
    options = releases.get_release(db, actor.project, id=release_id).options
    return done(None, ".show", release_id=releases.submit(db, actor, form(ReleaseOptions, options)).id)


@blueprint.get("/<int:release_id>.zip")
@allow(Right.MANAGE)
def archive(release_id: int) -> Response:
    release = releases.get_release(db, actor.project, id=release_id)
    name = exporting.file_name(actor.project, None).replace(".conllu", f"-{release.version}.zip")
    return send_file(releases.archive(db, release), "application/zip", as_attachment=True, download_name=name)


@blueprint.get("/compare")
@allow(Right.MANAGE)
def compare() -> str:
    given = query(Pair)
    old, new = (releases.get_release(db, actor.project, id=each) for each in (given.old, given.new))
    found = releases.differences(db, old, new)
    rows = list(islice(found, given.start, end := given.start + _PAGE))
    return render_template("release_changes.html", old=old, new=new, rows=rows, end=end if next(found, None) else None)
