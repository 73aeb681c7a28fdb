"""Long work for the workers. A job's state is in the database, so a worker that dies loses nothing."""

from collections.abc import Callable, Collection, Sequence
from datetime import timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import Job, Project, now
from treecreeper.errors import ConflictError, NotFoundError, UserError

PREANNOTATE, TRAIN, SCORE, AUDIT, RELEASE = "pre-annotate", "train", "score", "audit", "release"
# Trains an aid if it is given files, and then brings the tweets up to date with the aids.
AID = "aid"
BULK_CHANGE = "bulk change"
# A part of a large job, for a worker that has nothing else to do. Users see only the whole.
SHARD = "shard"
HEARTBEAT_SECONDS = 5
_SILENCE = timedelta(seconds=6 * HEARTBEAT_SECONDS)
_MOST_ATTEMPTS = 5
# After that, a stopped job's uploads and checkpoints are deleted.
_RESUMABLE_FOR = timedelta(days=7)
WAKE = "jobs to wake a worker for"


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (JobState.QUEUED, JobState.RUNNING)


def _refuse_second_training(db: Session, project: Project) -> None:
    lock(db, project)
    if any(job.kind == TRAIN for job in active(db, project)):
        raise ConflictError("A model is being trained already. Wait for it, or cancel it.")


def submit(db: Session, project: Project, kind: str, arguments: dict[str, Any] | None = None) -> Job:
    """A job that is the same as one still waiting is that job. After the commit, `wake_workers` must be called."""
    if kind == TRAIN:
        _refuse_second_training(db, project)
    waiting = db.scalars(select(Job).filter_by(project_id=project.id, kind=kind, state=JobState.QUEUED))
    job = next((job for job in waiting if job.arguments == (arguments or {})), None)
    if not job:
        job = Job(project_id=project.id, kind=kind, arguments=arguments or {}, state=JobState.QUEUED)
        db.add(job)
        db.flush()
    db.info.setdefault(WAKE, []).append(job.id)
    return job


def wake_workers(db: Session, enqueue: Callable[[int], object]) -> None:
    for job_id in db.info.pop(WAKE, []):
        enqueue(job_id)


def recent(db: Session, project: Project, limit: int, kind: str | None = None) -> Sequence[Job]:
    query = select(Job).where(Job.project_id == project.id, Job.kind == kind if kind else Job.kind != SHARD)
    return db.scalars(query.order_by(Job.id.desc()).limit(limit)).all()


def on_models_page(db: Session, project: Project, limit: int) -> list[Job]:
    """The latest work on models, and of the latest other jobs those that can be cancelled or resumed."""
    query = select(Job).filter_by(project_id=project.id).order_by(Job.id.desc())
    is_other = Job.kind.in_((BULK_CHANGE, RELEASE))
    on_models = db.scalars(query.where(~is_other, Job.kind != SHARD).limit(limit)).all()
    others = db.scalars(query.where(is_other).limit(limit))
    unfinished = [job for job in others if job.state in ACTIVE or can_resume(job)]
    return sorted([*on_models, *unfinished], key=lambda job: -job.id)


def active(db: Session, project: Project) -> Sequence[Job]:
    query = select(Job).where(Job.project_id == project.id, Job.state.in_(ACTIVE), Job.kind != SHARD)
    return db.scalars(query.order_by(Job.id)).all()


def most_urgent(db: Session, without: Collection[str]) -> Job | None:
    """The oldest waiting job that is of none of these kinds. Shards come last."""
    query = select(Job).where(Job.state == JobState.QUEUED, Job.kind.not_in(without))
    return db.scalar(query.order_by(Job.kind == SHARD, Job.id).limit(1))


def get_job(db: Session, project: Project, job_id: int) -> Job:
    if not (job := db.scalar(select(Job).filter_by(id=job_id, project_id=project.id))):
        raise NotFoundError("There is no such job in this project.")
    return job


def cancel(db: Session, job: Job) -> None:
    if lock(db, job).state in ACTIVE:
        job.state, job.heartbeat_at = JobState.CANCELLED, now()


def can_resume(job: Job) -> bool:
    return job.state in (JobState.FAILED, JobState.CANCELLED) and now() - job.heartbeat_at < _RESUMABLE_FOR


def resume(db: Session, job: Job) -> None:
    project = lock(db, db.get_one(Project, job.project_id))
    if lock(db, job).state in ACTIVE:
        return
    if not can_resume(job):
        raise UserError(
            f"Only a job that failed or was cancelled in the last {_RESUMABLE_FOR.days} days can be resumed."
        )
    if job.kind == TRAIN:
        _refuse_second_training(db, project)
    job.state, job.message = JobState.QUEUED, ""
    db.info.setdefault(WAKE, []).append(job.id)


def claim(db: Session, job_id: int) -> Job | None:
    """Of several workers that are woken for one job, one gets it."""
    statement = update(Job).filter_by(id=job_id, state=JobState.QUEUED)
    return db.scalar(
        statement.values(state=JobState.RUNNING, heartbeat_at=now(), attempts=Job.attempts + 1).returning(Job)
    )


def recover(db: Session) -> Sequence[int]:
    """Queue again the jobs whose worker has gone silent, and give the ids of all that wait."""
    for job in db.scalars(select(Job).where(Job.state == JobState.RUNNING, Job.heartbeat_at < now() - _SILENCE)):
        job.state = JobState.QUEUED
        if job.attempts % _MOST_ATTEMPTS == 0:
            job.state = JobState.FAILED
            job.message = f"The worker died {_MOST_ATTEMPTS} times during this job. It may have run out of memory."
    return db.scalars(select(Job.id).filter_by(state=JobState.QUEUED).order_by(Job.id)).all()
