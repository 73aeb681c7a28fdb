"""Builds a release: gold trees are repaired, named, put through the gate, and written into a zip file."""

import hashlib
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.conventions import checking
from treecreeper.annotator.releases import release_notes, releases, text_free
from treecreeper.annotator.releases.releases import ReleaseOptions, Stage
from treecreeper.annotator.releases.text_free import CHECKSUMS, RESTORED
from treecreeper.annotator.reports import agreement_report
from treecreeper.annotator.sources.posts import plain_id
from treecreeper.annotator.store.home import home_of, lock
from treecreeper.annotator.store.packing import pack
from treecreeper.annotator.store.scratch import scratch_folder
from treecreeper.annotator.store.tables import GOLD, SPLITS, Annotation, Batch, Project, Release, State, Tweet, User
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import corpus, exporting, tweets
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import UserError
from treecreeper.files import replacing
from treecreeper.parser.progress import Progress, Report, ignore
from treecreeper.ud import conllu
from treecreeper.ud.analysis.statistics import Statistics
from treecreeper.ud.conventions.flags import Flag, check_table
from treecreeper.ud.conventions.validation import Validation
from treecreeper.ud.editing.repair import repaired
from treecreeper.ud.editing.roots import in_form
from treecreeper.ud.patterns.table import WordTable
from treecreeper.ud.sealing import SOURCE, seal
from treecreeper.ud.tree import Tree

INVALID, CONVENTION, HELD_BACK, UNFINISHED = "invalid", "convention", "held back", "unfinished"
# A row of the query in `_Builder.run`.
GoldRow = Any
_NOT_IN_AN_ID = re.compile(r"[\s/]+")
_FINDINGS_KEPT = 20_000


class _Builder:
    def __init__(self, db: Session, project: Project, options: ReleaseOptions, folder: Path, files: ExitStack) -> None:
        self.db, self.project, self.options, self.folder, self.stack = db, project, options, folder, files
        self.validation = Validation(
            project.language, project.scheme.validator_level, has_features=corpus.has_features(db, project)
        )
        self.files: dict[str, IO[str]] = {}
        # Of each file's text, where that is sealed.
        self.digests: dict[str, Any] = defaultdict(hashlib.sha256)
        self.findings: list[tuple[int, str, str]] = []
        self.contents: list[int] = []
        self.statistics = {split: Statistics() for split in SPLITS}
        self.failed, self.leaks = 0, 0
        self.is_blocked = False
        self.ids = set[str]()
        self.batches_with_documents = set[int]()
        # The number that stands for each annotator, by the user's id.
        self.people = dict[int | None, int]()

    def count(self, kind: str) -> int:
        return sum(finding[1] == kind for finding in self.findings)

    def _sentences(self, row: GoldRow, tree: Tree, name: str) -> list[Tree]:
        options, tree = self.options, repaired(tree)
        tree.set_comment("sent_id", name, first=True)
        if options.source_ids is False:
            tree.set_comment(SOURCE, None)
        elif row.source_id and not row.imported and (options.source_ids or not row.pseudonymised):
            tree.set_comment(SOURCE, plain_id(row.source_id))
        # A treebank's own documents stay; else each tweet is one.
        if tree.starts_document:
            self.batches_with_documents.add(row.batch_id)
        sentences = in_form(tree, options.roots)
        if options.roots == "split" and row.batch_id not in self.batches_with_documents:
            sentences[0].comments.insert(0, f"# newdoc id = {name}")
            # Nothing follows the end of a document.
            [*sentences[-1].tokens()][-1].cells.set_misc("SpaceAfter", None)
        return sentences

    def _name(self, row: GoldRow, tree: Tree) -> str:
        """An id that no other sentence has, with or without a sentence's number after it."""
        own = tree.source_id if self.options.source_ids is not False else None
        name = _NOT_IN_AN_ID.sub("_", own or f"t{row.id}")
        sentences = len(tree.roots)
        endings = ["", *(f"-{number}" for number in range(1, sentences + 1) if sentences > 1)]
        while any(name + ending in self.ids for ending in endings):
            name = f"{name}.t{row.id}"
        self.ids.update(name + ending for ending in endings)
        return name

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

    def _write(self, name: str, row: GoldRow, sentences: list[Tree]) -> None:
        if name not in self.files:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            self.files[name] = self.stack.enter_context((self.folder / name).open("w", encoding="utf-8", newline="\n"))
        # A treebank names the post in a comment of its own, beside the `sent_id` that is the source id here.
        post_id = (row.imported and sentences[0].comment(SOURCE)) or row.source_id
        for sentence in sentences:
            if self.options.text_free:
                self.digests[name].update(conllu.write(sentence).encode())
                sentence = seal(sentence, text_free.key_text(row.text), plain_id(post_id))
            self.files[name].write(conllu.write(sentence))

    def _admit(self, row: GoldRow, tree: Tree, flags: Sequence[Flag]) -> str | None:
        """Write the tweet unless it fails the gate, and give its id."""
        # An imported split is kept as it is. One that was drawn here must not leak.
        if row.held_back and not row.imported:
            self.findings.append((row.id, HELD_BACK, "It is linked to a dev or test tweet, and is left out."))
            return None
        name = self._name(row, tree)
        sentences = self._sentences(row, tree, name)
        faults = [(row.id, INVALID, fault) for fault in dict.fromkeys(self._faults(row, sentences))]
        errors = [(row.id, CONVENTION, flag.message) for flag in flags if flag.severity == "error"]
        self.findings += faults + errors
        if faults or (errors and self.options.strict):
            self.failed += 1
            return None
        self._write(exporting.file_name(self.project, row.split), row, sentences)
        self.statistics[row.split].add(tree)
        self.contents += [row.id, row.revision, SPLITS.index(row.split)]
        if row.held_back:
            self.leaks += 1
        return name

    def add(self, rows: Sequence[GoldRow]) -> None:
        table = WordTable([row.conllu for row in rows])
        flags = checking.unwaived(
            self.db, [row.annotation for row in rows], table, check_table(table, self.project.scheme)
        )
        admitted = {
            row.id: (row, name)
            for row, tree, errors in zip(rows, table.trees, flags, strict=True)
            if (name := self._admit(row, tree, errors))
        }
        if self.options.annotator_layers:
            self._add_annotators(admitted)

    def _add_annotators(self, admitted: dict[int, tuple[GoldRow, str]]) -> None:
        query = select(Annotation.tweet_id, Annotation.user_id, Annotation.conllu).join(Tweet).order_by(Tweet.position)
        wanted = Annotation.tweet_id.in_(admitted), Annotation.user_id.is_not(None), Annotation.state == State.SUBMITTED
        for tweet_id, user_id, block in self.db.execute(query.where(*wanted)):
            row, name = admitted[tweet_id]
            number = self.people.setdefault(user_id, len(self.people) + 1)
            sentences = self._sentences(row, conllu.read_tree(block), name)
            self._write(f"not-to-release/annotator-{number}.conllu", row, sentences)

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


def _write_notes(db: Session, release: Release, builder: _Builder) -> None:
    project, folder, options = builder.project, builder.folder, builder.options
    previous = next(
        (each for each in releases.listed(db, project) if each.state in (Stage.DONE, Stage.WITHDRAWN)), None
    )
    changes = None
    if previous:
        found = releases.differences(db, previous, release)
        changes = previous.version, Counter(each.kind for each in found)
    agreement = agreement_report.project_report(db, project, agreement_report.Scope())
    facts = release_notes.Facts(
        project,
        options,
        builder.statistics,
        agreement,
        changes,
        builder.failed,
        builder.count(UNFINISHED),
        builder.leaks,
    )
    texts = {"README.md": release_notes.readme(facts), "LICENSE.txt": release_notes.licence(options)}
    if options.text_free:
        texts[RESTORED] = "".join(f"{digest.hexdigest()}  {name}\n" for name, digest in sorted(builder.digests.items()))
        records = db.scalars(select(Batch.record).filter_by(project_id=project.id, published=True))
        texts |= text_free.columns_file(record["options"] for record in records if record)
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
    sums = (f"{releases.checksum(folder / name)}  {name}\n" for name in sorted([*builder.files, *texts]))
    (folder / CHECKSUMS).write_bytes("".join(sums).encode())


def _write_archive(db: Session, builder: _Builder, target: Path) -> None:
    _write_notes(db, Release(contents=pack(builder.contents)), builder)
    packed = shutil.make_archive(str(builder.folder), "zip", builder.folder)
    target.parent.mkdir(exist_ok=True)
    with replacing(target) as draft:
        shutil.move(packed, draft)


def build(db: CommittingSession, project: Project, release_id: int, report: Report = ignore) -> str:
    """Safe to run again. Returns what came of it, in words."""
    release = releases.get_release(db, project, id=release_id)
    if release.state != Stage.BUILDING:
        return f"The release {release.version} is {release.state}."
    target, options = releases.path_of(db, release), ReleaseOptions.model_validate(release.options)
    with scratch_folder(home_of(db)) as scratch:
        with ExitStack() as files:
            builder = _Builder(db, project, options, scratch / "release", files)
            builder.run(report)
        passed = bool(builder.contents) and not builder.is_blocked
        if passed:
            _write_archive(db, builder, target)
    digest = releases.checksum(target) if passed and target.exists() else ""
    lock(db, project)
    if db.scalar(select(Release.state).filter_by(id=release_id)) != Stage.BUILDING:
        target.unlink(missing_ok=True)
        raise UserError("A takedown, a redaction or a new attempt came in between. Make the release again.")
    release.findings = sorted(builder.findings, key=lambda finding: finding[1] != INVALID)[:_FINDINGS_KEPT]
    release.state = Stage.DONE if passed else Stage.BLOCKED
    if not passed:
        commit(db)
        if not builder.failed and not builder.is_blocked:
            raise UserError("The project has no finished gold trees to release.")
        raise UserError(f"{builder.failed:,} tweets do not pass the gate. Fix them, or leave them out.")
    release.contents, release.checksum = pack(builder.contents), digest
    release.trees = sum(each.tweets for each in builder.statistics.values())
    author = db.get(User, release.author_id) if release.author_id else None
    log(db, Actor(project, author), f"Released {release.version}")
    commit(db)
    left_out = builder.failed + builder.count(HELD_BACK) + builder.count(UNFINISHED)
    return f"Released {release.version}: {release.trees:,} tweets, {left_out:,} left out."
