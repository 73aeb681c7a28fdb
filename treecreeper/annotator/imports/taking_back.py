"""Takes back an import that nobody has worked on."""

from collections.abc import Sequence

from more_itertools import chunked
from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.imports import importing
from treecreeper.annotator.models.preannotation import STAGE
from treecreeper.annotator.releases import releases
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import (
    Annotation,
    Batch,
    Revision,
    Thread,
    Tweet,
)
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import disputes, tweets
from treecreeper.annotator.treebank.layers import IMPORT
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import UserError


def imports(db: Session, actor: Actor) -> Sequence[Batch]:
    """Newest first, and also those that brought only trees for known tweets."""
    query = select(Batch).filter_by(project_id=actor.project.id, published=True)
    return db.scalars(query.order_by(Batch.id.desc())).all()


def _why_it_stays(db: Session, actor: Actor, batch: Batch) -> str | None:
    own = select(Tweet.id).filter_by(batch_id=batch.id)
    trees = or_(Annotation.tweet_id.in_(own), Annotation.batch_id == batch.id)
    by_people = select(Revision.id).join(Annotation).where(trees, Revision.action.not_in([IMPORT, STAGE]))
    added_to = db.scalars(select(Annotation.tweet_id).filter_by(batch_id=batch.id)).all()
    reviewed = select(Annotation.id).where(Annotation.batch_id == batch.id, Annotation.reviewed_revision.is_not(None))
    if any(
        db.scalar(query.limit(1)) for query in (by_people, reviewed, select(Thread.id).where(Thread.tweet_id.in_(own)))
    ):
        return "Someone has worked on it."
    if db.scalar(select(Annotation.id).where(Annotation.tweet_id.in_(own), Annotation.batch_id != batch.id).limit(1)):
        return "A later import added trees to its tweets. Take that one back first."
    if importing.report_of(batch).updated:
        return "It changed trees that were here before. Import the earlier file again to undo that."
    if holding := releases.holding(db, actor.project, [*db.scalars(own), *added_to]):
        return f"Its tweets are in the release {holding[0].version}."
    return None


def take_back(db: CommittingSession, actor: Actor, batch_id: int) -> None:
    """One transaction hides the batch, and the deleting follows."""
    project = actor.project
    with importing.one_at_a_time(db, project):
        batch = lock(db, tweets.get_batch(db, project, batch_id))
        db.execute(select(Tweet.id).filter_by(batch_id=batch.id).with_for_update()).all()
        if reason := _why_it_stays(db, actor, batch):
            raise UserError(f"{batch.name} cannot be taken back. {reason}")
        changed = db.scalars(delete(Annotation).filter_by(batch_id=batch.id).returning(Annotation.tweet_id)).all()
        for chunk in chunked(changed, tweets.CHUNK):
            disputes.mark(db, chunk)
            tweets.refresh(db, project, Tweet.id.in_(chunk))
        batch.published, batch.record = False, None
        if project.policy.batch_id == batch.id:
            project.settings = project.settings | {"batch_id": None}
        log(db, actor, f"Took back the import {batch.name}")
        commit(db)
        importing.discard_abandoned(db, project)
