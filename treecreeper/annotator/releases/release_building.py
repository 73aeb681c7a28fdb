"""Builds a release in a folder of its own: gold trees are repaired, named and put through the gate."""

import hashlib
import re
import unicodedata
import zipfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.releases import readme_editing, release_notes, releases, repository_checks, text_free
from treecreeper.annotator.releases.gate import HELD_BACK, REPOSITORY, UNFINISHED, Gate, GoldRow, conclude
from treecreeper.annotator.releases.releases import ReleaseOptions, Stage
from treecreeper.annotator.releases.repository import CONTRIBUTING, LICENCE, READMES
from treecreeper.annotator.releases.split_sizes import Sizes
from treecreeper.annotator.releases.text_free import CHECKSUMS, EXTRAS, RESTORED
from treecreeper.annotator.reports import agreement_report
from treecreeper.annotator.sources.posts import plain_id
from treecreeper.annotator.store.home import home_of
from treecreeper.annotator.store.packing import pack
from treecreeper.annotator.store.scratch import scratch_folder
from treecreeper.annotator.store.tables import SPLITS, Annotation, Batch, Project, Release, State, Tweet
from treecreeper.annotator.store.transactions import CommittingSession
from treecreeper.errors import UserError
from treecreeper.parser.progress import Report, ignore
from treecreeper.ud import conllu
from treecreeper.ud.analysis.statistics import Statistics
from treecreeper.ud.editing.repair import repaired
from treecreeper.ud.editing.roots import in_form
from treecreeper.ud.sealing import SOURCE, seal
from treecreeper.ud.tree import Tree

_NOT_IN_AN_ID = re.compile(r"[\s/]+")


def file_name(project: Project, split: str) -> str:
    """UD takes no accents in a name."""
    name = re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", project.name.casefold())) or "treebank"
    return f"{project.language}_{name}-ud-{split}.conllu"


class _Builder(Gate):
    def __init__(self, db: Session, project: Project, options: ReleaseOptions, folder: Path, files: ExitStack) -> None:
        super().__init__(db, project, options)
        self.folder, self.stack = folder, files
        self.files: dict[str, IO[str]] = {}
        # Of each file's text, where that is sealed.
        self.digests: dict[str, Any] = defaultdict(hashlib.sha256)
        self.ids = set[str]()
        # By tweet, for the run of tweets that is at the gate.
        self.names = dict[int, str]()
        self.batches_with_documents = set[int]()
        # The number that stands for each annotator, by the user's id.
        self.people = dict[int | None, int]()

    def sentences(self, row: GoldRow, tree: Tree) -> list[Tree]:
        self.names[row.id] = self._name(row, tree)
        return self._sentences(row, tree, self.names[row.id])

    def accept(self, passed: Sequence[tuple[GoldRow, list[Tree]]]) -> None:
        for row, sentences in passed:
            self._write(file_name(self.project, row.split), row, sentences)
        if self.options.annotator_layers:
            self._add_annotators({row.id: (row, self.names[row.id]) for row, _ in passed})
        self.names.clear()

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
        # The names of the columns are valid only in a file's first line.
        sentences[0].comments.sort(key=lambda line: "global.columns" not in line.partition("=")[0])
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

    def _add_annotators(self, admitted: dict[int, tuple[GoldRow, str]]) -> None:
        query = select(Annotation.tweet_id, Annotation.user_id, Annotation.conllu).join(Tweet).order_by(Tweet.position)
        wanted = Annotation.tweet_id.in_(admitted), Annotation.user_id.is_not(None), Annotation.state == State.SUBMITTED
        for tweet_id, user_id, block in self.db.execute(query.where(*wanted)):
            row, name = admitted[tweet_id]
            number = self.people.setdefault(user_id, len(self.people) + 1)
            sentences = self._sentences(row, conllu.read_tree(block), name)
            self._write(f"{EXTRAS}/annotator-{number}.conllu", row, sentences)


def problems(project: Project, options: ReleaseOptions, sizes: Sizes) -> list[str]:
    """What UD's repository checks say of a release of these sizes."""
    data = [file_name(project, split) for split in SPLITS if sizes.words.get(split) != 0]
    readme = release_notes.outline(project, options)
    return repository_checks.problems(project, options, [*data, LICENCE, CONTRIBUTING], readme, sizes)


def _earlier_entries(db: Session, project: Project) -> list[str]:
    """The changelog of the last release that still has its files."""
    for release in releases.listed(db, project):
        if release.state == Stage.DONE and not release.options.get("in_place"):
            with suppress(UserError), zipfile.ZipFile(releases.archive(db, release)) as files:
                return readme_editing.entries(files.read(READMES[0]).decode())
    return []


def _write_notes(db: Session, builder: _Builder) -> None:
    project, folder, options = builder.project, builder.folder, builder.options
    changes = None
    if previous := releases.last_finished(db, project):
        found = releases.differences(db, previous, Release(contents=pack(builder.contents)))
        changes = previous.version, Counter(each.kind for each in found)
    facts = release_notes.Facts(
        project,
        options,
        builder.statistics,
        agreement_report.project_report(db, project, agreement_report.Scope()),
        changes,
        len(builder.failed),
        builder.count(UNFINISHED),
        builder.leaks,
        builder.filled,
        _earlier_entries(db, project),
    )
    texts = {
        READMES[0]: release_notes.readme(facts),
        LICENCE: release_notes.licence(options),
        CONTRIBUTING: release_notes.CONTRIBUTING_NOTE,
    }
    (folder / EXTRAS).mkdir(exist_ok=True)
    if options.text_free:
        texts[RESTORED] = "".join(f"{digest.hexdigest()}  {name}\n" for name, digest in sorted(builder.digests.items()))
        records = db.scalars(select(Batch.record).filter_by(project_id=project.id, published=True))
        texts |= text_free.columns_file(record["options"] for record in records if record)
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
    sums = (f"{releases.checksum(folder / name)}  {name}\n" for name in sorted([*builder.files, *texts]))
    (folder / CHECKSUMS).write_bytes("".join(sums).encode())


def _sizes(builder: _Builder) -> Sizes:
    whole = sum(builder.statistics.values(), Statistics())
    blocks = whole.sentences if builder.options.roots == "split" else whole.tweets
    return Sizes(blocks, {split: each.words for split, each in builder.statistics.items()})


def build(db: CommittingSession, project: Project, release_id: int, report: Report = ignore) -> str:
    """Safe to run again. Returns what came of it, in words."""
    release = releases.get_release(db, project, id=release_id)
    if release.state != Stage.BUILDING:
        return f"The release {release.version} is {release.state}."
    options = ReleaseOptions.model_validate(release.options)
    with scratch_folder(home_of(db)) as scratch:
        with ExitStack() as files:
            builder = _Builder(db, project, options, scratch / "release", files)
            builder.run(report)
        if builder.is_open:
            _write_notes(db, builder)
            builder.findings += [(0, REPOSITORY, each) for each in problems(project, options, _sizes(builder))]
        conclude(db, release, builder, builder.folder)
    left_out = len(builder.failed) + builder.count(HELD_BACK) + builder.count(UNFINISHED)
    return f"Released {release.version}: {release.trees:,} tweets, {left_out:,} left out."
