"""The huey queue that wakes workers: in SQLite by default, or in Redis or PostgreSQL."""

import logging

from huey import Huey, PostgresHuey, RedisHuey, SqliteHuey
from huey.exceptions import ConfigurationError

from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.home import Home
from treecreeper.annotator.workers import job_runner, sharding
from treecreeper.errors import UserError

logger = logging.getLogger(__name__)


def _open(home: Home) -> Huey:
    url = home.queue_url
    try:
        if not url:
            return SqliteHuey("treecreeper", results=False, filename=str(home.folder / "queue.db"))
        if url.startswith(("redis://", "rediss://")):
            return RedisHuey("treecreeper", results=False, url=url)
        if url.startswith("postgresql://"):
            return PostgresHuey("treecreeper", results=False, dsn=url)
    except ConfigurationError as error:
        raise UserError(f"TREECREEPER_QUEUE_URL cannot be used: {error}") from None
    raise UserError("TREECREEPER_QUEUE_URL must start with redis://, rediss:// or postgresql://.")


class JobQueue:
    def __init__(self, home: Home) -> None:
        self.home, self.huey = home, _open(home)

        def work() -> None:
            while job_id := self._next_job():
                job_runner.run(home, job_id, self.enqueue)

        self._task = self.huey.task()(work)

    def _next_job(self) -> int | None:
        with self.home.session() as db:
            return jobs.most_urgent(db, shards=sharding.has_room())

    def enqueue(self, job_id: int) -> None:
        """The job is safe in the database, and a worker's housekeeping finds it if the queue is down."""
        try:
            self._task()
        except Exception:
            logger.exception("No worker could be woken for job %s", job_id)
