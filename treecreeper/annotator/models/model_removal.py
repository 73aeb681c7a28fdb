"""Removing a model version: what that will touch, and doing it."""

from dataclasses import dataclass
from functools import partial

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.models import model_store
from treecreeper.annotator.store import jobs, uploads
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import MODEL, Annotation, Job, ModelVersion, Project
from treecreeper.annotator.store.transactions import after_commit
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import ConflictError, UserError


@dataclass(frozen=True)
class Effects:
    number: int
    size: int
    trees: int
    in_use: bool
    # The version that is in use afterwards.
    successor: int | None
    # Trainings that start from it or learn from it.
    cancelled: list[int]

    @property
    def key(self) -> str:
        """Differs when removing would do something else. The count of trees only informs."""
        return f"{self.in_use} {self.successor} {self.cancelled}"

    def lines(self) -> list[str]:
        lines = [f"The files of version {self.number} ({self.size / 2**20:,.1f} MB) are deleted. Backups keep theirs."]
        if self.in_use and self.successor:
            lines.append(f"Version {self.successor} is put in use again, and untouched tweets get its trees.")
        elif self.in_use:
            lines.append("No model is in use until you promote another, so new tweets start unannotated.")
        if self.cancelled:
            lines.append("The training that needs it is cancelled.")
        if self.trees:
            lines.append(f"{self.trees:,} tweets have its tree, which stays until another version replaces it.")
        return [*lines, "No person's tree changes."]


def _earlier_sound_version(db: Session, project: Project, version: ModelVersion) -> int | None:
    """Follows the versions that were in use before it, which can lead in a circle."""
    unvisited = {each.number: each for each in model_store.versions(db, project) if each is not version}
    while earlier := unvisited.pop(version.replaced_number or 0, None):
        if not model_store.damage(db, earlier):
            return earlier.number
        version = earlier
    return None


def preview(db: Session, project: Project, number: int) -> Effects:
    version = model_store.get_version(db, project, number)
    if not version.folder:
        raise UserError("The bundled model is part of Treecreeper, and cannot be removed.")
    files = [path for path in model_store.folder_of(db, version).rglob("*") if path.is_file()]
    trees = select(func.count(Annotation.id)).filter_by(project_id=project.id, layer=MODEL, model_number=number)
    trainings = [job for job in jobs.active(db, project) if job.kind == jobs.TRAIN]
    in_use = project.model_number == number
    return Effects(
        number,
        size=sum(path.stat().st_size for path in files),
        trees=db.execute(trees).scalar_one(),
        in_use=in_use,
        successor=_earlier_sound_version(db, project, version) if in_use else None,
        cancelled=[job.id for job in trainings if number in (job.arguments["base"], job.arguments["teacher"])],
    )


def remove(db: Session, actor: Actor, number: int, shown: str) -> None:
    """`shown` is the key of the effects that the lead agreed to."""
    project = lock(db, actor.project)
    effects = preview(db, project, number)
    if effects.key != shown:
        raise ConflictError(f"Removing version {number} would now do more, or less, than was shown. Look again.")
    version = model_store.get_version(db, project, number)
    after_commit(db, partial(uploads.delete, model_store.folder_of(db, version)))
    version.folder, version.removed = None, True
    # Rolling back passes over it.
    later = update(ModelVersion).filter_by(project_id=project.id, replaced_number=number)
    db.execute(later.values(replaced_number=func.nullif(version.replaced_number, ModelVersion.number)))
    for job_id in effects.cancelled:
        jobs.cancel(db, db.get_one(Job, job_id))
    if effects.in_use:
        project.model_number = effects.successor
    if effects.successor:
        jobs.submit(db, project, jobs.PREANNOTATE)
    log(db, actor, f"Removed model version {number}")
