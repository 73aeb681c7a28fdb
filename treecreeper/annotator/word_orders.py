"""A project's word orders, beside those that its parser learns from."""

from collections import Counter

from sqlalchemy.orm import Session

from treecreeper.annotator import corpus
from treecreeper.annotator.exporting import Selection
from treecreeper.annotator.tables import Project
from treecreeper.ud.word_order import count_orders


def _count(db: Session, project: Project, selection: Selection) -> Counter[str]:
    trees = (tree for _, table in corpus.word_tables(db, project, selection) for tree in table.trees)
    return count_orders(trees, project.scheme.clauses)


def compare(db: Session, project: Project, selection: Selection) -> dict[str, Counter[str]]:
    """By a name for each: the training data, and then the selected trees."""
    training = {"gold train split": _count(db, project, Selection(split="train"))}
    return {name: counts for name, counts in training.items() if counts} | {"project": _count(db, project, selection)}
