"""How likely a tweet is to be scrambled, by a parser's probabilities. Its best tree alone misses most such clauses."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.ud.analysis.word_order import is_in_language
from treecreeper.ud.conventions.scheme import Clauses
from treecreeper.ud.tree import Tree, universal

# This many expected clauses rate one half. A parser has seen few scrambled clauses, and gives them little credit.
_EVEN_ODDS = 0.05


@lru_cache(maxsize=64)
def _among(names: tuple[str, ...], wanted: tuple[str, ...]) -> NDArray[np.float32]:
    return np.array([universal(name) in wanted for name in names], np.float32)


@lru_cache(maxsize=128)
def _sides(count: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """[dependents, heads]: 1 where the dependent is not after its head, and 1 where it is not before."""
    not_before = np.tri(count, dtype=np.float32)
    return not_before.T.copy(), not_before


def _arcs_with(probabilities: Probabilities, relations: list[str]) -> NDArray[np.float32]:
    """[dependents, heads], over the words."""
    is_wanted = _among(tuple(probabilities.relation_names), tuple(relations)).take(probabilities.relation_ids)
    labelled = np.einsum("dhc,dhc->dh", probabilities.relations, is_wanted)
    return np.asarray(probabilities.arcs * labelled)[:, 1:]


def unusual_clauses(tree: Tree, probabilities: Probabilities, labels: Clauses, usual: str, language: str) -> float:
    """The expected number of transitive clauses that are not in the `usual` order, such as SOV."""
    is_verb = probabilities.tags @ _among(tuple(probabilities.tag_names), tuple(labels.verbs))
    subjects = _arcs_with(probabilities, labels.subjects)
    # An object that is a clause has a fixed place.
    objects = _arcs_with(probabilities, labels.objects) * (1 - is_verb)[:, None]
    in_any_order = subjects.sum(0) * objects.sum(0) - (subjects * objects).sum(0)
    before, after = _sides(len(subjects))
    first, second = (
        (before if usual.index(role) < usual.index("V") else after) * (subjects if role == "S" else objects)
        for role in usual.replace("V", "")
    )
    in_usual_order = ((first.cumsum(0) - first) * second).sum(0)
    counts = is_verb * [is_in_language(word, language) for word in tree.words]
    return max(0.0, float(counts @ (in_any_order - in_usual_order)))


def rating(tree: Tree, probabilities: Probabilities, labels: Clauses, usual: str, language: str) -> float:
    """From 0 to 1, as a detector's."""
    expected = unusual_clauses(tree, probabilities, labels, usual, language)
    return expected / (expected + _EVEN_ODDS)
