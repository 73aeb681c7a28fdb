"""A whole batch as practice: every annotator gets its tweets first, and sees gold after submitting."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, exists, func, select, update
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.store.home import UNSYNCED, lock
from treecreeper.annotator.store.policy import Policy
from treecreeper.annotator.store.tables import GOLD, MODEL, Annotation, Batch, Project, State, Status, Tweet
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import tweets
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import UserError
from treecreeper.parser.progress import Progress, Report, ignore


@dataclass(frozen=True)
class Preview:
    batch: str
    practice: int
    # The tweets that are not practice yet: with a finished gold tree, and without.
    ready: int
    without_gold: int

    def lines(self) -> list[str]:
        lines = [f"{self.practice:,} tweets of {self.batch} are practice."] if self.practice else []
        if self.ready:
            lines.append(f"{self.ready:,} tweets of {self.batch} would become practice.")
        if self.without_gold:
            lines.append(f"{self.without_gold:,} left out: they have no finished gold tree.")
        return lines


def obstacle(policy: Policy) -> str | None:
    """The setting, if any, that shows a student the answer before they submit."""
    if policy.work_on == "gold":
        return "Annotators edit the gold tree itself. For practice, let them work on their own trees in Settings."
    if not policy.blind:
        return "Annotators can see gold and each other's trees. For practice, make annotation blind in Settings."
    if policy.start_layer != MODEL:
        return "Annotators start from a finished tree. For practice, let them start from the model's in Settings."
    return None


def _has_gold() -> ColumnElement[bool]:
    return exists().where(
        Annotation.tweet_id == Tweet.id, Annotation.layer == GOLD, Annotation.state == State.SUBMITTED
    )


def preview(db: Session, project: Project, batch_id: int) -> Preview:
    batch = tweets.get_batch(db, project, batch_id)
    counts = select(
        func.count().filter(Tweet.practice), func.count().filter(~Tweet.practice, _has_gold()), func.count(Tweet.id)
    )
    practice, ready, total = db.execute(counts.where(Tweet.batch_id == batch.id, Tweet.status != Status.RETIRED)).one()
    return Preview(batch.name, practice, ready, total - practice - ready)


def _mark(db: CommittingSession, project: Project, batch: Batch, report: Report, *, practice: bool) -> int:
    changes = ~Tweet.practice & _has_gold() if practice else Tweet.practice
    count = 0
    for ids in tweets.id_chunks(db, tweets.visible(project, by_id=True), Tweet.batch_id == batch.id):
        lock(db, project)
        marking = update(Tweet).where(Tweet.id.in_(ids), changes).values(practice=practice).returning(Tweet.id)
        count += len(db.scalars(marking, execution_options=UNSYNCED).all())
        tweets.refresh(db, project, Tweet.id.in_(ids))
        commit(db)
        report(Progress("tweets", min(count, batch.size), batch.size))
    return count


def change_batch(
    db: CommittingSession, actor: Actor, batch_id: int, report: Report = ignore, *, undo: bool = False
) -> str:
    """Makes practice of the tweets that have finished gold, or ends it. Gives what to tell the lead."""
    batch = tweets.get_batch(db, actor.project, batch_id)
    if not undo and (problem := obstacle(actor.project.policy)):
        raise UserError(problem)
    count = _mark(db, actor.project, batch, report, practice=not undo)
    outcome = f"{count:,} tweets of {batch.name} are {'no longer' if undo else 'now'} practice"
    log(db, actor, outcome)
    return f"{outcome}."
