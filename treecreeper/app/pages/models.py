"""The models page: train, watch, compare, promote, roll back, download, upload and remove."""

from textwrap import shorten
from typing import Literal

from flask import Blueprint, Response, render_template
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.models import model_removal, model_store, model_versions, one_button, retraining
from treecreeper.annotator.repositories import other_treebanks, remotes
from treecreeper.annotator.store import jobs, transactions
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.tables import new_key
from treecreeper.app import charts
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import done, download, form, kept_uploads, query, uploads
from treecreeper.errors import UserError
from treecreeper.parser.recipe import shipped_recipes
from treecreeper.parser.training import machine
from treecreeper.parser.training.automatic import AUTOMATIC
from treecreeper.settings import Settings, Share

blueprint = Blueprint("models", __name__, url_prefix=f"{PROJECT}/models")
_JOBS_SHOWN = 5
# Enough for a useful model.
_FIRST_TREES = 100
# It travels in a cookie.
_LONGEST_MESSAGE = 1500


class Training(Settings):
    # A recipe's name, or the number of the version to fine-tune.
    start: Number | str = AUTOMATIC
    repository: str | None = None
    teacher: Number | Literal["predictions"] | None = None
    scramble: bool = False
    members: Number = 1
    alpha: Share = 1
    explore: bool = False


class RollBack(Settings):
    to: Number | None = None


class Confirmation(Settings):
    shown: str


@blueprint.get("")
@allow(Right.MANAGE)
def page() -> str:
    machine.measure_ahead()
    versions = model_store.versions(db, actor.project)
    cards, outside, damage = {}, {}, {}
    for version in versions:
        try:
            if version.origin == model_store.OUTSIDE:
                outside[version.number] = model_store.description_of(db, version)
            else:
                cards[version.number] = model_store.card_of(db, version)
        except model_store.DamagedModelError as error:
            damage[version.number] = str(error)
    return render_template(
        "models.html",
        versions=versions,
        cards=cards,
        outside=outside,
        damage=damage,
        effort=model_versions.effort_by_version(db, actor.project),
        recipes=shipped_recipes(),
        base=one_button.base_to_keep(db, actor.project),
        gold_trees=retraining.gold_count(db, actor.project, _FIRST_TREES),
        first_trees=_FIRST_TREES,
        jobs=jobs.on_models_page(db, actor.project, _JOBS_SHOWN),
        can_resume=jobs.can_resume,
    )


def _checked_request() -> tuple[retraining.Request, list[str]]:
    """The form's training, and the notes of its data check."""
    given = form(Training)
    start = str(given.start)
    if not start.isdecimal() and start not in (AUTOMATIC, *shipped_recipes()):
        raise UserError("Choose a recipe or a version from the list.")
    wanted = retraining.Request(
        **({"base": start} if start.isdecimal() else {"recipe": start}),  # type: ignore[arg-type]
        **given.model_dump(exclude={"start", "repository"}),
        repository=given.repository and given.repository.strip(),
        texts=kept_uploads("texts"),
        treebanks=[retraining.TreebankFile.uploaded(db, *file) for file in uploads("treebanks")],
        dev=next((retraining.TreebankFile.uploaded(db, *file) for file in uploads("dev")), None),
        clusters=next(iter(kept_uploads("clusters")), None),
        vectors=next(iter(kept_uploads("vectors")), None),
        folder=new_key(),
    )
    if wanted.repository:
        remotes.require_allowed(db, actor, wanted.repository)
        return wanted, ["The treebank is fetched first. The job then shows how much time is left."]
    left_out = list[str]()
    if files := uploads("ud_treebank"):
        wanted, left_out = other_treebanks.with_uploaded(db, wanted, files)
    wanted = retraining.with_base(db, actor.project, wanted)
    plan, notes = retraining.make_plan(db, actor.project, wanted)
    return wanted, plan.sizes() + left_out + notes


@blueprint.post("/check")
@allow(Right.MANAGE, uploads=True)
def check() -> ResponseReturnValue:
    """For a script, which leaves the form as it is. A new page could not fill in its files."""
    _, notes = _checked_request()
    # That deletes the uploads.
    transactions.roll_back(db)
    return {"notes": notes}


@blueprint.post("")
@allow(Right.MANAGE, uploads=True)
def train() -> ResponseReturnValue:
    wanted, notes = _checked_request()
    retraining.start(db, actor.project, wanted)
    return done(shorten(" ".join(["Data check:", *notes]), _LONGEST_MESSAGE), ".page")


@blueprint.post("/score")
@allow(Right.MANAGE)
def score() -> ResponseReturnValue:
    jobs.submit(db, actor.project, jobs.SCORE)
    return done(None, ".page")


@blueprint.post("/<int:number>/promote")
@allow(Right.MANAGE)
def promote(number: int) -> ResponseReturnValue:
    model_versions.promote(db, actor, number)
    return done(f"Version {number} is in use. Tweets that nobody has touched get its trees.", ".page")


@blueprint.post("/roll-back")
@allow(Right.MANAGE)
def roll_back() -> ResponseReturnValue:
    number = model_versions.roll_back(db, actor, query(RollBack).to)
    return done(f"Version {number} is in use again.", ".page")


@blueprint.get("/<int:number>/remove")
@allow(Right.MANAGE)
def preview_removal(number: int) -> str:
    return render_template("model_removal.html", effects=model_removal.preview(db, actor.project, number))


@blueprint.post("/<int:number>/remove")
@allow(Right.MANAGE)
def remove(number: int) -> ResponseReturnValue:
    model_removal.remove(db, actor, number, form(Confirmation).shown)
    return done(f"Version {number} is removed.", ".page")


@blueprint.post("/upload")
@allow(Right.MANAGE, uploads=True)
def upload() -> ResponseReturnValue:
    if not (files := uploads("model")):
        raise UserError("Choose a model's zip file.")
    return done(f"Added as version {model_versions.add_upload(db, actor, files[0][1]).number}.", ".page")


@blueprint.get("/<int:number>.zip")
@allow(Right.MANAGE)
def archive(number: int) -> Response:
    version = model_store.get_version(db, actor.project, number)
    model_store.card_of(db, version)
    folder = model_store.folder_of(db, version)
    return download(lambda file: model_versions.write_zip(folder, file), f"model-{number}.zip", "application/zip")


@blueprint.post("/jobs/<int:job_id>/<any(cancel, resume):action>")
@allow(Right.MANAGE)
def steer(job_id: int, action: str) -> ResponseReturnValue:
    (jobs.cancel if action == "cancel" else jobs.resume)(db, jobs.get_job(db, actor.project, job_id))
    return done(None, ".page")


@blueprint.get("/jobs/<int:job_id>/<any(loss, scores):kind>.svg")
@allow(Right.MANAGE)
def curve(job_id: int, kind: str) -> Response:
    points = [
        point for point in jobs.get_job(db, actor.project, job_id).curve if point["stage"] in ("parser", "parser 1")
    ]
    names = ["loss"] if kind == "loss" else ["upos", "uas", "las"]
    series = {name.upper(): [point.get(name) for point in points] for name in names}
    labels = [f"epoch {number}" for number in range(1, len(points) + 1)]
    return charts.image(charts.draw("lines", labels, series, "training loss" if kind == "loss" else "% on dev"))
