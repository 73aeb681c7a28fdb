"""One change to many trees: previewed, applied and undone as one step, and never over a later edit."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from more_itertools import chunked
from sqlalchemy import ColumnElement, delete, func, insert, select, update
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.conventions import checking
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
    now,
)
from treecreeper.annotator.store.tables.conventions import REWRITE
from treecreeper.annotator.store.tables.conventions import Fate as Fate
from treecreeper.annotator.store.tables.conventions import Step as Step
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import corpus, disputes, layers, tweets
from treecreeper.annotator.treebank.exporting import Selection
from treecreeper.annotator.treebank.layers import Draft, Waivers
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import NotFoundError, UserError
from treecreeper.parser.progress import Progress, Report, ignore
from treecreeper.ud import conllu
from treecreeper.ud.conventions.bulk_edits import IsWaived, PatternEdit, Results, RuleFix, read_edit
from treecreeper.ud.conventions.cell_fixes import Conventions
from treecreeper.ud.editing.changes import changed_cells
from treecreeper.ud.patterns.table import WordTable
from treecreeper.ud.tree import BLANK, Tree

PREVIEW_DAYS = 30
# Few enough that an annotator hardly waits for the transaction.
_CHUNK = 20
_PREVIEWS_LISTED, _OTHERS_LISTED = 10, 50
HARMFUL = (RewriteItem.new_errors != "") | RewriteItem.unfinishes


def _require_layers(actor: Actor, chosen: Collection[str]) -> None:
    if set(chosen) != {GOLD}:
        actor.require(Right.MANAGE)


def _unfinishes(before: Tree, after: Tree) -> bool:
    untagged_before, untagged_after = (sum(word.upos == BLANK for word in tree.words) for tree in (before, after))
    return not after.is_complete or untagged_after > untagged_before


def _edit_of(project: Project, text: str) -> PatternEdit | RuleFix:
    return read_edit(text, Conventions(project.scheme, project.language))


def _waived_in(waivers: Sequence[Waivers]) -> IsWaived:
    return lambda index, word, rule: (word, rule) in waivers[index]


def _touched(db: Session, tweet_ids: Collection[int]) -> set[int]:
    """Someone has these tweets' pre-annotation before them, or has begun from it, so it stays as it is."""
    return set(db.scalars(select(Tweet.id).where(Tweet.id.in_(tweet_ids), tweets.is_touched())))


def _previewed(
    db: Session, project: Project, selection: Selection, edit: PatternEdit | RuleFix
) -> Iterator[dict[str, Any]]:
    """A row of `RewriteItem` for each tree that the edit changes, or fails on."""
    cells = edit.request.features if isinstance(edit, PatternEdit) else conllu.CELLS
    for entries, table in corpus.word_tables(db, project, selection, cells):
        waivers = layers.waivers_of(db, [entry.annotation for entry in entries]) if isinstance(edit, RuleFix) else {}
        results = edit.results(table, _waived_in([waivers.get(entry.annotation, {}) for entry in entries]))
        if selection.layer == MODEL:
            touched = _touched(db, [entries[index].tweet for index in results])
            results = {index: result for index, result in results.items() if entries[index].tweet not in touched}
        changes = {
            entries[index].annotation: (table.read(index), result)
            for index, result in results.items()
            if isinstance(result, Tree)
        }
        added = checking.added_errors(db, project, changes)
        for entry in (entries[index] for index in results):
            change = changes.get(entry.annotation)
            yield {
                "annotation_id": entry.annotation,
                "seen": entry.revision,
                "state": Fate.TICKED if change else Fate.IMPOSSIBLE,
                "new_errors": " ".join(sorted({flag.rule for flag in added.get(entry.annotation, [])})),
                "unfinishes": change is not None and entry.state == State.SUBMITTED and _unfinishes(*change),
            }


def preview(
    db: CommittingSession,
    actor: Actor,
    text: str,
    chosen: Sequence[str] = (GOLD,),
    *,
    split: str | None = None,
    batch: int | None = None,
    drafts: bool = False,
) -> Rewrite:
    """Notes each tree of the chosen layers that the commands would change, and what harm they would do to it."""
    edit, project, chosen = _edit_of(actor.project, text), actor.project, list(dict.fromkeys(chosen))
    if not chosen:
        raise UserError("Choose gold, the pre-annotation or people's layers.")
    _require_layers(actor, chosen)
    if isinstance(edit, PatternEdit):
        corpus.require_comments(actor, edit.request, {})
    selections = [Selection(layer, split, batch, drafts=drafts) for layer in chosen]
    items = [item for selection in selections for item in _previewed(db, project, selection, edit)]
    expired = Rewrite.created_at < now() - timedelta(days=PREVIEW_DAYS)
    db.execute(delete(Rewrite).filter_by(project_id=project.id, state=Step.PREVIEW).where(expired))
    scope = {"layers": chosen, "split": split, "batch": batch, "drafts": drafts}
    rewrite = Rewrite(project_id=project.id, author_id=actor.user_id, request=text, scope=scope, state=Step.PREVIEW)
    db.add(rewrite)
    db.flush()
    for chunk in chunked(items, tweets.CHUNK):
        db.execute(insert(RewriteItem), [item | {"rewrite_id": rewrite.id} for item in chunk])
        commit(db)
    return rewrite


def get_rewrite(db: Session, project: Project, rewrite_id: int) -> Rewrite:
    if not (rewrite := db.scalar(select(Rewrite).filter_by(id=rewrite_id, project_id=project.id))):
        raise NotFoundError("There is no such rewrite in this project.")
    return rewrite


def recent(db: Session, project: Project) -> list[Rewrite]:
    """Previews are counted apart, so that many of them hide nothing that can be undone."""
    query = select(Rewrite).filter_by(project_id=project.id).order_by(Rewrite.id.desc())
    previews = db.scalars(query.where(Rewrite.state == Step.PREVIEW).limit(_PREVIEWS_LISTED)).all()
    others = db.scalars(query.where(Rewrite.state != Step.PREVIEW).limit(_OTHERS_LISTED)).all()
    kept = db.scalars(query.where(Rewrite.is_kept)).all()
    return sorted({*previews, *others, *kept}, key=lambda each: -each.id)


def fates(db: Session, rewrite: Rewrite) -> Counter[str]:
    query = select(RewriteItem.state, func.count()).filter_by(rewrite_id=rewrite.id).group_by(RewriteItem.state)
    return Counter({state: count for state, count in db.execute(query)})


def items(
    db: Session, rewrite: Rewrite, limit: int, *conditions: ColumnElement[bool]
) -> Sequence[tuple[RewriteItem, Annotation, Revision]]:
    """With the revision that the preview saw."""
    seen = (Revision.annotation_id == Annotation.id) & (Revision.number == RewriteItem.seen)
    query = select(RewriteItem, Annotation, Revision).select_from(RewriteItem).join(Annotation).join(Revision, seen)
    query = query.where(RewriteItem.rewrite_id == rewrite.id, *conditions)
    return db.execute(query.order_by(RewriteItem.id).limit(limit)).all()


def results_on(db: Session, rewrite: Rewrite, revisions: Sequence[Revision]) -> Results:
    try:
        edit = _edit_of(db.get_one(Project, rewrite.project_id), rewrite.request)
    except UserError as error:
        # It fixes a rule that the scheme no longer has.
        return dict.fromkeys(range(len(revisions)), error)
    table = WordTable([revision.conllu for revision in revisions])
    return edit.results(table, _waived_in([layers.read_waivers(revision.waivers) for revision in revisions]))


def _move(db: Session, rewrite: Rewrite, old: Fate, new: Fate, *conditions: ColumnElement[bool]) -> None:
    db.execute(update(RewriteItem).filter_by(rewrite_id=rewrite.id, state=old).where(*conditions).values(state=new))


def _require_preview(db: Session, rewrite: Rewrite) -> None:
    if lock(db, rewrite).state != Step.PREVIEW:
        raise UserError(f"This rewrite is {rewrite.state}, so its ticks can no longer be changed.")


def tick(db: Session, rewrite: Rewrite, shown: Collection[int], ticked: Collection[int]) -> None:
    """Of the rows that were shown, all but the ticked ones are left out."""
    _require_preview(db, rewrite)
    _move(db, rewrite, Fate.TICKED, Fate.UNTICKED, RewriteItem.id.in_(shown))
    _move(db, rewrite, Fate.UNTICKED, Fate.TICKED, RewriteItem.id.in_(ticked))


def leave_out(db: Session, rewrite: Rewrite, rows: Collection[int]) -> None:
    """For numbers that a person typed: a slip must not change the tree that they meant to spare."""
    known = db.scalars(select(RewriteItem.id).filter_by(rewrite_id=rewrite.id).where(RewriteItem.id.in_(rows)))
    if unknown := set(rows).difference(known):
        raise UserError(f"Rewrite {rewrite.id} has no row {min(unknown)}. A row's number starts its line.")
    if db.scalar(select(RewriteItem.id).filter_by(state=Fate.TICKED).where(RewriteItem.id.in_(rows)).limit(1)):
        tick(db, rewrite, rows, [])


def leave_out_harmful(db: Session, rewrite: Rewrite) -> None:
    if items(db, rewrite, 1, HARMFUL, RewriteItem.state == Fate.TICKED):
        _require_preview(db, rewrite)
        _move(db, rewrite, Fate.TICKED, Fate.UNTICKED, HARMFUL)


def _is_as(db: Session, annotation: Annotation, number: int) -> bool:
    """Whether it is as it was at this revision. Changes that have been taken back do not count."""
    if annotation.revision == number:
        return True
    current, earlier = layers.revision(db, annotation), layers.revision(db, annotation, number)
    return (current.conllu, current.state, current.waivers) == (earlier.conllu, earlier.state, earlier.waivers)


def _store(db: Session, actor: Actor, tweet: Tweet, old: Annotation, draft: Draft, state: str, action: str) -> None:
    reviewed, changed_state = old.reviewed_revision == old.revision, state != old.state
    history = {"author_id": actor.user_id, "undo_to": old.revision}
    new = layers.append(db, actor.project, tweet, old.layer, draft, state, action, follows=old, **history)
    if changed_state and state == State.DRAFT:
        new.imported = False
    if new.user_id:
        # The lead knows of this change, so it reopens no tweet.
        if reviewed:
            new.reviewed_revision = new.revision
        disputes.mark(db, [tweet.id])
    if changed_state:
        tweets.refresh_one(db, actor.project, tweet)


def _apply_one(
    db: Session, actor: Actor, tweet: Tweet, item: RewriteItem, annotation: Annotation, result: Tree | UserError | None
) -> Fate:
    if not isinstance(result, Tree) or not _is_as(db, annotation, item.seen):
        return Fate.STALE
    if annotation.layer == MODEL and _touched(db, [tweet.id]):
        return Fate.STALE
    item.seen = annotation.revision
    old = Draft.of(layers.revision(db, annotation))
    new = replace(old, tree=result, unlocked=old.unlocked - changed_cells(old.tree, result))
    state = State.DRAFT if _unfinishes(old.tree, result) else annotation.state
    _store(db, actor, tweet, annotation, new, state, f"{REWRITE} {item.rewrite_id}")
    return Fate.APPLIED


def _undo_one(
    db: Session, actor: Actor, tweet: Tweet, item: RewriteItem, annotation: Annotation, before: Revision
) -> Fate:
    if not _is_as(db, annotation, item.seen + 1):
        return Fate.KEPT
    _store(db, actor, tweet, annotation, Draft.of(before), before.state, f"undo {REWRITE} {item.rewrite_id}")
    return Fate.UNDONE


def _carry_out(db: CommittingSession, actor: Actor, rewrite: Rewrite, step: Step, report: Report) -> None:
    """In short transactions. After a crash, the same call does the rest."""
    rewrite.state = step
    commit(db)
    undoing = step == Step.UNDONE
    due = Fate.APPLIED if undoing else Fate.TICKED
    total, handled, changed = fates(db, rewrite)[due], 0, 0
    while chunk := items(db, rewrite, _CHUNK, RewriteItem.state == due):
        results = {} if undoing else results_on(db, rewrite, [revision for *_, revision in chunk])
        # An undo has overtaken the applying.
        if lock(db, rewrite).state != step:
            break
        for index, (item, annotation, revision) in enumerate(chunk):
            tweet = lock(db, db.get_one(Tweet, annotation.tweet_id))
            db.refresh(annotation)
            db.refresh(item)
            if item.state != due:
                continue
            if undoing:
                item.state = _undo_one(db, actor, tweet, item, annotation, revision)
            else:
                item.state = _apply_one(db, actor, tweet, item, annotation, results.get(index))
            if item.state in (Fate.APPLIED, Fate.UNDONE):
                changed += 1
        commit(db)
        handled += len(chunk)
        report(Progress("trees", min(handled, total), total))
    if changed:
        log(db, actor, f"{'Undid' if undoing else 'Applied'} rewrite {rewrite.id} in {changed} trees")


def confirm(db: Session, actor: Actor, rewrite: Rewrite) -> None:
    """Ends the preview, so that a job applies what was ticked when the lead asked for it."""
    _require_layers(actor, rewrite.scope["layers"])
    if lock(db, rewrite).state == Step.UNDONE:
        raise UserError("This rewrite has been undone. Preview it again.")
    if rewrite.state == Step.PREVIEW:
        rewrite.state = Step.WAITING


def may_be_kept(rewrite: Rewrite) -> bool:
    scope = rewrite.scope
    return MODEL in scope["layers"] and not scope.get("split") and not scope.get("batch")


def keep(db: Session, actor: Actor, rewrite: Rewrite, *, is_kept: bool) -> None:
    """Say whether later pre-annotation gets the rewrite too."""
    actor.require(Right.MANAGE)
    if is_kept and not may_be_kept(rewrite):
        raise UserError("Only a rewrite of the pre-annotation, in all batches and splits, can be kept.")
    if lock(db, rewrite).is_kept != is_kept:
        rewrite.is_kept = is_kept
        log(db, actor, f"{'Kept' if is_kept else 'Stopped keeping'} rewrite {rewrite.id} for later imports")


def apply(db: CommittingSession, actor: Actor, rewrite: Rewrite, report: Report = ignore) -> None:
    confirm(db, actor, rewrite)
    _carry_out(db, actor, rewrite, Step.APPLIED, report)


def undo(db: CommittingSession, actor: Actor, rewrite: Rewrite, report: Report = ignore) -> None:
    """Trees that an earlier undo had to keep are tried again, as what stood in the way may have been undone."""
    _require_layers(actor, rewrite.scope["layers"])
    if lock(db, rewrite).state == Step.PREVIEW:
        raise UserError("This rewrite has not been applied.")
    rewrite.is_kept = False
    _move(db, rewrite, Fate.KEPT, Fate.APPLIED)
    _carry_out(db, actor, rewrite, Step.UNDONE, report)
    found = fates(db, rewrite)
    if found[Fate.KEPT] and not found[Fate.UNDONE]:
        rewrite.state = Step.APPLIED


def outcome(db: Session, rewrite: Rewrite) -> str:
    counted = "; ".join(f"{count:,} {fate}" for fate, count in fates(db, rewrite).items())
    return f"The rewrite is {rewrite.state}. Trees: {counted or 'none'}."
