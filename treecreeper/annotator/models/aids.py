"""A project's aids: the model of Romanised text, and the scrambling detector, which reads its spellings."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

from sqlalchemy.orm import Session

from treecreeper.annotator.store.home import home_of
from treecreeper.annotator.store.tables import Project
from treecreeper.errors import UserError
from treecreeper.parser.aids.aid_files import TITLES, Kind
from treecreeper.ud.tree import Tree

if TYPE_CHECKING:
    from treecreeper.parser.romanised.model import Romanised
    from treecreeper.parser.scrambling.detector import Detector


@lru_cache(maxsize=4)
def load(kind: Kind, path: Path) -> "Romanised | Detector":
    from treecreeper.parser.romanised.model import Romanised
    from treecreeper.parser.scrambling.detector import Detector

    return Romanised.load(path) if kind == "romanised" else Detector.load(path)


def file_of(db: Session, project: Project, kind: Kind) -> Path:
    if kind not in project.aids:
        raise UserError(f"This project has no {TITLES[kind]}. Add one under Models, or with `treecreeper aid add`.")
    path = home_of(db).models / str(project.aids[kind])
    if not path.is_file():
        raise UserError(f"The file of this project's {TITLES[kind]} is missing. Add the aid again, or remove it.")
    return path


def romanised(db: Session, project: Project) -> "Romanised":
    return cast("Romanised", load("romanised", file_of(db, project, "romanised")))


def detector(db: Session, project: Project) -> "Detector":
    return cast("Detector", load("detector", file_of(db, project, "detector")))


def spell(db: Session, project: Project, trees: Sequence[Tree], *, revise: bool = True) -> None:
    """In place, if the project has a model of Romanised text."""
    if "romanised" in project.aids:
        romanised(db, project).fill(trees, revise=revise)


def rate(db: Session, project: Project, trees: Sequence[Tree]) -> list[float]:
    """The probability that each is scrambled. Unrevised spellings do for that, and keep imports quick."""
    spell(db, project, copies := [tree.without_annotation() for tree in trees], revise=False)
    return detector(db, project).rate(copies)
