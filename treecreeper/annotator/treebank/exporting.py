"""A layer's trees as CoNLL-U: in the order of import, by split, or file for file as they came."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import IO

from more_itertools import chunked
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from treecreeper.annotator.store.tables import GOLD, MODEL, SPLITS, Annotation, Project, State, Tweet
from treecreeper.annotator.treebank import layers, source_files
from treecreeper.annotator.treebank.tweets import CHUNK, visible
from treecreeper.ud import conllu, conllu_plus
from treecreeper.ud.conventions.conversion import convert
from treecreeper.ud.conventions.scheme import Scheme
from treecreeper.ud.editing.roots import RootForm, in_form
from treecreeper.ud.kinds import mark_classes
from treecreeper.ud.text import one_line

_MOST_COUNTED = 10_000
# Each file's name and its text, a part at a time.
Files = Iterable[tuple[str, Iterable[str]]]


@dataclass(frozen=True)
class Selection:
    layer: str = GOLD
    split: str | None = None
    batch_id: int | None = None
    roots: RootForm = "keep"
    # Also trees that someone has begun and not submitted.
    drafts: bool = False
    # Say in MISC which tokens are syntactic.
    classes: bool = False
    convert_to: Scheme | None = None
    # Comments can hold source ids. Without them, a tree has only its text and our own id.
    comments: bool = True

    def conditions(self, project: Project, *, by_id: bool = False) -> list[ColumnElement[bool]]:
        wanted = [visible(project, by_id=by_id), Annotation.layer == self.layer]
        if self.drafts or self.layer == MODEL:
            wanted.append(Annotation.state != State.SKIPPED)
        else:
            wanted.append(layers.SUBMITTED_OR_IMPORTED)
        return wanted + self.part()

    def part(self) -> list[ColumnElement[bool]]:
        """The conditions that leave some of the project's tweets out."""
        in_split = [Tweet.split == self.split] if self.split else []
        return in_split + ([Tweet.batch_id == self.batch_id] if self.batch_id else [])

    @property
    def changes_form(self) -> bool:
        return self.roots != "keep" or self.classes or bool(self.convert_to) or not self.comments


def _without_comments(tweet_id: int, block: str) -> str:
    tree = conllu.read_tree(block)
    tree.comments = [f"# sent_id = t{tweet_id}", f"# text = {one_line(tree.text)}"]
    return conllu.write(tree)


def written(rows: Iterable[tuple[int, str]], project: Project, selection: Selection) -> str:
    """These stored trees, each with its tweet's id, in the selection's form."""
    blocks = [block if selection.comments else _without_comments(tweet_id, block) for tweet_id, block in rows]
    if blocks and (selection.classes or selection.convert_to):
        trees = [conllu.read_tree(block) for block in blocks]
        for tree in trees if selection.classes else ():
            mark_classes(tree)
        if selection.convert_to:
            trees = convert(trees, project.scheme, selection.convert_to, project.language)
        blocks = [conllu.write(tree) for tree in trees]
    return "".join(blocks if selection.roots == "keep" else (_in_form(block, selection.roots) for block in blocks))


def _in_form(block: str, roots: RootForm) -> str:
    # Most trees have one root, and need not be read.
    if block.count("\t0\t") < 2:
        return block
    return "".join(map(conllu.write, in_form(conllu.read_tree(block), roots)))


def export(db: Session, project: Project, selection: Selection) -> Iterator[str]:
    """One query, so the result is the project at one moment."""
    query = select(Tweet.id, Annotation.conllu).join(Annotation).where(*selection.conditions(project))
    result = db.execute(query.order_by(Tweet.position), execution_options={"yield_per": CHUNK})
    yield from conllu_plus.as_imported(written(rows, project, selection) for rows in result.partitions())


def count_by_split(db: Session, project: Project, selection: Selection) -> tuple[dict[str, int], bool]:
    """With whether there may be more: counting stops after `_MOST_COUNTED` trees of the layer."""
    split = select(Tweet.split).where(Tweet.id == Annotation.tweet_id, *selection.conditions(project))
    query = select(split.correlate(Annotation).scalar_subquery()).select_from(Annotation)
    counts = Counter(db.scalars(query.filter_by(project_id=project.id, layer=selection.layer).limit(_MOST_COUNTED)))
    return {name: counts[name] for name in SPLITS}, counts.total() == _MOST_COUNTED


def file_name(project: Project, split: str | None) -> str:
    """As UD names its files."""
    name = re.sub(r"[\W_]+", "", project.name.lower()) or "treebank"
    return f"{project.language}_{name}-ud{f'-{split}' if split else ''}.conllu"


def by_split(db: Session, project: Project, selection: Selection) -> Files:
    for split in [selection.split] if selection.split else SPLITS:
        yield file_name(project, split), export(db, project, replace(selection, split=split))


def _listed(db: Session, project: Project, selection: Selection, ids: source_files.Ids) -> Iterator[str]:
    query = select(Tweet.id, Annotation.conllu).join(Annotation).where(*selection.conditions(project, by_id=True))
    for chunk in chunked(map(int, ids), CHUNK):
        found = {each: block for each, block in db.connection().execute(query.where(Tweet.id.in_(chunk)))}
        if found:
            yield written([(each, found[each]) for each in chunk if each in found], project, selection)


def by_source(db: Session, project: Project, selection: Selection) -> Files:
    """A tree that a file brought goes back into it even as a draft: leaving it out would delete it from the file."""
    with_crlf = source_files.with_crlf(db, project, selection.layer)
    for name, (own, others) in source_files.layout(db, project, selection.layer).items():
        parts: Iterator[str] = chain(
            _listed(db, project, replace(selection, drafts=True), own), _listed(db, project, selection, others)
        )
        parts = conllu_plus.as_imported(parts)
        if name in with_crlf:
            parts = (part.replace("\n", "\r\n") for part in parts)
        if first := next(parts, None):
            yield name, chain([first], parts)


def write_zip(files: Files, target: IO[bytes]) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, parts in files:
            with archive.open(name, "w", force_zip64=True) as file:
                file.writelines(map(str.encode, parts))
