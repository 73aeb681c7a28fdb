"""The worker process: huey's consumer, and a round of housekeeping every few seconds."""

import logging
import threading
import time

from sqlalchemy import select

from treecreeper.annotator.models import job_files, retraining, unfinished_runs
from treecreeper.annotator.privacy import erasure
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.home import Home
from treecreeper.annotator.store.tables import Project
from treecreeper.annotator.store.transactions import commit
from treecreeper.annotator.team import assignment
from treecreeper.annotator.treebank import settled
from treecreeper.annotator.workers.job_queue import JobQueue

_ROUND_SECONDS = 10
# A long training holds up neither pre-annotation nor a bulk change.
_THREADS = 3
_GOLD_TREES_A_ROUND = 2000
logger = logging.getLogger(__name__)


def keep_house(queue: JobQueue) -> None:
    with queue.home.session() as db:
        for project in db.scalars(select(Project)).all():
            assignment.take_back_idle(db, project)
            retraining.start_if_due(db, project)
            commit(db)
            unfinished_runs.discard_stale(db, project)
        waiting = jobs.recover(db)
        commit(db)
        job_files.delete_spent(db)
        settled.catch_up(db, _GOLD_TREES_A_ROUND)
    erasure.finish(queue.home)
    if not queue.huey.pending_count():
        for job_id in waiting:
            queue.enqueue(job_id)


def _keep_house_forever(queue: JobQueue) -> None:
    while True:
        try:
            keep_house(queue)
        except Exception:
            logger.exception("Housekeeping failed, and will be tried again")
        time.sleep(_ROUND_SECONDS)


def work(home: Home) -> None:
    queue = JobQueue(home)
    threading.Thread(target=_keep_house_forever, args=[queue], daemon=True).start()
    # Jobs resume, so a signal need not wait for one to end.
    queue.huey.create_consumer(workers=_THREADS, periodic=False, max_delay=0.5, shutdown_timeout=1).run()
