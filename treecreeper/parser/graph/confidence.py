"""How sure the model is of each word of a finished tree. No torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.graph.beliefs import Beliefs, Shares
from treecreeper.parser.vocabulary import Vocabulary
from treecreeper.ud.tree import Tree, Word


def _analysis(word: Word) -> tuple[int | None, str, str]:
    return word.head, word.deprel, word.upos


@dataclass(slots=True)
class RatedTree(Tree):
    """A tree that asks the model for its confidence. Other trees do not pay for that."""

    ratings: list[tuple[tuple[int | None, str, str], float]] = field(default_factory=list)

    def confidences(self) -> list[float | None]:
        """None for a word that the model has not rated, or that a scheme's rule has changed since."""
        if not self.ratings:
            return [None] * len(self.words)
        pairs = zip(self.words, self.ratings, strict=True)
        return [share if rated == _analysis(word) else None for word, (rated, share) in pairs]


def rate_words(batch: Sequence[Tree], beliefs: Beliefs, names: Vocabulary) -> None:
    """A word's rating is the product of the probabilities of its head, its relation and its tag."""
    trees = [tree for tree in batch if isinstance(tree, RatedTree)]
    if len(trees) < len(batch):
        return
    words = [word for tree in trees for word in tree.words]
    is_word = np.arange(beliefs.arcs.shape[1]) < np.array([len(tree.words) for tree in trees])[:, None]
    heads = np.zeros(is_word.shape, np.int64)
    heads[is_word] = [word.head or 0 for word in words]

    def chosen(shares: Shares, places: NDArray[np.int64]) -> Shares:
        """A label that a rule has set and the model does not know has the place -1."""
        return np.where(places < 0, np.float32(0), shares[(*is_word.nonzero(), places)])

    def places_in(labels: list[str], column: str) -> NDArray[np.int64]:
        known = {label: place for place, label in enumerate(labels)}
        return np.array([known.get(getattr(word, column), -1) for word in words])

    shares = chosen(beliefs.heads(), heads[is_word])
    shares *= chosen(beliefs.relations(heads[..., None])[:, :, 0], places_in(names.deprel, "deprel"))
    if names.upos:
        shares *= chosen(beliefs.tags(), places_in(names.upos, "upos"))
    in_order = iter(shares.clip(max=1).tolist())
    for tree in trees:
        tree.ratings = list(zip(map(_analysis, tree.words), in_order, strict=False))
