"""A project's model versions: where they are, and loading them."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError
from safetensors import SafetensorError, safe_open
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

import treecreeper
from treecreeper.annotator.store.home import home_of
from treecreeper.annotator.store.tables import ModelVersion, Project
from treecreeper.errors import NotFoundError, UserError
from treecreeper.parser.card import CARD, VOCABULARY, WEIGHTS, Card, bundled_for, read_card
from treecreeper.parser.outside import Description, OutsideParser

if TYPE_CHECKING:
    from treecreeper.parser.pipeline import Pipeline


# The origin of a version that only names another parser, and the one file in its folder. No upload can hold that file.
OUTSIDE, DESCRIPTION = "outside", "outside.json"


class UnusableModelError(UserError):
    """The version has no network that we can read. Work that can do without it goes on."""


class DamagedModelError(UnusableModelError):
    def __init__(self, version: ModelVersion, cause: str) -> None:
        super().__init__(f"Model version {version.number} is damaged: {cause}. Restore its folder, or remove it.")


# Kept, as every edit asks for a version, and building a statement takes longer than running it.
_OF_PROJECT = select(ModelVersion).filter_by(project_id=bindparam("project"), removed=False)
_ALL = _OF_PROJECT.order_by(ModelVersion.number).execution_options(populate_existing=True)
_ONE = _ALL.filter_by(number=bindparam("number"))


def versions(db: Session, project: Project) -> Sequence[ModelVersion]:
    return db.scalars(_ALL, {"project": project.id}).all()


def get_version(db: Session, project: Project, number: int | None) -> ModelVersion:
    if not (version := db.scalar(_ONE, {"project": project.id, "number": number})):
        raise NotFoundError(
            f"This project has no model version {number}."
            if number
            else f"This project has no model for its language, {project.language}. Train, upload or promote one."
        )
    return version


def folder_of(db: Session, version: ModelVersion) -> Path:
    if version.folder:
        return home_of(db).models / version.folder
    return bundled_for(db.get_one(Project, version.project_id).scheme)


def card_of(db: Session, version: ModelVersion) -> Card:
    """Also checks, without loading the model, that its files are there and its weights are complete."""
    if version.origin == OUTSIDE:
        raise UnusableModelError(f"Version {version.number} is an outside parser, whose weights are not here.")
    folder = folder_of(db, version)
    if missing := [name for name in (CARD, VOCABULARY, WEIGHTS) if not (folder / name).is_file()]:
        raise DamagedModelError(version, f"it has no {missing[0]}" if folder.is_dir() else "its folder is missing")
    try:
        with safe_open(folder / WEIGHTS, "numpy"):
            return read_card(folder)
    except (SafetensorError, OSError):
        raise DamagedModelError(version, f"its {WEIGHTS} cannot be read") from None
    except UserError:
        raise DamagedModelError(version, f"its {CARD} cannot be read") from None


def description_of(db: Session, version: ModelVersion) -> Description:
    try:
        return Description.model_validate_json((folder_of(db, version) / DESCRIPTION).read_bytes())
    except (OSError, ValidationError):
        raise DamagedModelError(version, f"its {DESCRIPTION} cannot be read") from None


def facts_of(db: Session, version: ModelVersion) -> Card | Description:
    return description_of(db, version) if version.origin == OUTSIDE else card_of(db, version)


def own_model(db: Session, project: Project) -> ModelVersion | None:
    """The version in use, or where that is an outside parser, the newest of our own."""
    found = versions(db, project)
    in_use = next((each for each in found if each.number == project.model_number), None)
    if in_use and in_use.origin == OUTSIDE:
        return next((each for each in reversed(found) if each.origin != OUTSIDE), None)
    return in_use


def damage(db: Session, version: ModelVersion) -> str | None:
    try:
        facts_of(db, version)
    except DamagedModelError as error:
        return str(error)
    return None


def model_of(db: Session, version: ModelVersion) -> "Pipeline":
    card_of(db, version)
    folder = folder_of(db, version)
    try:
        return load(folder)
    except UserError as error:
        raise DamagedModelError(version, cause_within(folder, error)) from None


def cause_within(folder: Path, error: Exception) -> str:
    """Why a model did not load, without its place on the server."""
    cause = str(error).removeprefix(f"The model {folder.name} is damaged: ")
    return cause.replace(str(folder), "model").replace(folder.name, "model").rstrip(".")


@lru_cache(maxsize=3)
def load(folder: Path) -> "Pipeline":
    return treecreeper.load(folder)


@lru_cache(maxsize=2)
def outside_parser(description: Description) -> OutsideParser:
    return OutsideParser(description)
