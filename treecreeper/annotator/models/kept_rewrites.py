"""Rewrites of the pre-annotation. Each is a revision after the model's own tree, so it can be undone."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import func, insert, select, update
from sqlalchemy.orm import Session

from treecreeper.annotator.store import pacing
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.packing import unpack
from treecreeper.annotator.store.tables import (
    MODEL,
    Annotation,
    Batch,
    Project,
    Revision,
    Rewrite,
    RewriteItem,
    SourceFile,
    Tweet,
)
from treecreeper.annotator.store.tables.conventions import REWRITE, Fate, Step
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import layers, tweets
from treecreeper.annotator.treebank.layers import IMPORT
from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.conventions.bulk_edits import read_edit
from treecreeper.ud.conventions.cell_fixes import Conventions
from treecreeper.ud.patterns.table import WordTable
from treecreeper.ud.tree import Tree

# Applying one, or undoing it.
BY_A_REWRITE = Revision.action.contains(REWRITE)


class Outcome(NamedTuple):
    rewrite_id: int
    # The changed trees, by their tweets' ids.
    blocks: dict[int, str]


def _kept(db: Session, project: Project) -> dict[int, str]:
    query = select(Rewrite.id, Rewrite.request).filter_by(project_id=project.id, is_kept=True, state=Step.APPLIED)
    return {row.id: row.request for row in db.execute(query.order_by(Rewrite.id))}


def work_out(db: Session, project: Project, blocks: Mapping[int, str]) -> list[Outcome]:
    """What the kept rewrites, oldest first, make of new model trees. It writes nothing."""
    current, tweet_ids, outcomes = dict(blocks), list(blocks), []
    for rewrite_id, text in _kept(db, project).items() if blocks else ():
        try:
            edit = read_edit(text, Conventions(project.scheme, project.language))
        except UserError:
            # It fixes a rule that the scheme no longer has.
            continue
        results = edit.results(WordTable(list(current.values())))
        changed = {tweet_ids[index]: conllu.write(tree) for index, tree in results.items() if isinstance(tree, Tree)}
        current |= changed
        outcomes.append(Outcome(rewrite_id, changed))
    return outcomes


def store(db: Session, project: Project, outcomes: list[Outcome], tweet_ids: Collection[int]) -> None:
    """For the tweets whose model trees have just been stored. Undoing a rewrite then reaches them too."""
    still_kept = _kept(db, project) if outcomes else {}
    for rewrite_id, blocks in outcomes:
        # The later ones were worked out on this one's trees.
        if rewrite_id not in still_kept:
            return
        query = select(Annotation.id, Annotation.tweet_id, Annotation.revision).filter_by(layer=MODEL)
        if not (rows := db.execute(query.where(Annotation.tweet_id.in_(blocks.keys() & tweet_ids))).all()):
            continue
        trees = [{"id": row.id, "revision": row.revision + 1, "conllu": blocks[row.tweet_id]} for row in rows]
        db.execute(update(Annotation), trees)
        layers.record_many(db, [row.id for row in rows], f"{REWRITE} {rewrite_id}", None)
        item = {"rewrite_id": rewrite_id, "state": Fate.APPLIED}
        db.execute(insert(RewriteItem), [item | {"annotation_id": row.id, "seen": row.revision} for row in rows])


def follow_import(db: CommittingSession, project: Project, batch: Batch) -> None:
    """Carry them out on the model trees that this batch brought from files, in tweets that nobody has touched."""
    if not _kept(db, project):
        return
    files = select(SourceFile.tweet_ids).filter_by(batch_id=batch.id, layer=MODEL)
    held = sorted({int(tweet_id) for packed in db.scalars(files) for tweet_id in unpack(packed)})
    is_new = Revision.number == Annotation.revision, Revision.action == IMPORT, Revision.created_at >= batch.created_at
    trees = select(Annotation.tweet_id, Annotation.conllu).filter_by(layer=MODEL).join(Revision).where(*is_new)
    for chunk in pacing.chunks(db, held, tweets.CHUNK):
        due = trees.where(Annotation.tweet_id.in_(chunk))
        outcomes = work_out(db, project, {row.tweet_id: row.conllu for row in db.execute(due)})
        # Someone may have opened or reworded a tweet meanwhile.
        lock(db, project)
        untouched = set(db.scalars(select(Tweet.id).where(Tweet.id.in_(chunk), ~tweets.is_touched()).with_for_update()))
        store(db, project, outcomes, untouched.intersection(db.scalars(due)))
        commit(db)


def before_rewrites(db: Session, model: Annotation) -> str:
    """The tree as the model made it, which is the one that its stored probabilities describe."""
    if model.revision == 1:
        return model.conllu
    own = select(Revision.conllu).where(Revision.annotation_id == model.id, ~BY_A_REWRITE)
    return db.scalar(own.order_by(Revision.number.desc()).limit(1)) or model.conllu


def all_before_rewrites(db: Session, model_ids: Collection[int]) -> dict[int, str]:
    """The same for many trees, by their ids."""
    last = select(func.max(Revision.id)).where(Revision.annotation_id.in_(model_ids), ~BY_A_REWRITE)
    own = select(Revision.annotation_id, Revision.conllu).where(Revision.id.in_(last.group_by(Revision.annotation_id)))
    return {row.annotation_id: row.conllu for row in db.execute(own)}
