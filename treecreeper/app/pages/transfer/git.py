"""The project's git repository: tying, pulling and pushing."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.repositories import proposals, remotes, sentence_ids, syncing, visits
from treecreeper.annotator.store.fields import Key
from treecreeper.annotator.workers import bulk_changes
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import as_job, done, form
from treecreeper.settings import Settings

blueprint = Blueprint("git", __name__, url_prefix=f"{PROJECT}/git")
_OUTCOMES_SHOWN = 5


class Tying(Settings):
    address: str
    branch: str = remotes.DEFAULT_BRANCH
    token: str | None = None


class Ids(Settings):
    pattern: str = ""


class Confirmation(Settings):
    preview: Key
    subject: str | None = None


@blueprint.get("")
@allow(Right.MANAGE)
def page() -> str:
    remote = remotes.find(db, actor.project)
    proposal = proposals.waiting(remote) if remote else None
    return render_template(
        "git.html",
        remote=remote,
        default_branch=remotes.DEFAULT_BRANCH,
        proposal=proposal,
        shown=list(proposals.shown(db, proposal)) if proposal else [],
        pulled=visits.last_pull(db, remote) if remote else None,
        outcomes=bulk_changes.pulls_and_pushes(db, actor.project, _OUTCOMES_SHOWN),
    )


@blueprint.post("/tie")
@allow(Right.MANAGE)
def tie() -> ResponseReturnValue:
    given = form(Tying)
    remotes.tie(db, actor, given.address, given.branch, given.token)
    return done("The project is tied to the repository.", ".page")


@blueprint.post("/untie")
@allow(Right.MANAGE)
def untie() -> ResponseReturnValue:
    remotes.untie(db, actor)
    return done("The project is no longer tied to a repository.", ".page")


@blueprint.post("/ids")
@allow(Right.MANAGE)
def set_ids() -> ResponseReturnValue:
    sentence_ids.set_pattern(db, actor, form(Ids).pattern)
    return done("The pattern is set.", ".page")


@blueprint.post("/pull")
@allow(Right.MANAGE)
def pull() -> ResponseReturnValue:
    remotes.get(db, actor.project)
    return as_job(bulk_changes.Pulling(), ".page")


@blueprint.post("/prepare")
@allow(Right.MANAGE)
def prepare() -> ResponseReturnValue:
    remotes.get(db, actor.project)
    return as_job(bulk_changes.PreparingPush(), ".page")


@blueprint.post("/push")
@allow(Right.MANAGE)
def push() -> ResponseReturnValue:
    given = form(Confirmation)
    return as_job(bulk_changes.Pushing(preview=given.preview, subject=syncing.clean_subject(given.subject)), ".page")
