"""A layer's trees as CoNLL-U, in the order of import."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from treecreeper.annotator.tables import GOLD, MODEL, SPLITS, Annotation, Project, State, Tweet
from treecreeper.annotator.tweets import CHUNK, visible
from treecreeper.ud import conllu
from treecreeper.ud.roots import RootForm, in_form


@dataclass(frozen=True)
class Selection:
    layer: str = GOLD
    split: str | None = None
    batch_id: int | None = None
    roots: RootForm = "keep"
    # Also trees that someone has begun and not submitted.
    drafts: bool = False

    def conditions(self, project: Project) -> list[ColumnElement[bool]]:
        wanted = [visible(project), Annotation.layer == self.layer]
        if self.drafts or self.layer == MODEL:
            wanted.append(Annotation.state != State.SKIPPED)
        else:
            # A partly annotated tree that was imported and not touched goes out as it came in.
            wanted.append((Annotation.state == State.SUBMITTED) | (Annotation.revision == 1))
        wanted += [Tweet.split == self.split] if self.split else []
        return wanted + ([Tweet.batch_id == self.batch_id] if self.batch_id else [])


def export(db: Session, project: Project, selection: Selection) -> Iterator[str]:
    """One query, so the result is the project at one moment."""
    query = select(Annotation.conllu).select_from(Tweet).join(Annotation).where(*selection.conditions(project))
    for blocks in db.scalars(query.order_by(Tweet.position), execution_options={"yield_per": CHUNK}).partitions():
        yield "".join(blocks if selection.roots == "keep" else (_converted(block, selection.roots) for block in blocks))


def _converted(block: str, roots: RootForm) -> str:
    # Most trees have one root, and need not be read.
    if block.count("\t0\t") < 2:
        return block
    return "".join(map(conllu.write, in_form(conllu.read_tree(block), roots)))


def count_by_split(db: Session, project: Project, selection: Selection) -> dict[str, int]:
    query = select(Tweet.split, func.count()).join(Annotation).where(*selection.conditions(project))
    return dict.fromkeys(SPLITS, 0) | {split: count for split, count in db.execute(query.group_by(Tweet.split))}


def file_name(project: Project, split: str | None) -> str:
    """As UD names its files."""
    name = re.sub(r"[\W_]+", "", project.name.lower()) or "treebank"
    return f"{project.language}_{name}-ud{f'-{split}' if split else ''}.conllu"


def write_zip(db: Session, project: Project, selection: Selection, target: IO[bytes]) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for split in SPLITS:
            with archive.open(file_name(project, split), "w", force_zip64=True) as file:
                for text in export(db, project, replace(selection, split=split)):
                    file.write(text.encode())
