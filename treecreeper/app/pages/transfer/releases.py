"""Making, listing, downloading and comparing releases."""

from collections.abc import Sequence
from itertools import islice

from flask import Blueprint, Response, render_template, request, send_file
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.releases import readme_editing, release_notes, releases, repository, split_sizes
from treecreeper.annotator.releases.releases import ReleaseOptions, Stage
from treecreeper.annotator.repositories import releasing, remotes, sentence_ids
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.tables import Release
from treecreeper.annotator.treebank import exporting
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import Paging, done, form, query, uploads
from treecreeper.errors import UserError
from treecreeper.settings import Settings

blueprint = Blueprint("releases", __name__, url_prefix=f"{PROJECT}/releases")
_PAGE = 200
_CHOICES = {
    **dict.fromkeys(("lemmas", "upos", "xpos", "features", "relations"), releases.SOURCES),
    "contributing": releases.CONTRIBUTING_WAYS,
}


class Pair(Paging):
    old: Number
    new: Number


class Kind(Settings):
    # A release in a folder of its own, though the project has a repository.
    separate: bool = False


def _typed_options() -> ReleaseOptions:
    # The form shows what is inherited, so a field that was emptied stays empty.
    emptiable = {"summary", *releases.METADATA} - {"licence"}
    return form(ReleaseOptions, {name: "" for name in emptiable if name in request.form})


def _first_options(listed: Sequence[Release], *, in_place: bool) -> ReleaseOptions:
    """The last attempt's choices, for the form."""
    last = next((each.options for each in listed if each.options.get("in_place", False) == in_place), {})
    is_next = bool(listed) and listed[0].state in (Stage.DONE, Stage.WITHDRAWN)
    kept = {"strict": last.get("strict", False)} if in_place and is_next else last
    options = ReleaseOptions.model_validate(kept | {"version": listed[0].version if listed else "1.0"})
    summary = "" if in_place else options.summary or actor.project.description[:500]
    changes = {"in_place": in_place, "summary": summary}
    if is_next or (in_place and not listed):
        changes |= {"version": "", "changes": ""}
    return options.model_copy(update=changes)


def _page(typed: ReleaseOptions | None = None) -> str:
    listed, origin = releases.listed(db, actor.project), repository.remembered(db, actor.project)
    has_origin = bool(origin and repository.imported_files(db, actor.project, origin))
    options = typed or _first_options(listed, in_place=has_origin and not query(Kind).separate)
    sizes = split_sizes.finished(db, actor.project)
    try:
        problems = releasing.foreseen_problems(db, actor.project, options, origin, sizes)
    except UserError as error:
        problems = [str(error)]
    if options.in_place and origin:
        changed = releases.with_changes_only(options, origin.readme).metadata
        metadata = readme_editing.metadata(origin.readme) | changed
    else:
        metadata = release_notes.USUAL_METADATA | releases.with_earlier_details(db, actor.project, options).metadata
    return render_template(
        "releases.html",
        releases=listed,
        finished=[each for each in listed if each.state in (Stage.DONE, Stage.WITHDRAWN)],
        options=options,
        metadata=metadata,
        problems=problems,
        has_origin=has_origin,
        remote=remotes.find(db, actor.project),
        id_pattern=request.form.get("id_pattern", actor.project.id_pattern),
        fields=releases.METADATA,
        choices=_CHOICES,
        no_licence=releases.NO_LICENCE,
        licences=releases.LICENCES,
        sizes=split_sizes.progress(db, actor.project, sizes),
        enough=split_sizes.ENOUGH,
    )


@blueprint.get("")
@allow(Right.MANAGE)
def page() -> str:
    return _page()


@blueprint.post("")
@allow(Right.MANAGE)
def make() -> ResponseReturnValue:
    if "check" in request.form:
        return _page(_typed_options())
    if "id_pattern" in request.form:
        sentence_ids.set_pattern(db, actor, request.form["id_pattern"])
    return done(None, ".show", release_id=releases.submit(db, actor, _typed_options()).id)


@blueprint.post("/repository")
@allow(Right.MANAGE)
def take_repository() -> ResponseReturnValue:
    if not (given := uploads("repository")):
        raise UserError("Choose the zip file of the repository.")
    origin = repository.in_zip(*given[0])
    repository.remember(db, actor.project, origin)
    if not repository.imported_files(db, actor.project, origin):
        return done("The README is read. Import the repository's trees as gold, to release it in place.", ".page")
    return done("The README is read, and the next release continues it.", ".page")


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


@blueprint.app_template_global()
def small_splits() -> dict[str, int]:
    """For split_sizes.html, which warns the lead while the tweets can still be dealt out otherwise."""
    return split_sizes.lacking(split_sizes.expected(db, actor.project)) if actor.may(Right.MANAGE) else {}
