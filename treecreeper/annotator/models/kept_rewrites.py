"""Rewrites of the pre-annotation. Each is a revision after the model's own tree, so it can be undone."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from treecreeper.annotator.store.tables import MODEL, Annotation, Project, Revision, Rewrite, RewriteItem
from treecreeper.annotator.store.tables.conventions import REWRITE, Fate, Step
from treecreeper.annotator.treebank import layers
from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.conventions.bulk_edits import read_edit
from treecreeper.ud.conventions.cell_fixes import Conventions
from treecreeper.ud.patterns.table import WordTable
from treecreeper.ud.tree import Tree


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


def before_rewrites(db: Session, model: Annotation) -> str:
    """The tree as the model made it, which is the one that its stored probabilities describe."""
    if model.revision == 1:
        return model.conllu
    own = select(Revision.conllu).where(Revision.annotation_id == model.id, ~Revision.action.contains(REWRITE))
    return db.scalar(own.order_by(Revision.number.desc()).limit(1)) or model.conllu
