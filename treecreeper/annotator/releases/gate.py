"""The gate that gold trees pass on their way into a release, and the record of what came of it."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.conventions import checking
from treecreeper.annotator.releases import releases, text_free
from treecreeper.annotator.releases.release_notes import OPTIONAL_COLUMNS
from treecreeper.annotator.releases.releases import ReleaseOptions, Stage
from treecreeper.annotator.store.home import home_of, lock
from treecreeper.annotator.store.packing import pack
from treecreeper.annotator.store.tables import GOLD, SPLITS, Annotation, Batch, Project, Release, State, Tweet, User
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import corpus, tweets
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import UserError
from treecreeper.files import replacing
from treecreeper.parser.progress import Progress, Report
from treecreeper.ud.analysis.statistics import Statistics
from treecreeper.ud.conventions.flags import Flag, check_table
from treecreeper.ud.conventions.validation import Validation
from treecreeper.ud.editing.roots import in_form
from treecreeper.ud.patterns.table import WordTable
from treecreeper.ud.tree import BLANK, Tree

INVALID, CONVENTION, HELD_BACK, UNFINISHED = "invalid", "convention", "held back", "unfinished"
REPOSITORY = "repository"
# A row of the query in `Gate.run`.
GoldRow = Any
_FINDINGS_KEPT = 20_000


class Gate(ABC):
    def __init__(self, db: Session, project: Project, options: ReleaseOptions) -> None:
        self.db, self.project, self.options = db, project, options
        self.validation = Validation(
            project.language, project.scheme.validator_level, has_features=corpus.has_features(db, project)
        )
        self.findings: list[tuple[int, str, str]] = []
        # Each tweet's id, gold revision and split, one after the other.
        self.contents: list[int] = []
        self.statistics = {split: Statistics() for split in SPLITS}
        # Those of `OPTIONAL_COLUMNS` that have values.
        self.filled = set[str]()
        self.failed = set[int]()
        self.leaks = 0
        self.is_blocked = False

    @abstractmethod
    def sentences(self, row: GoldRow, tree: Tree) -> list[Tree]:
        """The tweet as the release has it."""

    @abstractmethod
    def accept(self, passed: Sequence[tuple[GoldRow, list[Tree]]]) -> None:
        """Called with each run of tweets that have passed."""

    @property
    def is_open(self) -> bool:
        return bool(self.contents) and not self.is_blocked

    def count(self, kind: str) -> int:
        return sum(finding[1] == kind for finding in self.findings)

    def _faults(self, row: GoldRow, sentences: list[Tree]) -> Iterator[str]:
        for sentence in sentences:
            found = self.validation.check(in_form(sentence, "join")[0])
            yield from (f"{flag.message} ({flag.rule})" for flag in found if flag.severity == "error")
        if self.options.text_free and not row.source_id:
            yield "It has no source id, so its text could not be restored."
        elif self.options.text_free and tweets.is_reworded(row.text, row.text_key):
            yield "Its text has been changed, so it could not be restored from the source."
        elif self.options.text_free and text_free.is_anyones_guess(row.text):
            yield "It has nothing but handles and links, so anyone could open its seal."

    def _admit(self, row: GoldRow, tree: Tree, flags: Sequence[Flag]) -> list[Tree]:
        """The tweet's sentences, or none if it fails."""
        # An imported split is kept as it is. One that was drawn here must not leak.
        if row.held_back and not row.imported:
            self.findings.append((row.id, HELD_BACK, "It is linked to a dev or test tweet, and is left out."))
            return []
        sentences = self.sentences(row, tree)
        faults = [(row.id, INVALID, fault) for fault in dict.fromkeys(self._faults(row, sentences))]
        errors = [(row.id, CONVENTION, flag.message) for flag in flags if flag.severity == "error"]
        self.findings += faults + errors
        if faults or (errors and self.options.strict):
            self.failed.add(row.id)
            return []
        self.statistics[row.split].add(tree)
        self.contents += [row.id, row.revision, SPLITS.index(row.split)]
        for name in OPTIONAL_COLUMNS.keys() - self.filled:
            if any(getattr(word, OPTIONAL_COLUMNS[name]) != BLANK for word in tree.words):
                self.filled.add(name)
        if row.held_back:
            self.leaks += 1
        return sentences

    def add(self, rows: Sequence[GoldRow]) -> None:
        table = WordTable([row.conllu for row in rows])
        flags = checking.unwaived(
            self.db, [row.annotation for row in rows], table, check_table(table, self.project.scheme)
        )
        judged = zip(rows, table.trees, flags, strict=True)
        self.accept([(row, passed) for row, tree, errors in judged if (passed := self._admit(row, tree, errors))])

    def _note_unfinished(self) -> None:
        """A redaction, a correction or a rewrite can turn a finished tree into a draft, which nobody may notice."""
        query = select(Annotation.tweet_id).filter_by(project_id=self.project.id, layer=GOLD, state=State.DRAFT)
        once_finished = query.join(Tweet).where(tweets.visible(self.project), Annotation.submitted_at.is_not(None))
        message = "Its gold tree was finished and is a draft again, so it is left out."
        self.findings += [(each, UNFINISHED, message) for each in self.db.scalars(once_finished.order_by(Tweet.id))]

    def run(self, report: Report) -> None:
        gold = tweets.visible(self.project), Annotation.layer == GOLD, Annotation.state == State.SUBMITTED
        total = self.db.scalar(select(func.count(Tweet.id)).join(Annotation).where(*gold)) or 0
        query = select(
            *(Tweet.id, Tweet.batch_id, Tweet.split, Tweet.source_id, Tweet.text, Tweet.text_key, Tweet.held_back),
            *(Annotation.id.label("annotation"), Annotation.revision, Annotation.conllu),
            *(Tweet.given.is_not(None).label("imported"), Batch.pseudonymised),
        )
        query = query.select_from(Tweet).join(Annotation).join(Batch, Batch.id == Tweet.batch_id).where(*gold)
        done = 0
        # One query on a connection of its own, so that the release is the project at one moment.
        with home_of(self.db).engine.connect() as reader:
            result = reader.execute(query.order_by(Tweet.position), execution_options={"yield_per": tweets.CHUNK})
            for rows in result.partitions():
                self.add(rows)
                done += len(rows)
                report(Progress("validating", done, max(total, done)))
        self._note_unfinished()
        overall = [flag.message for flag in self.validation.finish() if flag.severity == "error"]
        self.findings += [(0, INVALID, message) for message in overall]
        self.is_blocked = bool(overall or (self.failed and not self.options.leave_out))


def conclude(db: CommittingSession, release: Release, gate: Gate, folder: Path) -> None:
    """Keep the folder as the release's zip file if the gate is open, and else say why there is none."""
    target, digest = releases.path_of(db, release), ""
    if gate.is_open:
        packed = shutil.make_archive(str(folder), "zip", folder)
        digest = releases.checksum(Path(packed))
        target.parent.mkdir(exist_ok=True)
        with replacing(target) as draft:
            shutil.move(packed, draft)
    lock(db, gate.project)
    if db.scalar(select(Release.state).filter_by(id=release.id)) != Stage.BUILDING:
        target.unlink(missing_ok=True)
        raise UserError("A takedown, a redaction or a new attempt came in between. Make the release again.")
    by_weight = sorted(gate.findings, key=lambda finding: (finding[1] != INVALID, finding[1] != REPOSITORY))
    release.findings = by_weight[:_FINDINGS_KEPT]
    release.state = Stage.DONE if gate.is_open else Stage.BLOCKED
    if not gate.is_open:
        commit(db)
        if not gate.failed and not gate.is_blocked:
            raise UserError("The project has no finished gold trees to release.")
        if not gate.failed:
            raise UserError("The treebank as a whole does not pass the gate. The sweep has the fixes.")
        raise UserError(f"{len(gate.failed):,} tweets do not pass the gate. Fix them, or leave them out.")
    release.contents, release.checksum, release.trees = pack(gate.contents), digest, len(gate.contents) // 3
    author = db.get(User, release.author_id) if release.author_id else None
    log(db, Actor(gate.project, author), f"Released {release.version}")
    commit(db)
