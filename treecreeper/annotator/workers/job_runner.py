"""Runs one job, and keeps its row up to date."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sqlalchemy import update
from sqlalchemy.exc import OperationalError

from treecreeper.annotator.conventions import auditing
from treecreeper.annotator.models import aid_changes, job_files, model_versions, retraining
from treecreeper.annotator.repositories import publishing
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.failures import explain_failure, without_server_paths
from treecreeper.annotator.store.home import Home
from treecreeper.annotator.store.jobs import JobState
from treecreeper.annotator.store.tables import Job, Project, now
from treecreeper.annotator.store.transactions import CommittingSession, commit, roll_back
from treecreeper.annotator.workers import bulk_changes, sharding
from treecreeper.errors import UserError
from treecreeper.parser.progress import Progress, Report

_REPORT_SECONDS = 0.5
logger = logging.getLogger(__name__)


class _StoppedError(Exception):
    """The job was cancelled, or given to another worker."""


def _work(db: CommittingSession, job: Job, report: Report, enqueue: Callable[[int], object]) -> str:
    """Gives what to tell the lead."""
    project = db.get_one(Project, job.project_id)
    match job.kind:
        case jobs.TRAIN:
            return sharding.train(db, project, job, report, enqueue)
        case jobs.AID:
            return aid_changes.run_job(db, project, job, report)
        case jobs.BULK_CHANGE:
            return bulk_changes.run_job(db, job, report)
        case jobs.AUDIT:
            return auditing.run_job(db, project, report)
        case jobs.RELEASE:
            return publishing.build(db, project, job.arguments["release"], report)
        case jobs.SCORE:
            dev = retraining.yardstick(db, project, None)
            return f"Scored on {model_versions.score_all(db, project, dev, report)}."
        case jobs.SHARD:
            sharding.run_shard(db, project, job, report)
            return "The shard is done."
        case _:
            return f"Pre-annotated {sharding.preannotate(db, project, job, report, enqueue):,} tweets."


class _Tracker:
    """Writes to the job's row on a connection of its own, as the work may be in the middle of a transaction."""

    def __init__(self, home: Home, job: Job) -> None:
        self.home, self.job = home, job
        self.curve = list(job.curve)
        self.reported_at = 0.0
        self.finished = threading.Event()

    def write(self, **values: Any) -> bool:
        """Gives whether the job is still this worker's."""
        ours = update(Job).filter_by(id=self.job.id, state=JobState.RUNNING, attempts=self.job.attempts)
        with self.home.engine.begin() as connection:
            return bool(connection.execute(ours.values(heartbeat_at=now(), **values)).rowcount)

    def beat(self) -> None:
        while not self.finished.wait(jobs.HEARTBEAT_SECONDS):
            with suppress(OperationalError):
                self.write()

    def report(self, progress: Progress) -> None:
        if progress.measures:
            self.curve.append({"stage": progress.stage, "step": progress.done, **progress.measures})
        is_due = time.monotonic() - self.reported_at > _REPORT_SECONDS
        if is_due or progress.measures or progress.done == progress.total:
            self.reported_at = time.monotonic()
            if not self.write(stage=progress.stage, done=progress.done, total=progress.total, curve=self.curve):
                raise _StoppedError


def run(home: Home, job_id: int, enqueue: Callable[[int], object]) -> None:
    with home.session() as db:
        job = jobs.claim(db, job_id)
        commit(db)
        if not job:
            return
        db.expunge(job)
        tracker = _Tracker(home, job)
        threading.Thread(target=tracker.beat, daemon=True).start()
        try:
            state, message = JobState.DONE, _work(db, job, tracker.report, enqueue)
            commit(db)
        except _StoppedError:
            return
        except UserError as error:
            state, message = JobState.FAILED, without_server_paths(str(error), home.folder)
        except Exception as error:
            logger.exception("Job %s failed", job_id)
            state = JobState.FAILED
            # The error's own words can hold a path or a tweet.
            message = explain_failure(error) or f"It stopped with a {type(error).__name__}. The worker's log has more."
        finally:
            roll_back(db)
            tracker.finished.set()
        logger.info("Job %s (%s) is %s: %s", job_id, job.kind, state, message)
        tracker.write(state=state, message=message)
        jobs.wake_workers(db, enqueue)
        job_files.delete_spent(db)
