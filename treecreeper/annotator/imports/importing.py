"""Files become a batch of tweets: all of them or none, and never over a person's tree.

A preview is a batch that is staged and hidden. One last transaction publishes it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from filelock import FileLock, Timeout
from more_itertools import chunked
from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session, aliased

from treecreeper.annotator.auth import accounts
from treecreeper.annotator.auth.access import Actor, Role
from treecreeper.annotator.imports import hiding, upstream
from treecreeper.annotator.imports.file_staging import BatchUnderWay, staged_layer
from treecreeper.annotator.imports.import_reports import ImportOptions, ImportReport, Record
from treecreeper.annotator.imports.staging import Staging
from treecreeper.annotator.imports.upstream import Change
from treecreeper.annotator.models import kept_rewrites
from treecreeper.annotator.sources import archives
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.fields import LONGEST_NAME, clean_name, fold, safe_name
from treecreeper.annotator.store.home import UNSYNCED, home_of, lock
from treecreeper.annotator.store.tables import (
    GOLD,
    MODEL,
    SPLITS,
    UPSTREAM,
    Annotation,
    Assignment,
    Batch,
    Project,
    SourceFile,
    State,
    Tweet,
    user_layer,
)
from treecreeper.annotator.store.transactions import CommittingSession, commit, roll_back
from treecreeper.annotator.team import people
from treecreeper.annotator.treebank import disputes, settled, splits, tweets
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import ConflictError, NotFoundError, UserError


@contextmanager
def one_at_a_time(db: Session, project: Project) -> Iterator[None]:
    """Two imports at once could each add the same tweet. The system frees this lock if its process dies."""
    try:
        with FileLock(home_of(db).folder / f"import-{project.id}.lock", timeout=5):
            yield
    except Timeout:
        raise ConflictError("Another import into this project is running. Try again when it has ended.") from None


def _delete_tweets(db: CommittingSession, *which: ColumnElement[bool]) -> int:
    count = 0
    for ids in tweets.id_chunks(db, *which):
        db.execute(delete(Tweet).where(Tweet.id.in_(ids)), execution_options=UNSYNCED)
        commit(db)
        count += len(ids)
    return count


def _discard(db: CommittingSession, batch: Batch) -> None:
    # From here on it cannot be published, whatever stops the rest.
    batch.record = None
    commit(db)
    _delete_tweets(db, Tweet.batch_id == batch.id)
    staged = select(Annotation.id).filter_by(project_id=batch.project_id, layer=staged_layer(batch))
    while ids := list(db.scalars(staged.limit(tweets.CHUNK))):
        db.execute(delete(Annotation).where(Annotation.id.in_(ids)), execution_options=UNSYNCED)
        commit(db)
    db.delete(batch)
    commit(db)


def discard_unpublished(db: CommittingSession, project: Project) -> None:
    """The waiting preview too. The caller holds `one_at_a_time`."""
    for batch in db.scalars(select(Batch).filter_by(project_id=project.id, published=False)).all():
        _discard(db, batch)


def discard_abandoned(db: CommittingSession, project: Project) -> None:
    """Deletes batches that were taken back, or whose import died. The caller holds `one_at_a_time`."""
    hidden = select(Batch).filter_by(project_id=project.id, published=False)
    for batch in db.scalars(hidden.where(Batch.record.is_(None))).all():
        _discard(db, batch)


def _free_name(db: Session, project: Project, wanted: str) -> str:
    taken = set(db.scalars(select(Batch.name).filter_by(project_id=project.id)))
    numbered = (f"{wanted} ({number})" for number in range(2, len(taken) + 2))
    return next(name for name in (wanted, *numbered) if name not in taken)


def _stage(db: CommittingSession, actor: Actor, sources: Sequence[archives.Source], options: ImportOptions) -> Batch:
    project = actor.project
    if options.layer not in (GOLD, MODEL) and fold(clean_name(options.layer, "A layer")) in (GOLD, MODEL, UPSTREAM):
        raise UserError(f"The layer is gold, model or a person's name, not {options.layer!r}.")
    name = clean_name(options.batch_name or safe_name(sources[0][0])[-LONGEST_NAME:], "A batch name")
    discard_unpublished(db, project)
    batch = Batch(project_id=project.id, name=_free_name(db, project, name), author_id=actor.user_id)
    db.add(batch)
    commit(db)
    try:
        batch.record = Staging(BatchUnderWay(db, actor, batch, options)).stage(sources).model_dump(mode="json")
        commit(db)
    except Exception:
        roll_back(db)
        discard_unpublished(db, project)
        raise
    return batch


def _split_sizes(
    db: Session, batch: Batch, changes: Iterable[tuple[splits.Member, splits.Member]] = ()
) -> dict[str, int]:
    """Of the batch's tweets, once these changes are made."""
    query = select(Tweet.split, func.count()).filter_by(batch_id=batch.id).group_by(Tweet.split)
    sizes = Counter({split: count for split, count in db.execute(query)})
    for old, new in changes:
        sizes[old.split] -= 1
        sizes[new.split] += 1
    return {split: sizes[split] for split in SPLITS}


def preview(
    db: CommittingSession,
    actor: Actor,
    sources: Sequence[archives.Source],
    options: ImportOptions,
    *,
    any_size: bool = False,
) -> Batch:
    """It replaces the project's earlier preview, which might hold the same tweets."""
    if not any_size:
        archives.check_size(sources)
    with one_at_a_time(db, actor.project):
        batch = _stage(db, actor, sources, options)
        record = Record.model_validate(batch.record)
        changes = splits.settled(db, actor.project, batch.id, record.report.new, record.fixed)
        record.report.splits = _split_sizes(db, batch, changes)
        batch.record = record.model_dump(mode="json")
        commit(db)
        return batch


def waiting(db: Session, project: Project) -> Batch | None:
    return db.scalar(select(Batch).filter_by(project_id=project.id, published=False).where(Batch.record.is_not(None)))


def get_preview(db: Session, project: Project, batch_id: int) -> Batch:
    if not (batch := waiting(db, project)) or batch.id != batch_id:
        raise NotFoundError("This preview has been imported, discarded, or replaced by a later one.")
    return batch


def report_of(batch: Batch) -> ImportReport:
    return Record.model_validate(batch.record).report


def _size(db: Session, batch: Batch) -> int:
    return db.scalar(select(func.count(Tweet.id)).filter_by(batch_id=batch.id)) or 0


def recount_preview(db: Session, project: Project) -> None:
    """For a caller that has added candidates to the waiting preview, or deleted some."""
    if batch := waiting(db, project):
        record = Record.model_validate(batch.record)
        record.report.new, record.report.splits = _size(db, batch), _split_sizes(db, batch)
        batch.record = record.model_dump(mode="json")


def discard(db: CommittingSession, project: Project, batch_id: int) -> None:
    with one_at_a_time(db, project):
        get_preview(db, project, batch_id)
        discard_unpublished(db, project)


def replace_addresses(db: CommittingSession, project: Project, batch_id: int) -> None:
    """In the CoNLL-U of a preview."""
    with one_at_a_time(db, project):
        batch = get_preview(db, project, batch_id)
        hiding.replace_in_trees(db, project, batch)
        record = Record.model_validate(batch.record)
        record.report.addresses_replaced += record.report.addresses_in_trees
        record.report.addresses_in_trees = 0
        batch.record = record.model_dump(mode="json")
        commit(db)


def publish(db: CommittingSession, actor: Actor, batch_id: int, *, only_kept: bool = False) -> ImportReport:
    """Candidates that were rejected stay out; with `only_kept`, so do those that nobody has judged."""
    with one_at_a_time(db, actor.project):
        batch = get_preview(db, actor.project, batch_id)
        record = Record.model_validate(batch.record)
        report = record.report
        rejected = Tweet.kept.is_not(True) if only_kept else Tweet.kept.is_(False)
        report.passed_over["rejected posts"] = _delete_tweets(db, Tweet.batch_id == batch.id, rejected)
        report.new = _size(db, batch)
        if report.new or report.added_trees or report.updated or report.moved or record.rearranged:
            _publish(db, actor, batch, record)
        else:
            discard_unpublished(db, actor.project)
        return report


def import_files(
    db: CommittingSession,
    actor: Actor,
    sources: Sequence[archives.Source],
    options: ImportOptions,
    *,
    any_size: bool = False,
    spare_preview: bool = False,
) -> ImportReport:
    """It replaces a waiting preview, or with `spare_preview` refuses to."""
    if not any_size:
        archives.check_size(sources)
    with one_at_a_time(db, actor.project):
        if spare_preview and (earlier := waiting(db, actor.project)):
            raise ConflictError(f"The preview of {earlier.name} is waiting under Import. Confirm or discard it first.")
        batch = _stage(db, actor, sources, options)
    return publish(db, actor, batch.id)


def preannotate_new(db: Session, project: Project, report: ImportReport) -> None:
    if report.new and project.model_number:
        jobs.submit(db, project, jobs.PREANNOTATE)


def _settle_groups(db: CommittingSession, project: Project, batch: Batch, record: Record) -> list[splits.Member]:
    """Stores the changes to the batch's tweets. Returns those to older tweets, which must wait for publishing."""
    changes = list(splits.settled(db, project, batch.id, record.report.new, record.fixed))
    for chunk in chunked((new for _, new in changes if new.batch_id == batch.id), tweets.CHUNK):
        splits.store(db, chunk)
        commit(db)
    if leaks := sum(new.held_back and not old.held_back for old, new in changes):
        record.report.warn(f"{leaks} train tweets are linked to dev or test tweets, and are kept out of training.")
    return [new for old, new in changes if new.batch_id != batch.id and new != old]


def _publish(db: CommittingSession, actor: Actor, batch: Batch, record: Record) -> None:
    report = record.report
    regrouped = _settle_groups(db, actor.project, batch, record)
    lock(db, batch)
    batch.size, batch.published = report.new, True
    db.flush()
    splits.store(db, regrouped)
    splits.follow_files(db, actor.project, record.moves)
    report.splits = _split_sizes(db, batch)
    changed = _publish_trees(db, actor, batch, record)
    batch.record = record.model_dump(mode="json")
    log(db, actor, f"Imported {batch.name}: {report.summary()}")
    commit(db)
    for chunk in chunked(changed, tweets.CHUNK):
        disputes.mark(db, chunk)
        commit(db)
    if record.options.layer == MODEL:
        kept_rewrites.follow_import(db, actor.project, batch)
    # A worker reads the rest of a large treebank.
    settled.catch_up(db)


def _enrol_author(db: Session, project: Project, name: str) -> int:
    """The person whose layer the trees go to. One who is unknown gets an account without a way to sign in."""
    if not (user := accounts.find_user(db, name)):
        user = accounts.add_user(db, name, None)
        user.invited_to_id = project.id
    return people.enrol(db, project, user, Role.ANNOTATOR).user_id


def _merge_staged(db: Session, actor: Actor, staged: ColumnElement[bool], layer: str) -> list[Change]:
    """The staged trees of tweets that have one in this layer already."""
    rival = aliased(Annotation)
    has_rival = select(rival.id).where(rival.tweet_id == Annotation.tweet_id, rival.layer == layer).exists()
    changes = []
    for chunk in chunked(db.scalars(select(Annotation.id).where(staged, has_rival)).all(), tweets.CHUNK):
        chosen = Annotation.id.in_(chunk)
        changes += upstream.merge(db, actor, layer, db.scalars(select(Annotation).where(chosen)).all())
        db.execute(delete(Annotation).where(chosen))
    return changes


def _publish_trees(db: Session, actor: Actor, batch: Batch, record: Record) -> Sequence[int]:
    """Returns the tweets whose annotators' trees have changed."""
    project, report = actor.project, record.report
    staged = (Annotation.project_id == project.id) & (Annotation.layer == staged_layer(batch))
    changed = db.scalars(select(Tweet.id).join(Annotation).where(staged).with_for_update(of=Tweet)).all()
    if not changed:
        return []
    layer, user_id = record.options.layer, None
    if layer not in (GOLD, MODEL):
        user_id = _enrol_author(db, project, layer)
        layer = user_layer(user_id)
        db.execute(update(SourceFile).filter_by(batch_id=batch.id, layer=staged_layer(batch)).values(layer=layer))
    merged = _merge_staged(db, actor, staged, layer)
    submitted = select(Annotation.tweet_id).where(staged, Annotation.state == State.SUBMITTED)
    db.execute(delete(Assignment).where(Assignment.user_id == user_id, Assignment.tweet_id.in_(submitted)))
    added = db.scalar(select(func.count(Annotation.id)).where(staged, Annotation.batch_id == batch.id)) or 0
    db.execute(update(Annotation).where(staged).values(layer=layer, user_id=user_id), execution_options=UNSYNCED)
    updated = merged.count(Change.UPSTREAM)
    overtaken = report.updated + report.added_trees - updated - added
    report.updated, report.added_trees = updated, added
    if overtaken > 0:
        report.conflicts += overtaken
        report.note([f"{overtaken} trees were edited here after the preview, and are kept."])
    for chunk in chunked(changed, tweets.CHUNK):
        tweets.refresh(db, project, Tweet.id.in_(chunk))
    return changed if user_id or merged else []
