"""A release in place of a project that is tied to its repository. The trees are there already, so the notes follow."""

import filecmp
import shutil

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.imports import importing
from treecreeper.annotator.releases import releases, repository
from treecreeper.annotator.releases.releases import Stage
from treecreeper.annotator.repositories import changes, releasing, remotes
from treecreeper.annotator.repositories.visits import ATTEMPTS, NOTES, SHORT_ID, Visit, visiting
from treecreeper.annotator.store.tables import Project, Release, User
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.errors import ConflictError, UserError
from treecreeper.parser.progress import Report


def _changed_notes(visit: Visit) -> list[str]:
    written = (name for name in NOTES if (visit.patched / name).is_file())
    same, _, _ = filecmp.cmpfiles(visit.fetched, visit.patched, NOTES, shallow=False)
    return [name for name in written if name not in same]


def _push_notes(visit: Visit, release: Release) -> str:
    names, title = _changed_notes(visit), f"Release {release.version}"
    built_on = [visit.clone.entries.get(name) for name in names]
    for _ in range(ATTEMPTS):
        if made := visit.push_files(names, f"{title}\n", title):
            commit(visit.db)
            return made
        visit.catch_up()
        if [visit.clone.entries.get(name) for name in names] != built_on:
            break
    raise ConflictError("The repository has changed meanwhile.")


def build(db: CommittingSession, project: Project, release_id: int, report: Report) -> str:
    """The job of any release."""
    with releases.blocking_if_refused(db, release_id):
        return _build(db, project, release_id, report)


def _build(db: CommittingSession, project: Project, release_id: int, report: Report) -> str:
    release = releases.get_release(db, project, id=release_id)
    if not (release.options.get("in_place") and release.state == Stage.BUILDING and remotes.find(db, project)):
        return releasing.build(db, project, release_id, report)
    actor = Actor(project, db.get(User, release.author_id) if release.author_id else None)
    with visiting(db, actor, report) as visit:
        visit.catch_up()
        repository.require_origin(db, project, repository.in_folder(visit.fetched))
        with importing.one_at_a_time(db, project):
            if unpushed := visit.plan().changes:
                raise UserError(f"Push the trees first, under Git: {changes.summary(unpushed)}.")
        # A version is made only once, so a token that may not write must be found out before.
        if visit.clone.head:
            visit.clone.push(visit.clone.head)
        shutil.copytree(visit.fetched, visit.patched)
        outcome = releasing.release_into(db, actor, release_id, visit.patched, report)
        if release.state != Stage.DONE:
            return outcome
        try:
            return f"{outcome} Pushed {_push_notes(visit, release)[:SHORT_ID]}."
        except UserError as error:
            advice = "Download it, and commit its README by hand."
            raise UserError(f"The release is made, but it was not pushed. {error} {advice}") from None
