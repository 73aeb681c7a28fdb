"""Pulls and pushes. Each fetches the branch afresh and deletes its copy, where a takedown could not reach the text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout
from more_itertools import chunked
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.imports import importing
from treecreeper.annotator.imports.import_reports import ImportOptions, ImportReport
from treecreeper.annotator.repositories import changes, patching, proposals, remotes
from treecreeper.annotator.repositories.changes import Change
from treecreeper.annotator.repositories.git import Clone
from treecreeper.annotator.repositories.patching import Patch
from treecreeper.annotator.sources.archives import MOST_BYTES
from treecreeper.annotator.store.fields import clean_note
from treecreeper.annotator.store.home import home_of, lock
from treecreeper.annotator.store.packing import pack
from treecreeper.annotator.store.scratch import scratch_folder
from treecreeper.annotator.store.tables import GOLD, Batch, SourceFile, Tweet, now
from treecreeper.annotator.store.tables.projects import PushedRevision, Remote
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import source_files, tweets
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import ConflictError, UserError
from treecreeper.parser.progress import Progress, Report, ignore

_ATTEMPTS = 3
SHORT_ID = 7


@dataclass(frozen=True)
class Prepared:
    patch: Patch
    key: str
    # What was pulled first, if the branch had moved.
    pulled: ImportReport | None

    def summary(self) -> str:
        pulled = f"Pulled first: {self.pulled.summary()}. " if self.pulled else ""
        to_push = f"Ready to push: {changes.summary(self.patch.changes)}."
        return pulled + (to_push if self.patch.changes else "There is nothing to push.")


def _batch_name(head: str) -> str:
    return f"commit {head[:SHORT_ID]}"


def last_pull(db: Session, remote: Remote) -> ImportReport | None:
    """The report of importing the commit that the project is at."""
    query = select(Batch).filter_by(project_id=remote.project_id, name=_batch_name(remote.head or ""), published=True)
    return importing.report_of(batch) if (batch := db.scalar(query)) else None


class _Visit:
    """The work on one fetched copy of the branch."""

    def __init__(self, db: CommittingSession, actor: Actor, scratch: Path, report: Report) -> None:
        self.db, self.actor, self.project, self.report = db, actor, actor.project, report
        self.remote = remote = remotes.get(db, actor.project)
        self.clone = Clone(scratch, remote.address, remote.branch, remotes.token_of(db, remote))
        self.fetched, self.patched = scratch / "fetched", scratch / "patched"
        self.names: list[str] = []

    def fetch(self) -> None:
        self.report(Progress("fetching", 1, 4))
        self.clone.fetch()
        entries = self.clone.entries
        self.names = patching.tree_files(name for name, entry in entries.items() if entry.is_file)
        if sum(entries[name].size for name in self.names) > MOST_BYTES:
            raise UserError(f"The repository's CoNLL-U files can have {MOST_BYTES // 2**30} GB at most.")
        for name in self.names:
            self.clone.copy(name, self.fetched / name)

    def _note_head(self, head: str | None, names: Sequence[str]) -> None:
        remote = lock(self.db, self.remote)
        remote.head, remote.synced_at = head, now()
        remote.file_names = sorted({*remote.file_names, *names})

    def pull(self) -> ImportReport:
        self.report(Progress("importing", 2, 4))
        report = ImportReport()
        if self.names and self.clone.head:
            options = ImportOptions(batch_name=_batch_name(self.clone.head))
            sources = [(name, self.fetched / name) for name in self.names]
            report = importing.import_files(self.db, self.actor, sources, options, spare_preview=True)
        self._note_head(self.clone.head, self.names)
        commit(self.db)
        return report

    def catch_up(self) -> ImportReport | None:
        self.fetch()
        return self.pull() if self.clone.head != self.remote.head else None

    def plan(self) -> Patch:
        """The caller holds the lock of imports, which keeps takedowns away too."""
        self.report(Progress("comparing", 3, 4))
        return patching.plan(self.db, self.actor, self.fetched, self.names, former_names=self.remote.file_names)

    def push(self, patch: Patch, subject: str | None) -> str | None:
        """Gives the commit, or None if the branch has moved."""
        summary = changes.summary(patch.changes)
        files = changes.write(patch.changes, self.fetched, self.names, self.patched)
        message = "\n".join([subject or summary, "", *changes.listing(patch.changes), ""])
        author = self.actor.user.name if self.actor.user else "Treecreeper"
        made = self.clone.commit(self.patched, files, message, author)
        # The last moment at which a job that was cancelled stops.
        self.report(Progress("pushing", 4, 4))
        if not self.clone.push(made):
            return None
        self._note_head(made, files)
        self._note_pushed(patch)
        proposals.drop(self.remote)
        log(self.db, self.actor, f"Pushed {made[:SHORT_ID]} to {self.remote.address}: {summary}")
        commit(self.db)
        return made

    def _note_pushed(self, patch: Patch) -> None:
        """The next pull compares with what was pushed, as it would with an import."""
        db = self.db
        for chunk in chunked({each.revision_id for each in patch.changes if each.revision_id}, tweets.CHUNK):
            noted = db.scalars(select(PushedRevision.revision_id).where(PushedRevision.revision_id.in_(chunk)))
            if rows := [{"revision_id": each} for each in set(chunk) - set(noted)]:
                db.execute(insert(PushedRevision), rows)
        latest = source_files.latest(source_files.published(db, self.project), GOLD)
        for name in patch.files:
            ids = _order(patch.tweets_at.get(name, {}), [each for each in patch.changes if each.file == name])
            if name in latest and name in self.names:
                latest[name].tweet_ids = pack(ids)
            elif ids:
                batch_id = db.get_one(Tweet, ids[0]).batch_id
                db.add(
                    SourceFile(
                        project_id=self.project.id, batch_id=batch_id, name=name, layer=GOLD, tweet_ids=pack(ids)
                    )
                )


def _order(tweets_at: dict[int, int], file_changes: Sequence[Change]) -> list[int]:
    """The tweets of a file once it is changed."""
    removed = {change.line for change in file_changes if change.kind == "removed"}
    added = defaultdict[int | None, list[int]](list)
    for change in file_changes:
        if change.kind == "added" and change.tweet_id:
            added[change.line].append(change.tweet_id)
    kept = [each for line, own in tweets_at.items() if line not in removed for each in (own, *added[line])]
    return kept + added[None]


@contextmanager
def _visiting(db: CommittingSession, actor: Actor, report: Report) -> Iterator[_Visit]:
    actor.require(Right.MANAGE)
    home = home_of(db)
    try:
        held = FileLock(home.folder / f"git-{actor.project.id}.lock", timeout=5).acquire()
    except Timeout:
        raise ConflictError("Another pull or push of this project is running. Try again when it has ended.") from None
    with held, scratch_folder(home) as scratch:
        yield _Visit(db, actor, scratch, report)


def pull(db: CommittingSession, actor: Actor, report: Report = ignore) -> ImportReport:
    with _visiting(db, actor, report) as visit:
        visit.fetch()
        pulled = visit.pull()
        if not visit.names:
            raise UserError(f"The branch {visit.remote.branch} has no CoNLL-U files to pull.")
        return pulled


def prepare(db: CommittingSession, actor: Actor, report: Report = ignore) -> Prepared:
    """Pulls if the branch has moved, and works out what a push would commit."""
    with _visiting(db, actor, report) as visit:
        pulled = visit.catch_up()
        with importing.one_at_a_time(db, actor.project):
            patch = visit.plan()
            proposal = proposals.keep(lock(db, visit.remote), patch)
            commit(db)
        return Prepared(patch, proposal.key, pulled)


def clean_subject(subject: str | None) -> str | None:
    return " ".join(clean_note(subject, "The message").split()) if subject and subject.strip() else None


def push(db: CommittingSession, actor: Actor, key: str, subject: str | None = None, report: Report = ignore) -> str:
    """Commits only what the preview `key` showed, and has not changed since. Gives what to tell the lead."""
    subject = clean_subject(subject)
    with _visiting(db, actor, report) as visit:
        proposal = proposals.waiting(visit.remote)
        if not proposal or proposal.key != key:
            raise ConflictError("This preview has been pushed, or replaced by a later one.")
        shown, told = set(visit.remote.proposed_keys), list[str]()
        for _ in range(_ATTEMPTS):
            if pulled := visit.catch_up():
                told.append(f"Pulled first: {pulled.summary()}.")
            with importing.one_at_a_time(db, actor.project):
                patch = visit.plan()
                patch = replace(patch, changes=[change for change in patch.changes if change.key in shown])
                if not patch.changes:
                    proposals.drop(lock(db, visit.remote))
                    commit(db)
                    return " ".join([*told, "Nothing that the preview showed is left to push."])
                if made := visit.push(patch, subject):
                    told.append(f"Pushed {made[:SHORT_ID]}: {changes.summary(patch.changes)}.")
                    if overtaken := len(shown - {change.key for change in patch.changes}):
                        told.append(f"Left out, as they have changed since the preview: {overtaken:,}.")
                    return " ".join(told)
        raise ConflictError("The branch moved during every attempt, so nothing was pushed. Try again.")
