"""The list of projects, a project's dashboard, and its settings."""

from flask import Blueprint, flash, render_template
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right, enter
from treecreeper.annotator.editor import adjudication
from treecreeper.annotator.reports import dashboard
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.policy import Policy
from treecreeper.annotator.team import discussion, handouts, people, waiting
from treecreeper.annotator.team.tweet_list import TreeState
from treecreeper.annotator.treebank import counts, projects, tweets
from treecreeper.annotator.workers import bulk_changes
from treecreeper.app.guard import PROJECT, Who, actor, allow, db, signed_in
from treecreeper.app.inputs import InBatch, as_job, changed_fields, done, form, query, uploads
from treecreeper.errors import UserError
from treecreeper.settings import Settings
from treecreeper.ud.conventions.scheme import DEFAULT, parse_scheme, scheme_source, shipped_schemes
from treecreeper.ud.text import decode_lines

blueprint = Blueprint("projects", __name__)
_QUESTIONS_SHOWN, _EVENTS_SHOWN = 20, 100


class NewProject(Settings):
    name: str = ""
    scheme: str = DEFAULT
    language: str = "en"


class Bulk(InBatch):
    kind: adjudication.Undisputed


@blueprint.get("/")
@allow(Who.SIGNED_IN)
def index() -> str:
    user = signed_in()
    rows = [(project, counts.statuses(db, project)) for project in projects.projects_of(db, user)]
    waits = {project.id: waiting.inbox(db, enter(db, user, project.id)).summary() for project, _ in rows}
    return render_template(
        "projects.html", rows=rows, waits=waits, schemes=[parse_scheme(scheme_source(n)) for n in shipped_schemes()]
    )


@blueprint.post("/projects")
@allow(Who.ADMIN)
def create() -> ResponseReturnValue:
    given = form(NewProject)
    if own := uploads("scheme_file"):
        source = "".join(decode_lines(own[0][1], own[0][0]))
    elif given.scheme in shipped_schemes():
        source = scheme_source(given.scheme)
    else:
        raise UserError("Choose a scheme from the list, or upload one.")
    project = projects.create_project(db, given.name, source, given.language, signed_in())
    return done(None, "imports.page", project_id=project.id)


@blueprint.get(PROJECT)
@allow(Right.BROWSE)
def overview() -> str:
    batch = query(InBatch).batch
    states: list[TreeState] = ["returned", "skipped"] if actor.may(Right.OVERSEE) else []
    return render_template(
        "overview.html",
        board=dashboard.overview(db, actor.project, batch),
        batch=batch,
        batches=tweets.batches(db, actor.project),
        questions=discussion.open_questions(db, actor, _QUESTIONS_SHOWN),
        jobs=jobs.active(db, actor.project),
        inbox=waiting.inbox(db, actor),
        stopped={state: waiting.latest(db, actor, state, batch_id=batch) for state in states},
        held=handouts.can_give_back(db, actor),
    )


@blueprint.post(f"{PROJECT}/accept")
@allow(Right.ADJUDICATE)
def accept_in_bulk() -> ResponseReturnValue:
    given = form(Bulk)
    return as_job(bulk_changes.Accepting(which=given.kind, batch=given.batch), ".overview", batch=given.batch)


@blueprint.get(f"{PROJECT}/settings")
@allow(Right.MANAGE)
def settings() -> str:
    return render_template(
        "settings.html",
        policy=actor.project.policy,
        batches=tweets.batches(db, actor.project),
        members=people.members(db, actor.project),
        events=projects.recent_events(db, actor.project, _EVENTS_SHOWN),
    )


@blueprint.post(f"{PROJECT}/settings")
@allow(Right.MANAGE)
def change_settings() -> ResponseReturnValue:
    moves_places = projects.change_policy(db, actor, changed_fields(Policy))
    flash("The settings are saved.")
    return as_job(bulk_changes.FollowingSettings(), ".settings") if moves_places else done(None, ".settings")
