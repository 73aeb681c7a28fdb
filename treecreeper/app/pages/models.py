"""The models page: train, watch, compare, promote, roll back, download and upload."""

from typing import Literal

from flask import Blueprint, Response, render_template
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.models import model_store, model_versions, retraining
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.tables import new_key
from treecreeper.app import charts
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import done, download, form, kept_uploads, uploads
from treecreeper.errors import UserError
from treecreeper.parser.card import read_card
from treecreeper.parser.recipe import shipped_recipes
from treecreeper.settings import Settings, Share

blueprint = Blueprint("models", __name__, url_prefix=f"{PROJECT}/models")
_JOBS_SHOWN = 5


class Training(Settings):
    # A recipe's name, or the number of the version to fine-tune.
    start: Number | str
    teacher: Number | None = None
    scramble: bool = False
    members: Number = 1
    alpha: Share = 1
    explore: bool = False
    action: Literal["check", "train"] = "train"


def _page(notes: list[str] | None = None) -> str:
    project, versions = actor.project, model_store.versions(db, actor.project)
    return render_template(
        "models.html",
        versions=versions,
        cards={version.number: read_card(model_store.folder_of(db, version)) for version in versions},
        effort=model_versions.effort_by_version(db, project),
        recipes=shipped_recipes(),
        jobs=jobs.recent(db, project, _JOBS_SHOWN),
        notes=notes,
    )


@blueprint.get("")
@allow(Right.MANAGE)
def page() -> str:
    return _page()


@blueprint.post("")
@allow(Right.MANAGE, uploads=True)
def train() -> ResponseReturnValue:
    given = form(Training)
    start = str(given.start)
    if not start.isdecimal() and start not in shipped_recipes():
        raise UserError("Choose a recipe or a version from the list.")
    wanted = retraining.Request(
        **({"base": start} if start.isdecimal() else {"recipe": start}),  # type: ignore[arg-type]
        teacher=given.teacher,
        scramble=given.scramble,
        texts=kept_uploads("texts"),
        treebanks=[retraining.TreebankFile.uploaded(db, *file) for file in uploads("treebanks")],
        dev=next((retraining.TreebankFile.uploaded(db, *file) for file in uploads("dev")), None),
        clusters=next(iter(kept_uploads("clusters")), None),
        vectors=next(iter(kept_uploads("vectors")), None),
        members=given.members,
        alpha=given.alpha,
        explore=given.explore,
        folder=new_key(),
    )
    plan, notes = retraining.make_plan(db, actor.project, wanted)
    if given.action == "train":
        retraining.start(db, actor.project, wanted)
    return _page(plan.sizes() + notes)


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
    return done(f"Version {model_versions.roll_back(db, actor)} is in use again.", ".page")


@blueprint.post("/upload")
@allow(Right.MANAGE, uploads=True)
def upload() -> ResponseReturnValue:
    if not (files := uploads("model")):
        raise UserError("Choose a model's zip file.")
    return done(f"Added as version {model_versions.add_upload(db, actor, files[0][1]).number}.", ".page")


@blueprint.get("/<int:number>.zip")
@allow(Right.MANAGE)
def archive(number: int) -> Response:
    folder = model_store.folder_of(db, model_store.get_version(db, actor.project, number))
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
