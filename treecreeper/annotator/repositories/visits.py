"""One piece of work on a fresh copy of the branch. The copy is then deleted, as a takedown could not reach its text."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from more_itertools import chunked
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.imports import importing
from treecreeper.annotator.imports.import_reports import ImportOptions, ImportReport
from treecreeper.annotator.releases import repository
from treecreeper.annotator.releases.repository import CONTRIBUTING, LICENCE, READMES
from treecreeper.annotator.releases.text_free import CHECKSUM_FILES
from treecreeper.annotator.repositories import changes, patching, proposals, remotes
from treecreeper.annotator.repositories.changes import Change
from treecreeper.annotator.repositories.git import Clone
from treecreeper.annotator.repositories.patching import Patch
from treecreeper.annotator.sources.archives import MOST_BYTES
from treecreeper.annotator.store.fields import safe_name
from treecreeper.annotator.store.home import home_of, lock
from treecreeper.annotator.store.packing import pack
from treecreeper.annotator.store.scratch import scratch_folder
from treecreeper.annotator.store.tables import GOLD, Batch, SourceFile, Tweet, now
from treecreeper.annotator.store.tables.projects import PushedRevision, Remote
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import source_files, tweets
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import ConflictError, UserError
from treecreeper.parser.progress import Progress, Report

ATTEMPTS = 3
SHORT_ID = 7
# The files besides the trees that a release reads and writes.
NOTES = (*READMES, LICENCE, CONTRIBUTING, *CHECKSUM_FILES)


def _batch_name(head: str) -> str:
    return f"commit {head[:SHORT_ID]}"


def last_pull(db: Session, remote: Remote) -> ImportReport | None:
    """The report of importing the commit that the project is at."""
    query = select(Batch).filter_by(project_id=remote.project_id, name=_batch_name(remote.head or ""), published=True)
    return importing.report_of(batch) if (batch := db.scalar(query)) else None


class Visit:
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
        wanted = [*self.names, *(name for name in NOTES if name in entries and entries[name].is_file)]
        if sum(entries[name].size for name in wanted) > MOST_BYTES:
            raise UserError(f"The repository's CoNLL-U files can have {MOST_BYTES // 2**30} GB at most.")
        shutil.rmtree(self.fetched, ignore_errors=True)
        for name in wanted:
            self.clone.copy(name, self.fetched / name)
        # Of the other files, a release's checks need only the names.
        for name, entry in entries.items():
            if entry.is_file and name == safe_name(name):
                (self.fetched / name).parent.mkdir(parents=True, exist_ok=True)
                (self.fetched / name).touch()

    def _note_head(self, head: str | None, names: Sequence[str]) -> None:
        """With the README, which the next release continues."""
        remote = lock(self.db, self.remote)
        remote.head, remote.synced_at = head, now()
        remote.file_names = sorted({*remote.file_names, *patching.tree_files(names)})
        repository.remember(self.db, self.project, repository.in_folder(self.fetched))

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

    def push_files(self, names: Sequence[str], message: str, summary: str) -> str | None:
        """These files of the folder `patched`. Gives the commit, or None if the branch has moved."""
        author = self.actor.user.name if self.actor.user else "Treecreeper"
        made = self.clone.make_commit(self.patched, names, message, author)
        # The last moment at which a job that was cancelled stops.
        self.report(Progress("pushing", 4, 4))
        if not self.clone.push(made):
            return None
        for name in names:
            (self.fetched / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.patched / name, self.fetched / name)
        self._note_head(made, names)
        log(self.db, self.actor, f"Pushed {made[:SHORT_ID]} to {self.remote.address}: {summary}")
        return made

    def push_trees(self, patch: Patch, subject: str | None) -> str | None:
        summary = changes.summary(patch.changes)
        files = changes.write(patch.changes, self.fetched, self.names, self.patched)
        message = "\n".join([subject or summary, "", *changes.listing(patch.changes), ""])
        if made := self.push_files(files, message, summary):
            self._note_pushed(patch)
            proposals.drop(self.remote)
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
def visiting(db: CommittingSession, actor: Actor, report: Report) -> Iterator[Visit]:
    actor.require(Right.MANAGE)
    home = home_of(db)
    try:
        held = FileLock(home.folder / f"git-{actor.project.id}.lock", timeout=5).acquire()
    except Timeout:
        raise ConflictError("Another pull or push of this project is running. Try again when it has ended.") from None
    with held, scratch_folder(home) as scratch:
        yield Visit(db, actor, scratch, report)
