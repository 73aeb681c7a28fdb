"""A project's model versions: where they are, and loading them."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import select
from sqlalchemy.orm import Session

import treecreeper
from treecreeper.annotator.store.home import home_of
from treecreeper.annotator.store.tables import ModelVersion, Project
from treecreeper.errors import NotFoundError
from treecreeper.parser.card import BUNDLED

if TYPE_CHECKING:
    from treecreeper.parser.model import Model


def versions(db: Session, project: Project) -> Sequence[ModelVersion]:
    return db.scalars(select(ModelVersion).filter_by(project_id=project.id).order_by(ModelVersion.number)).all()


def get_version(db: Session, project: Project, number: int | None) -> ModelVersion:
    if not (version := db.scalar(select(ModelVersion).filter_by(project_id=project.id, number=number))):
        raise NotFoundError(
            f"This project has no model version {number}."
            if number
            else f"This project has no model for its language, {project.language}. Train one, or upload one."
        )
    return version


def folder_of(db: Session, version: ModelVersion) -> Path:
    return home_of(db).models / version.folder if version.folder else BUNDLED


@lru_cache(maxsize=2)
def load(folder: Path) -> "Model":
    return treecreeper.load(folder)
