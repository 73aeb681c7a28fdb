"""Bulk changes that a lead asks for on a page. Each is a job.

Each can be run again after an interruption, and then does the rest.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth import access
from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.conventions import rewrites
from treecreeper.annotator.editor import adjudication
from treecreeper.annotator.imports import importing, linking, taking_back
from treecreeper.annotator.privacy import takedown
from treecreeper.annotator.repositories import syncing
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.tables import Job, Project, User
from treecreeper.annotator.store.transactions import CommittingSession
from treecreeper.annotator.team import handouts, practice, sharing
from treecreeper.annotator.treebank import tweets
from treecreeper.parser.progress import Report
from treecreeper.settings import Settings


class BulkChange(Settings, ABC):
    @abstractmethod
    def run(self, db: CommittingSession, actor: Actor, report: Report) -> str:
        """Gives what to tell the lead."""


class Accepting(BulkChange):
    kind: Literal["accept"] = "accept"
    which: adjudication.Undisputed
    batch: int | None

    def run(self, db: CommittingSession, actor: Actor, report: Report) -> str:
        return f"{adjudication.accept_in_bulk(db, actor, self.which, self.batch, report):,} tweets became gold."


class Assigning(BulkChange):
    kind: Literal["assign"] = "assign"
    batch: int
    user: int
    undo: bool = False

    def run(self, db: CommittingSession, actor: Actor, report: Report) -> str:
        if self.undo:
            return f"Took back {handouts.unassign_batch(db, actor, self.batch, self.user, report):,} tweets."
        return f"Assigned {handouts.assign_batch(db, actor, self.batch, self.user, report):,} tweets."


class Sharing(BulkChange):
    kind: Literal["share"] = "share"
    batch: int
    users: list[int]
    per_tweet: int | None = None
    undo: bool = False

    def run(self, db: CommittingSession, actor: Actor, report: Report) -> str:
        if self.undo:
            return f"Took back {sharing.take_back(db, actor, self.batch, self.users, report):,} tweets."
        return sharing.share_batch(db, actor, self.batch, self.users, self.per_tweet, report).outcome()


class Practising(BulkChange):
    kind: Literal["practice"] = "practice"
    batch: int
    undo: bool = False

    def run(self, db: CommittingSession, actor: Actor, report: Report) -> str:
        return practice.change_batch(db, actor, self.batch, report, undo=self.undo)


class FollowingSettings(BulkChange):
    kind: Literal["settings"] = "settings"

    def run(self, db: CommittingSession, actor: Actor, report: Report) -> str:
        tweets.refresh_all(db, actor.project, report)
        return "Every tweet follows the new settings."


class TakingBack(BulkChange):
    kind: Literal["take back"] = "take back"
    batch: int
    # The numbers of tweets and trees that the lead was told would go.
    shown: list[int] | None = None

    def run(self, db: CommittingSession, actor: Actor, report: Report) -> str:
        taking_back.take_back(db, actor, self.batch, self.shown)
        return "The import is taken back."


class Rewriting(BulkChange):
    kind: Literal["rewrite"] = "rewrite"
    rewrite: int
    undo: bool

    def run(self, db: CommittingSession, actor: Actor, report: Report) -> str:
        rewrite = rewrites.get_rewrite(db, actor.project, self.rewrite)
        (rewrites.undo if self.undo else rewrites.apply)(db, actor, rewrite, report)
        return rewrites.outcome(db, rewrite)


class Linking(BulkChange):
    kind: Literal["convert"] = "convert"
    name: str
    scheme_source: str

    def run(self, db: CommittingSession, actor: Actor, report: Report) -> str:
        linked, outcome = linking.convert_into(db, actor, self.name, self.scheme_source)
        return f"Converted into {linked.name}: {outcome.summary()}."


class TakingDown(BulkChange):
    kind: Literal["take down"] = "take down"
    names: list[str]
    keep: list[str]
    shown: list[str]

    def run(self, db: CommittingSession, actor: Actor, report: Report) -> str:
        return " ".join(takedown.take_down(db, actor, self.names, self.keep, self.shown).lines())


class Pulling(BulkChange):
    kind: Literal["pull"] = "pull"

    def run(self, db: CommittingSession, actor: Actor, report: Report) -> str:
        pulled = syncing.pull(db, actor, report)
        importing.preannotate_new(db, actor.project, pulled)
        return f"Pulled: {pulled.summary()}."


class PreparingPush(BulkChange):
    kind: Literal["prepare push"] = "prepare push"

    def run(self, db: CommittingSession, actor: Actor, report: Report) -> str:
        return syncing.prepare(db, actor, report).summary()


class Pushing(BulkChange):
    kind: Literal["push"] = "push"
    preview: str
    subject: str | None

    def run(self, db: CommittingSession, actor: Actor, report: Report) -> str:
        return syncing.push(db, actor, self.preview, self.subject, report)


class _Order(Settings):
    author: int
    change: (
        Accepting
        | Assigning
        | Sharing
        | Practising
        | FollowingSettings
        | TakingBack
        | Rewriting
        | Linking
        | TakingDown
        | Pulling
        | PreparingPush
        | Pushing
    ) = Field(alias="chore", discriminator="kind")


def submit(db: Session, actor: Actor, change: BulkChange) -> Job:
    order = {"author": actor.person.id, "chore": change.model_dump()}
    return jobs.submit(db, actor.project, jobs.BULK_CHANGE, order)


def pulls_and_pushes(db: Session, project: Project, limit: int) -> Sequence[Job]:
    """The latest that have ended, newest first."""
    query = select(Job).filter_by(project_id=project.id, kind=jobs.BULK_CHANGE).where(Job.state.not_in(jobs.ACTIVE))
    query = query.where(Job.arguments["chore", "kind"].as_string().in_(("pull", "push")))
    return db.scalars(query.order_by(Job.id.desc()).limit(limit)).all()


def run_job(db: CommittingSession, job: Job, report: Report) -> str:
    order = _Order.model_validate(job.arguments)
    return order.change.run(db, access.enter(db, db.get_one(User, order.author), job.project_id), report)
