"""Deletes the uploads and checkpoints of trainings that cannot run again. They hold people's sentences."""

import time
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session, defer

from treecreeper.annotator.store import jobs, uploads
from treecreeper.annotator.store.home import home_of
from treecreeper.annotator.store.tables import Job, ModelVersion, Project

# No request takes this long from keeping an upload to storing its job.
_ORPHANED_AFTER_SECONDS = 3600


def _files_of(db: Session, job: Job) -> set[Path]:
    home = home_of(db)
    files = {home.uploads / name for name in uploads.named_in(job.arguments)}
    return files | {home.models / job.arguments["folder"]} if job.arguments.get("folder") else files


def _needed_and_spent(db: Session) -> tuple[set[Path], set[Path]]:
    query = select(Job).where(Job.kind.in_([jobs.TRAIN, jobs.AID])).options(defer(Job.curve)).order_by(Job.id)
    found = db.scalars(query, execution_options={"populate_existing": True}).all()
    last_trainings = {job.project_id: job for job in found if job.kind == jobs.TRAIN}
    repeated = [job for job in last_trainings.values() if db.get_one(Project, job.project_id).policy.retrain_every]
    needed, spent = set[Path](), set[Path]()
    for job in found:
        may_run = job.state in jobs.ACTIVE or jobs.can_resume(job) or job in repeated
        (needed if may_run else spent).update(_files_of(db, job))
    return needed, spent - needed


def needed_uploads(db: Session) -> list[Path]:
    needed, _ = _needed_and_spent(db)
    return sorted(path for path in needed if path.parent == home_of(db).uploads)


def delete_spent(db: Session) -> None:
    home = home_of(db)
    # An empty database may have been opened by mistake, and says nothing about the home's files.
    if not db.scalar(select(Project.id).limit(1)):
        return
    needed, spent = _needed_and_spent(db)
    # A training's folder becomes its version's.
    spent -= {home.models / folder for folder in db.scalars(select(ModelVersion.folder)) if folder}
    for path in set(home.uploads.glob("*")) - needed:
        if _is_orphaned(path):
            spent.add(path)
    for path in spent:
        uploads.delete(path)


def _is_orphaned(path: Path) -> bool:
    try:
        return time.time() - path.stat().st_mtime > _ORPHANED_AFTER_SECONDS
    except FileNotFoundError:
        # Another worker has just deleted it.
        return False
