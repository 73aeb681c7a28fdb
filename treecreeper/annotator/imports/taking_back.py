"""Takes back an import that nobody has worked on. What another import holds too passes to that one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from more_itertools import chunked
from sqlalchemy import delete, func, or_, select, update
from sqlalchemy.orm import Session, aliased, undefer

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.imports import importing
from treecreeper.annotator.imports.file_staging import staged_layer
from treecreeper.annotator.imports.import_reports import Record
from treecreeper.annotator.models.kept_rewrites import BY_A_REWRITE
from treecreeper.annotator.models.preannotation import STAGE
from treecreeper.annotator.releases import releases
from treecreeper.annotator.store.home import UNSYNCED, lock
from treecreeper.annotator.store.packing import unpack
from treecreeper.annotator.store.tables import (
    MODEL,
    Annotation,
    Assignment,
    Batch,
    Project,
    Revision,
    SourceFile,
    Thread,
    Tweet,
)
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import disputes, source_files, splits, tweets
from treecreeper.annotator.treebank.layers import IMPORT
from treecreeper.annotator.treebank.projects import log
from treecreeper.annotator.treebank.source_files import Ids
from treecreeper.errors import ConflictError, UserError

_EXAMPLES = 8


@dataclass(frozen=True)
class _Share:
    """The tweets, or their trees, that pass to a later import for one of its files."""

    heir: Batch
    file: SourceFile
    tweet_ids: list[int]


@dataclass(frozen=True)
class Plan:
    """What taking a batch back would do."""

    batch: Batch
    # Why it cannot be done.
    obstacle: str | None
    tweets: int
    # Its trees on tweets that stay.
    trees: int
    first_deleted: list[int]
    # How many tweets each later import keeps, by its name.
    kept: dict[str, int]

    def require_possible(self) -> None:
        if self.obstacle:
            raise UserError(f"{self.batch.name} cannot be taken back. {self.obstacle}")

    def lines(self) -> list[str]:
        lines = [f"Tweets to delete, with their trees: {self.tweets:,}"]
        if self.trees:
            lines.append(f"Trees to delete from tweets that stay: {self.trees:,}")
        return lines + [f"Tweets that stay, as {name} holds them too: {count:,}" for name, count in self.kept.items()]


def imports(db: Session, actor: Actor) -> Sequence[Batch]:
    """Newest first, and also those that brought only trees for known tweets."""
    query = select(Batch).filter_by(project_id=actor.project.id, published=True)
    return db.scalars(query.order_by(Batch.id.desc())).all()


def _shares(db: Session, batch: Batch, ids: Ids, *, layer: str | None = None) -> tuple[list[_Share], list[int]]:
    """Which later file holds each of these tweets first, and the tweets that none holds."""
    query = select(SourceFile, Batch).join(Batch).where(Batch.project_id == batch.project_id, Batch.id > batch.id)
    query = query.where(Batch.record.is_not(None), *([SourceFile.layer == layer] if layer else []))
    shares = []
    for file, heir in db.execute(query.order_by(SourceFile.id).options(undefer(SourceFile.tweet_ids))).all():
        held = np.isin(ids, unpack(file.tweet_ids))
        if held.any():
            shares.append(_Share(heir, file, ids[held].tolist()))
            ids = ids[~held]
    return shares, ids.tolist()


class _Inheritance:
    def __init__(self, db: Session, batch: Batch) -> None:
        self.layer = db.scalar(select(func.max(SourceFile.layer)).filter_by(batch_id=batch.id))
        own_tweets = np.fromiter(db.scalars(select(Tweet.id).filter_by(batch_id=batch.id)), np.int32)
        self.tweets, self.deleted_tweets = _shares(db, batch, own_tweets)
        # The trees that it brought with the tweets that stay, and those that it added to older tweets.
        with_trees = select(Annotation.tweet_id).filter_by(layer=self.layer).join(Revision).filter_by(action=IMPORT)
        staying = [each for share in self.tweets for each in share.tweet_ids] if self.layer else []
        brought = {
            tweet_id
            for chunk in chunked(staying, tweets.CHUNK)
            for tweet_id in db.scalars(with_trees.where(Annotation.tweet_id.in_(chunk), Annotation.batch_id.is_(None)))
        }
        added = db.scalars(select(Annotation.tweet_id).filter_by(batch_id=batch.id))
        self.trees, self.deleted_trees = _shares(db, batch, np.array([*brought, *added], np.int32), layer=self.layer)


def _why_it_stays(db: Session, actor: Actor, batch: Batch) -> str | None:
    own = select(Tweet.id).filter_by(batch_id=batch.id)
    trees = or_(Annotation.tweet_id.in_(own), Annotation.batch_id == batch.id)
    is_automatic = (Annotation.layer == MODEL) & BY_A_REWRITE
    signs_of_work = (
        select(Revision.id).join(Annotation).where(trees, Revision.action.not_in([IMPORT, STAGE]), ~is_automatic),
        select(Annotation.id).where(Annotation.batch_id == batch.id, Annotation.reviewed_revision.is_not(None)),
        select(Thread.id).where(Thread.tweet_id.in_(own)),
    )
    if any(db.scalar(query.limit(1)) for query in signs_of_work):
        return "Someone has worked on it."
    later = select(Batch.id).where(Batch.project_id == batch.project_id, Batch.id != batch.id, Batch.published)
    if db.scalar(select(Annotation.id).where(Annotation.tweet_id.in_(own), Annotation.batch_id.in_(later)).limit(1)):
        return "A later import added trees to its tweets. Take that one back first."
    report = importing.report_of(batch)
    if report.updated or report.moved:
        return "It changed trees that were here before. Import the earlier file again to undo that."
    added_to = db.scalars(select(Annotation.tweet_id).filter_by(batch_id=batch.id)).all()
    if holding := releases.holding(db, actor.project, [*db.scalars(own), *added_to]):
        return f"Its tweets are in the release {holding[0].version}."
    # A later takedown finds the converted copies through these tweets.
    converted = aliased(Tweet)
    texts = select(Tweet.text_key).where(Tweet.id.in_(own))
    copies = select(converted.id).where(converted.project_id == Project.id, converted.text_key.in_(texts))
    if linked := db.scalar(select(Project.name).where(Project.origin_id == actor.project.id, copies.exists())):
        return f"Its trees were converted into {linked}. Take that import back there first, or take the tweets down."
    return None


def _plan(db: Session, actor: Actor, batch: Batch, inheritance: _Inheritance) -> Plan:
    kept = Counter[str]()
    for share in inheritance.tweets:
        kept[share.heir.name if share.heir.published else f"the preview of {share.heir.name}"] += len(share.tweet_ids)
    obstacle = _why_it_stays(db, actor, batch)
    gone, bare = inheritance.deleted_tweets, inheritance.deleted_trees
    return Plan(batch, obstacle, len(gone), len(bare), sorted(gone)[:_EXAMPLES], dict(kept))


def plan(db: Session, actor: Actor, batch_id: int) -> Plan:
    batch = tweets.get_batch(db, actor.project, batch_id)
    return _plan(db, actor, batch, _Inheritance(db, batch))


def examples(db: Session, plan: Plan) -> Sequence[Tweet]:
    return db.scalars(select(Tweet).where(Tweet.id.in_(plan.first_deleted)).order_by(Tweet.id)).all()


def _become_candidates(db: Session, share: _Share, record: Record, *, has_split: bool) -> None:
    """The tweets join the end of the waiting preview, where screening has yet to reach."""
    last = db.scalar(select(func.max(Tweet.position)).filter_by(project_id=share.heir.project_id))
    start = int(last or 0) + 1
    rows = [{"id": each, "position": place, "kept": None} for place, each in enumerate(sorted(share.tweet_ids), start)]
    db.execute(update(Tweet), rows)
    for chunk in chunked(share.tweet_ids, tweets.CHUNK):
        db.execute(delete(Assignment).where(Assignment.tweet_id.in_(chunk)))
    if has_split:
        record.fixed.append((start, start + len(rows)))


def _pass_on(db: Session, share: _Share) -> None:
    """The tweets become what they would be had the heir brought them, but for a split that was drawn."""
    heir, file, count = share.heir, share.file, len(share.tweet_ids)
    record = Record.model_validate(heir.record)
    split = record.options.split or (source_files.split_in_name(file.name) if file.layer else None)
    columns: dict[str, object] = {"batch_id": heir.id}
    if split:
        columns["split"] = split
    if not file.layer:
        columns["given"] = None
    for chunk in chunked(share.tweet_ids, tweets.CHUNK):
        db.execute(update(Tweet).where(Tweet.id.in_(chunk)).values(columns), execution_options=UNSYNCED)
    if heir.published:
        heir.size += count
    else:
        _become_candidates(db, share, record, has_split=bool(split))
    record.report.new += count
    record.report.unchanged = max(0, record.report.unchanged - count)
    heir.record = record.model_dump(mode="json")


def _pass_trees_on(db: Session, actor: Actor, share: _Share) -> None:
    """Those on tweets of other batches count as the heir's. A preview takes them back into waiting."""
    heir, staged = share.heir, staged_layer(share.heir)
    record = Record.model_validate(heir.record)
    for chunk in chunked(share.tweet_ids, tweets.CHUNK):
        elsewhere = db.scalars(select(Tweet.id).where(Tweet.id.in_(chunk), Tweet.batch_id != heir.id)).all()
        trees = Annotation.tweet_id.in_(elsewhere), Annotation.layer == share.file.layer
        if heir.published:
            db.execute(update(Annotation).where(*trees).values(batch_id=heir.id), execution_options=UNSYNCED)
            continue
        newer = db.scalars(select(Annotation.tweet_id).where(trees[0], Annotation.layer == staged)).all()
        db.execute(delete(Annotation).where(*trees, Annotation.tweet_id.in_(newer)), execution_options=UNSYNCED)
        waiting = update(Annotation).where(*trees).values(batch_id=heir.id, layer=staged, user_id=None)
        db.execute(waiting, execution_options=UNSYNCED)
        record.report.added_trees += len(elsewhere) - len(newer)
        _refresh(db, actor, elsewhere)
    heir.record = record.model_dump(mode="json")


def _refresh(db: Session, actor: Actor, tweet_ids: Sequence[int]) -> None:
    disputes.mark(db, tweet_ids)
    tweets.refresh(db, actor.project, Tweet.id.in_(tweet_ids))


def _delete_trees(db: Session, actor: Actor, inheritance: _Inheritance) -> None:
    for chunk in chunked(inheritance.deleted_trees, tweets.CHUNK):
        in_layer = Annotation.tweet_id.in_(chunk), Annotation.layer == inheritance.layer
        db.execute(delete(Annotation).where(*in_layer), execution_options=UNSYNCED)
        _refresh(db, actor, chunk)


def take_back(db: CommittingSession, actor: Actor, batch_id: int, shown: Sequence[int] | None = None) -> Plan:
    """One transaction hides the batch, and the deleting follows. `shown` is the plan's tweets and trees, as seen."""
    project = actor.project
    with importing.one_at_a_time(db, project):
        batch = lock(db, tweets.get_batch(db, project, batch_id))
        db.execute(select(Tweet.id).filter_by(batch_id=batch.id).with_for_update()).all()
        inheritance = _Inheritance(db, batch)
        done = _plan(db, actor, batch, inheritance)
        done.require_possible()
        if shown is not None and [*shown] != [done.tweets, done.trees]:
            raise ConflictError(f"What taking back {batch.name} would delete has changed. Look at it again.")
        groups = set(db.scalars(select(Tweet.group_id).where(Tweet.batch_id == batch.id, Tweet.group_id.is_not(None))))
        for share in inheritance.tweets:
            _pass_on(db, share)
            share.heir.by_first_release |= batch.by_first_release
        for share in inheritance.trees:
            _pass_trees_on(db, actor, share)
        _delete_trees(db, actor, inheritance)
        batch.published, batch.record = False, None
        db.flush()
        splits.regroup(db, project, filter(None, groups))
        if project.policy.batch_id == batch.id:
            project.settings = project.settings | {"batch_id": None}
        log(db, actor, f"Took back the import {batch.name}")
        commit(db)
        importing.discard_abandoned(db, project)
    return done
