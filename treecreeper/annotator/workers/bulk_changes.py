"""Bulk changes that a lead asks for on a page. A small one is done at once, and a large one by a worker.

Each can be run again after an interruption, and then does the rest.
"""

from abc import ABC, abstractmethod
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy.orm import Session

from treecreeper.annotator.auth import access
from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.conventions import rewrites
from treecreeper.annotator.editor import adjudication
from treecreeper.annotator.imports import importing, linking, removal
from treecreeper.annotator.store import jobs, tallies
from treecreeper.annotator.store.tables import Job, Project, Status, User
from treecreeper.annotator.team import assignment
from treecreeper.annotator.treebank import tweets
from treecreeper.parser.progress import Report, ignore
from treecreeper.settings import Settings

# What fits into a request: trees that are read and written, and tweets whose rows alone change.
_FEW_TREES, _FEW_TWEETS = 20, 2000


class Chore(Settings, ABC):
    @abstractmethod
    def is_small(self, db: Session, project: Project) -> bool: ...

    @abstractmethod
    def run(self, db: Session, actor: Actor, report: Report) -> str:
        """Gives what to tell the lead."""


class Accepting(Chore):
    kind: Literal["accept"] = "accept"
    which: adjudication.Undisputed
    batch: int | None

    def is_small(self, db: Session, project: Project) -> bool:
        counts = tallies.statuses(db, project, self.batch)
        return counts[Status.READY] + counts[Status.STARTED] <= _FEW_TREES and _is_small(db, project)

    def run(self, db: Session, actor: Actor, report: Report) -> str:
        return f"{adjudication.accept_in_bulk(db, actor, self.which, self.batch, report):,} tweets became gold."


class Assigning(Chore):
    kind: Literal["assign"] = "assign"
    batch: int
    user: int

    def is_small(self, db: Session, project: Project) -> bool:
        return tweets.get_batch(db, project, self.batch).size <= _FEW_TWEETS

    def run(self, db: Session, actor: Actor, report: Report) -> str:
        return f"Assigned {assignment.assign_batch(db, actor, self.batch, self.user, report):,} tweets."


class FollowingSettings(Chore):
    kind: Literal["settings"] = "settings"

    def is_small(self, db: Session, project: Project) -> bool:
        return _is_small(db, project)

    def run(self, db: Session, actor: Actor, report: Report) -> str:
        tweets.refresh_all(db, actor.project, report)
        return "Every tweet follows the new settings."


class TakingBack(Chore):
    kind: Literal["take back"] = "take back"
    batch: int

    def is_small(self, db: Session, project: Project) -> bool:
        brought = importing.report_of(tweets.get_batch(db, project, self.batch))
        return brought.new + brought.added_trees <= _FEW_TWEETS

    def run(self, db: Session, actor: Actor, report: Report) -> str:
        removal.take_back(db, actor, self.batch)
        return "The import is taken back."


class Rewriting(Chore):
    kind: Literal["rewrite"] = "rewrite"
    rewrite: int
    undo: bool

    def is_small(self, db: Session, project: Project) -> bool:
        return rewrites.fates(db, rewrites.get_rewrite(db, project, self.rewrite)).total() <= _FEW_TREES

    def run(self, db: Session, actor: Actor, report: Report) -> str:
        rewrite = rewrites.get_rewrite(db, actor.project, self.rewrite)
        (rewrites.undo if self.undo else rewrites.apply)(db, actor, rewrite, report)
        return f"The rewrite is {rewrite.state}."


class Linking(Chore):
    kind: Literal["convert"] = "convert"
    name: str
    scheme_source: str

    def is_small(self, db: Session, project: Project) -> bool:
        counts = tallies.statuses(db, project)
        return counts[Status.GOLD] + counts[Status.REOPENED] <= _FEW_TREES and _is_small(db, project)

    def run(self, db: Session, actor: Actor, report: Report) -> str:
        linked, outcome = linking.convert_into(db, actor, self.name, self.scheme_source)
        return f"Converted into {linked.name}: {outcome.summary()}."


class _Order(Settings):
    author: int
    chore: Annotated[
        Accepting | Assigning | FollowingSettings | TakingBack | Rewriting | Linking, Field(discriminator="kind")
    ]


def _is_small(db: Session, project: Project) -> bool:
    return sum(tallies.statuses(db, project).values()) <= _FEW_TWEETS


def start(db: Session, actor: Actor, chore: Chore) -> str | Job:
    """What to tell the lead, or the job that will."""
    if chore.is_small(db, actor.project):
        return chore.run(db, actor, ignore)
    return jobs.submit(db, actor.project, jobs.CHORE, {"author": actor.person.id, "chore": chore.model_dump()})


def run_job(db: Session, job: Job, report: Report) -> str:
    order = _Order.model_validate(job.arguments)
    return order.chore.run(db, access.enter(db, db.get_one(User, order.author), job.project_id), report)
