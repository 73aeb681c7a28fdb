"""The huey queue that wakes workers: in SQLite by default, or in Redis or PostgreSQL."""

import logging
import threading
from contextlib import ExitStack

from huey import Huey, PostgresHuey, RedisHuey, SqliteHuey

from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.home import Home
from treecreeper.annotator.workers import job_runner, sharding
from treecreeper.errors import UserError

logger = logging.getLogger(__name__)


def _open(home: Home) -> Huey:
    if not (url := home.queue_url):
        return SqliteHuey("treecreeper", results=False, filename=str(home.folder / "queue.db"))
    try:
        if url.startswith(("redis://", "rediss://")):
            # Without a time limit, a server that has stopped answering would hold up every request that starts a job.
            return RedisHuey("treecreeper", results=False, url=f"{url}{'&' if '?' in url else '?'}socket_timeout=3")
        if url.startswith("postgresql://"):
            return PostgresHuey("treecreeper", results=False, dsn=url)
    # Each driver has its own errors, and neither need be installed.
    except Exception as error:
        raise UserError(f"TREECREEPER_QUEUE_URL cannot be used: {error}") from None
    raise UserError("TREECREEPER_QUEUE_URL must start with redis://, rediss:// or postgresql://.")


class JobQueue:
    def __init__(self, home: Home) -> None:
        self.home, self.huey = home, _open(home)
        self._choosing = threading.Lock()
        # Two trainings would share torch's seed and the memory, and three would leave no thread for other jobs.
        self._training = threading.Lock()

        def work() -> None:
            while self.run_next():
                pass

        self._task = self.huey.task()(work)

    def run_next(self) -> bool:
        """Gives whether there was a job that this process could take."""
        with ExitStack() as held:
            with self._choosing, self.home.session() as db:
                busy = {jobs.SHARD: not sharding.has_room(), jobs.TRAIN: self._training.locked()}
                if not (job := jobs.most_urgent(db, [kind for kind, is_busy in busy.items() if is_busy])):
                    return False
                if job.kind == jobs.TRAIN:
                    held.enter_context(self._training)
                job_id = job.id
            job_runner.run(self.home, job_id, self.enqueue)
        return True

    def is_reachable(self) -> bool:
        try:
            self.huey.pending_count()
        except Exception as error:
            logger.warning("The job queue cannot be reached: %s", error)
            return False
        return True

    def enqueue(self, job_id: int) -> None:
        """The job is safe in the database, and a worker's housekeeping finds it if the queue is down."""
        try:
            self._task()
        except Exception:
            logger.exception("No worker could be woken for job %s", job_id)
