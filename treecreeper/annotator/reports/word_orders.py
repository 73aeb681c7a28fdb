"""A project's word orders, beside those that its parser learns from."""

from collections import Counter

from sqlalchemy.orm import Session

from treecreeper.annotator.models import model_store
from treecreeper.annotator.store.tables import Project
from treecreeper.annotator.treebank import corpus
from treecreeper.annotator.treebank.exporting import Selection
from treecreeper.ud.analysis.word_order import count_orders


def _count(db: Session, project: Project, selection: Selection) -> Counter[str]:
    trees = (tree for _, table in corpus.word_tables(db, project, selection) for tree in table.trees)
    return count_orders(trees, project.scheme.clauses)


def _learned_from(db: Session, project: Project) -> dict[str, Counter[str]]:
    """By the card of the model in use, and of those that it was fine-tuned from."""
    if not project.model_number:
        return {}
    try:
        cards = [model_store.card_of(db, model_store.get_version(db, project, project.model_number))]
    except model_store.UnusableModelError:
        return {}
    while cards[0].base:
        cards.insert(0, cards[0].base)
    return {source.name: Counter(source.orders) for card in cards for source in card.data}


def compare(db: Session, project: Project, selection: Selection) -> dict[str, Counter[str]]:
    """By a name for each: the training data, and then the selected trees."""
    training = _learned_from(db, project) | {"gold train split": _count(db, project, Selection(split="train"))}
    return {name: counts for name, counts in training.items() if counts} | {"project": _count(db, project, selection)}
