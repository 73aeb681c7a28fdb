"""One change to many trees: previewed, applied and undone as one step, and never over a later edit."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from more_itertools import chunked
from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import (
    GOLD,
    MODEL,
    Annotation,
    Project,
    Revision,
    Rewrite,
    RewriteItem,
    State,
    Tweet,
)
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import corpus, disputes, layers, tweets
from treecreeper.annotator.treebank.exporting import Selection
from treecreeper.annotator.treebank.layers import Draft
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import NotFoundError, UserError
from treecreeper.parser.progress import Progress, Report, ignore
from treecreeper.ud import conllu
from treecreeper.ud.editing.changes import changed_cells, describe
from treecreeper.ud.patterns.matching import Deadline, features_of
from treecreeper.ud.patterns.rewriting import rewritten
from treecreeper.ud.patterns.syntax import parse_request
from treecreeper.ud.patterns.table import WordTable
from treecreeper.ud.tree import Tree

PAGE = 100
# Few enough that an annotator hardly waits for the transaction.
_CHUNK = 20
_LISTED = 50


class Step(StrEnum):
    PREVIEW = "preview"
    APPLIED = "applied"
    UNDONE = "undone"


class Fate(StrEnum):
    TICKED = "ticked"
    UNTICKED = "unticked"
    IMPOSSIBLE = "cannot be changed"
    APPLIED = "changed"
    STALE = "left alone: edited since the preview"
    UNDONE = "undone"
    KEPT = "not undone: edited since the rewrite"


@dataclass(frozen=True)
class Row:
    id: int
    tweet: int
    layer_key: str
    layer: str
    fate: str
    text: str
    changes: list[str]


def preview(db: CommittingSession, actor: Actor, text: str, chosen: Sequence[str] = (GOLD,)) -> Rewrite:
    """Notes each tree of these layers that the commands would change."""
    if not (request := parse_request(text)).commands:
        raise UserError("A rewrite needs commands { … } after its pattern.")
    if MODEL in chosen or not chosen:
        raise UserError("Choose gold or people's layers. The model's trees cannot be changed.")
    if set(chosen) != {GOLD}:
        actor.require(Right.MANAGE)
    items = [
        {"annotation_id": entries[index].annotation, "seen": entries[index].revision}
        | {"state": Fate.TICKED if isinstance(result, Tree) else Fate.IMPOSSIBLE}
        for layer in dict.fromkeys(chosen)
        for entries, table in corpus.word_tables(db, actor.project, Selection(layer), features_of(request))
        for index, result in rewritten(table, request, Deadline()).items()
    ]
    db.execute(delete(Rewrite).filter_by(project_id=actor.project.id, author_id=actor.user_id, state=Step.PREVIEW))
    db.add(rewrite := Rewrite(project_id=actor.project.id, author_id=actor.user_id, request=text, state=Step.PREVIEW))
    db.flush()
    for chunk in chunked(items, tweets.CHUNK):
        db.execute(insert(RewriteItem), [item | {"rewrite_id": rewrite.id} for item in chunk])
        commit(db)
    return rewrite


def get_rewrite(db: Session, project: Project, rewrite_id: int) -> Rewrite:
    if not (rewrite := db.scalar(select(Rewrite).filter_by(id=rewrite_id, project_id=project.id))):
        raise NotFoundError("There is no such rewrite in this project.")
    return rewrite


def recent(db: Session, project: Project) -> Sequence[Rewrite]:
    return db.scalars(select(Rewrite).filter_by(project_id=project.id).order_by(Rewrite.id.desc()).limit(_LISTED)).all()


def fates(db: Session, rewrite: Rewrite) -> Counter[str]:
    query = select(RewriteItem.state, func.count()).filter_by(rewrite_id=rewrite.id).group_by(RewriteItem.state)
    return Counter({state: count for state, count in db.execute(query)})


def _items(
    db: Session, rewrite: Rewrite, fate: str | None, after: int, limit: int
) -> Sequence[tuple[RewriteItem, Annotation, Revision]]:
    """With the revision that the preview saw."""
    seen = (Revision.annotation_id == Annotation.id) & (Revision.number == RewriteItem.seen)
    query = select(RewriteItem, Annotation, Revision).select_from(RewriteItem).join(Annotation).join(Revision, seen)
    wanted = [
        RewriteItem.rewrite_id == rewrite.id,
        RewriteItem.id > after,
        *([RewriteItem.state == fate] if fate else []),
    ]
    return db.execute(query.where(*wanted).order_by(RewriteItem.id).limit(limit)).all()


def _results(rewrite: Rewrite, revisions: Sequence[Revision]) -> dict[int, Tree | UserError]:
    table = WordTable([revision.conllu for revision in revisions])
    return rewritten(table, parse_request(rewrite.request), Deadline())


def rows(db: Session, rewrite: Rewrite, fate: str | None = None, after: int = 0) -> list[Row]:
    """One page of the preview or the outcome."""
    if not (items := _items(db, rewrite, fate, after, PAGE)):
        return []
    results, found = _results(rewrite, [revision for *_, revision in items]), []
    for index, (item, annotation, revision) in enumerate(items):
        before = conllu.read_tree(revision.conllu)
        result = results.get(index, before)
        changes = describe(before, result) if isinstance(result, Tree) else [str(result)]
        title = layers.layer_title(db, annotation.layer)
        found.append(Row(item.id, annotation.tweet_id, annotation.layer, title, item.state, before.text, changes))
    return found


def tick(db: Session, rewrite: Rewrite, shown: Collection[int], ticked: Collection[int]) -> None:
    open_items = update(RewriteItem).where(
        RewriteItem.rewrite_id == rewrite.id, RewriteItem.state.in_([Fate.TICKED, Fate.UNTICKED])
    )
    db.execute(open_items.where(RewriteItem.id.in_(shown)).values(state=Fate.UNTICKED))
    db.execute(open_items.where(RewriteItem.id.in_(ticked)).values(state=Fate.TICKED))


def _store(db: Session, actor: Actor, tweet: Tweet, old: Annotation, draft: Draft, was: str, action: str) -> None:
    state = State.SUBMITTED if was == State.SUBMITTED and draft.tree.is_complete else State.DRAFT
    reviewed, changed_state = old.reviewed_revision == old.revision, state != old.state
    new = layers.append(
        db, actor.project, tweet, old.layer, draft, state, action, author_id=actor.user_id, undo_to=old.revision
    )
    if new.user_id:
        # The lead knows of this change, so it reopens no tweet.
        new.reviewed_revision = new.revision if reviewed else new.reviewed_revision
        disputes.mark(db, [tweet.id])
    if changed_state:
        tweets.refresh_one(db, actor.project, tweet)


def _carry_out(db: CommittingSession, actor: Actor, rewrite: Rewrite, report: Report, *, undoing: bool) -> None:
    """In short transactions. After a crash, the same call does the rest."""
    due, done, passed = (Fate.APPLIED, Fate.UNDONE, Fate.KEPT) if undoing else (Fate.TICKED, Fate.APPLIED, Fate.STALE)
    total, handled = fates(db, rewrite)[due], 0
    while items := _items(db, rewrite, due, 0, _CHUNK):
        results = {} if undoing else _results(rewrite, [revision for *_, revision in items])
        lock(db, rewrite)
        for index, (item, annotation, revision) in enumerate(items):
            if annotation.user_id:
                actor.require(Right.MANAGE)
            tweet, draft = lock(db, db.get_one(Tweet, annotation.tweet_id)), Draft.of(revision)
            db.refresh(annotation)
            db.refresh(item)
            if item.state != due:
                continue
            result = draft.tree if undoing else results.get(index)
            if annotation.revision != item.seen + undoing or not isinstance(result, Tree):
                item.state = passed
                continue
            draft = replace(draft, tree=result, unlocked=draft.unlocked - changed_cells(draft.tree, result))
            _store(db, actor, tweet, annotation, draft, revision.state, f"{'undo ' * undoing}rewrite {rewrite.id}")
            item.state = done
        commit(db)
        report(Progress("trees", min(handled := handled + len(items), total), total))
    log(db, actor, f"{'Undid' if undoing else 'Applied'} rewrite {rewrite.id} in {fates(db, rewrite)[done]} trees")


def apply(db: CommittingSession, actor: Actor, rewrite: Rewrite, report: Report = ignore) -> None:
    if lock(db, rewrite).state == Step.UNDONE:
        raise UserError("This rewrite has been undone. Preview it again.")
    rewrite.state = Step.APPLIED
    commit(db)
    _carry_out(db, actor, rewrite, report, undoing=False)


def undo(db: CommittingSession, actor: Actor, rewrite: Rewrite, report: Report = ignore) -> None:
    if lock(db, rewrite).state == Step.PREVIEW:
        raise UserError("This rewrite has not been applied.")
    rewrite.state = Step.UNDONE
    commit(db)
    _carry_out(db, actor, rewrite, report, undoing=True)
