"""Rates tweets as scrambled by the project's own parse, which finds them better than a detector does."""

from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.models import model_store
from treecreeper.annotator.store.tables import MODEL, Annotation, Project, StoredProbabilities
from treecreeper.errors import NotFoundError
from treecreeper.parser.card import Card
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.parser.suggestions.word_orders import rating
from treecreeper.ud import conllu
from treecreeper.ud.tree import Tree


def _usual_order(db: Session, project: Project) -> str | None:
    """The commonest in the real trees of the project's language that the model in use has learned from."""
    card: Card | None = None
    with suppress(NotFoundError, model_store.UnusableModelError):
        version = model_store.get_version(db, project, project.model_number)
        # The bundled model is for English, whose order is all but fixed.
        card = model_store.card_of(db, version) if version.folder else None
    counts = Counter[str]()
    while card and card.language == project.language:
        counts = sum((Counter(source.orders) for source in card.data if source.role == "main"), counts)
        card = card.base
    return max(counts, key=counts.__getitem__, default=None)


def ratings(db: Session, project: Project, parses: Iterable[tuple[int, Tree, Probabilities]]) -> dict[int, float]:
    """By tweet. Empty where the usual order is not known."""
    if not (usual := _usual_order(db, project)):
        return {}
    labels = project.scheme.clauses
    return {
        tweet_id: rating(tree, probabilities, labels, usual, project.language)
        for tweet_id, tree, probabilities in parses
        if len(tree.words) == len(probabilities.arcs)
    }


def stored_ratings(db: Session, project: Project, tweet_ids: Collection[int]) -> dict[int, float]:
    query = select(Annotation.tweet_id, Annotation.conllu, StoredProbabilities.packed).filter_by(layer=MODEL)
    query = query.where(Annotation.tweet_id.in_(tweet_ids), StoredProbabilities.tweet_id == Annotation.tweet_id)
    rows = db.execute(query).all()
    parses = ((each, conllu.read_tree(block), Probabilities.from_bytes(packed)) for each, block, packed in rows)
    return ratings(db, project, parses)
