"""Shares a large pre-annotation among workers.

The job itself goes through all tweets from the front, and idle workers take shards from the back. What one has done
the other finds done, so a shard that fails, or that nobody takes, needs no care.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from treecreeper.annotator import jobs, preannotation
from treecreeper.annotator.tables import Job, Project
from treecreeper.parser.progress import Progress, Report

SHARD_SIZE = 4000
_BEYOND_ALL = 2.0**53
# The jobs that this process is pre-annotating for. Its other thread would gain nothing by taking a shard.
_at_work: list[int] = []


def has_room() -> bool:
    return not _at_work


@contextmanager
def _working_on(job: Job) -> Iterator[None]:
    _at_work.append(job.id)
    try:
        yield
    finally:
        _at_work.remove(job.id)


def run_shard(db: Session, project: Project, job: Job, report: Report) -> int:
    with _working_on(job):
        return preannotation.preannotate(db, project, report, job.arguments["within"])


def run_whole(db: Session, project: Project, job: Job, report: Report, enqueue: Callable[[int], object]) -> int:
    ours = Job.project_id == project.id, Job.kind == jobs.SHARD, Job.arguments["of"].as_integer() == job.id

    def by_others() -> int:
        return db.scalar(select(func.sum(Job.done)).where(*ours)) or 0

    def report_all(progress: Progress) -> None:
        report(replace(progress, done=min(progress.total, progress.done + by_others())))

    db.execute(delete(Job).where(*ours))
    db.commit()
    starts = preannotation.shard_starts(db, project, SHARD_SIZE)
    for within in reversed(list(pairwise([*starts[1:], _BEYOND_ALL]))):
        jobs.submit(db, project, jobs.SHARD, {"of": job.id, "within": list(within)})
    db.commit()
    try:
        with _working_on(job):
            jobs.wake_workers(db, enqueue)
            return preannotation.preannotate(db, project, report_all) + by_others()
    finally:
        db.rollback()
        db.execute(delete(Job).where(*ours))
        db.commit()
