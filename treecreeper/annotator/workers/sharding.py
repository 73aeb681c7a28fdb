"""Shares a large job among workers: the tweets of a pre-annotation, or the members of an ensemble.

The job itself does everything from the front, and idle workers take shards from the back. What one has done the other
finds done, so a shard that fails, or that nobody takes, needs no care.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import pairwise

from sqlalchemy import ColumnElement, and_, delete, func, select

from treecreeper.annotator.models import preannotation, retraining
from treecreeper.annotator.repositories import other_treebanks
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.tables import Job, Project
from treecreeper.annotator.store.transactions import CommittingSession, commit, roll_back
from treecreeper.parser.progress import Progress, Report

Enqueue = Callable[[int], object]
SHARD_SIZE = 4000
_BEYOND_ALL = 2.0**53
# The jobs whose shards this process is working through. Its other thread would gain nothing by taking a shard.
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


def run_shard(db: CommittingSession, project: Project, job: Job, report: Report) -> None:
    with _working_on(job):
        if "within" in job.arguments:
            preannotation.preannotate(db, project, report, job.arguments["within"])
        else:
            request = retraining.Request.of(db, db.get_one(Job, job.arguments["of"]))
            retraining.run_member(db, project, request, job.arguments["member"], report)


def _shards_of(job: Job) -> ColumnElement[bool]:
    return and_(Job.project_id == job.project_id, Job.kind == jobs.SHARD, Job.arguments["of"].as_integer() == job.id)


@contextmanager
def _offering(
    db: CommittingSession, project: Project, job: Job, shards: list[dict[str, object]], enqueue: Enqueue
) -> Iterator[None]:
    db.execute(delete(Job).where(_shards_of(job)))
    for shard in reversed(shards):
        jobs.submit(db, project, jobs.SHARD, {"of": job.id, **shard})
    commit(db)
    try:
        with _working_on(job) if shards else nullcontext():
            jobs.wake_workers(db, enqueue)
            yield
    finally:
        roll_back(db)
        db.execute(delete(Job).where(_shards_of(job)))
        commit(db)


def preannotate(db: CommittingSession, project: Project, job: Job, report: Report, enqueue: Enqueue) -> int:
    def by_others() -> int:
        return db.scalar(select(func.sum(Job.done)).where(_shards_of(job))) or 0

    def report_all(progress: Progress) -> None:
        report(replace(progress, done=min(progress.total, progress.done + by_others())))

    ranges = pairwise([*preannotation.shard_starts(db, project, SHARD_SIZE)[1:], _BEYOND_ALL])
    with _offering(db, project, job, [{"within": list(within)} for within in ranges], enqueue):
        return preannotation.preannotate(db, project, report_all) + by_others()


def train(db: CommittingSession, project: Project, job: Job, report: Report, enqueue: Enqueue) -> str:
    other_treebanks.fetch_for(db, job, report)
    request = retraining.Request.of(db, job)
    members: list[dict[str, object]] = [{"member": number} for number in range(2, request.members + 1)]
    return retraining.run(db, project, request, report, partial(_offering, db, project, job, members, enqueue))
