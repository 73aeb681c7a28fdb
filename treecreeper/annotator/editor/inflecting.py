"""Finds what a model knows of lemmas and features. Its vocabulary is enough, so no network is loaded."""

from functools import lru_cache
from pathlib import Path

from sqlalchemy.orm import Session

from treecreeper.annotator.models import model_store
from treecreeper.annotator.store.tables import Project
from treecreeper.errors import NotFoundError
from treecreeper.parser.card import VOCABULARY
from treecreeper.parser.suggestions.analyses import ModelAnalyses
from treecreeper.parser.suggestions.morphology import Morphology
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.parser.vocabulary import Vocabulary
from treecreeper.ud.conventions.grammar import Grammar


@lru_cache(maxsize=8)
def _morphology(folder: Path, grammar: Grammar | None) -> Morphology:
    return Morphology(Vocabulary.model_validate_json((folder / VOCABULARY).read_bytes()), grammar)


# Each edit of a tweet asks the same of the model.
_analyses = lru_cache(maxsize=128)(ModelAnalyses)


def model_analyses(
    db: Session, project: Project, version: int | None, grammar: Grammar | None, probabilities: Probabilities | None
) -> ModelAnalyses | None:
    """From the version that gave the probabilities. If that is gone, the project's present one lends its tables."""
    for number in filter(None, (version, project.model_number)):
        try:
            folder = model_store.folder_of(db, model_store.get_version(db, project, number))
            return _analyses(_morphology(folder, grammar), probabilities)
        except (NotFoundError, OSError, ValueError):
            # The version is removed or damaged, which the Models page says. Editing needs none.
            continue
    return None
