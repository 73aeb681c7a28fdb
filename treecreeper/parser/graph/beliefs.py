"""From a batch's logits to calibrated probabilities, with later sentences joined to the first where one root is due."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.graph.scores import IMPOSSIBLE, Logits, Scores
from treecreeper.parser.suggestions.line_cues import discourage_crossing
from treecreeper.ud.tree import Tree

Shares = NDArray[np.float32]


def row_maxima(logits: Logits) -> Logits:
    """Along the last axis, which is kept. On short rows NumPy's `reduceat` is twice as quick as its `max`."""
    firsts = np.arange(0, logits.size, logits.shape[-1])
    return np.maximum.reduceat(logits.ravel(), firsts).reshape(*logits.shape[:-1], 1)


def softmax(logits: Logits) -> Shares:
    shares: Shares = np.exp(logits - row_maxima(logits))
    shares /= np.einsum("...i->...", shares)[..., None]
    return shares


class Beliefs:
    """In the shapes of `Heads`. `arcs` are calibrated logits: the decoder does not need them to add up."""

    def __init__(self, trees: Sequence[Tree], scores: Scores, temperatures: Mapping[str, float]) -> None:
        self.scores, self.temperatures = scores, temperatures
        self.arcs = self._calibrated(scores.arcs(), "head")
        discourage_crossing(trees, self.arcs)

    def _calibrated(self, logits: Logits, column: str) -> Logits:
        return logits / np.float32(self.temperatures.get(column, 1))

    def heads(self) -> Shares:
        return softmax(self.arcs)

    def relations(self, heads: NDArray[np.int64]) -> Shares:
        return softmax(self._calibrated(self.scores.relations(heads), "deprel"))

    def relation_ranks(self, heads: NDArray[np.int64]) -> Logits:
        """Numbers that are in the order of `relations`, and may cost less."""
        return self.scores.relations(heads)

    def tags(self) -> Shares:
        return softmax(self._calibrated(self.scores.tags("upos"), "upos"))


class JoinedBeliefs(Beliefs):
    """For a model that gives each sentence a root. Its belief in a later root becomes one in an arc from the first."""

    def __init__(
        self, trees: Sequence[Tree], scores: Scores, temperatures: Mapping[str, float], joining_relation: int
    ) -> None:
        super().__init__(trees, scores, temperatures)
        self.joining_relation = joining_relation
        self.arcs -= row_maxima(self.arcs)
        rows, places = np.arange(len(self.arcs)), np.arange(self.arcs.shape[1])
        is_padding = places >= np.array(scores.lengths)[:, None]
        as_root = np.where(is_padding, IMPOSSIBLE, self.arcs[..., 0])
        # Words whose best head is the root tie at 0, and `argmax` takes the first.
        self.first_root = as_root.argmax(-1) + 1
        is_later = places >= self.first_root[:, None]
        moved = np.where(is_later, as_root, IMPOSSIBLE)
        joined = np.logaddexp(self.arcs[rows, :, self.first_root], moved)
        self.joining_share = np.exp(moved - joined)
        self.arcs[rows, :, self.first_root] = joined
        self.arcs[..., 0][is_later] = IMPOSSIBLE

    def relations(self, heads: NDArray[np.int64]) -> Shares:
        share = self.joining_share[..., None] * (heads == self.first_root[:, None, None])
        relations = super().relations(heads)
        relations *= 1 - share[..., None]
        relations[..., self.joining_relation] += share
        return relations

    def relation_ranks(self, heads: NDArray[np.int64]) -> Logits:
        return self.relations(heads)
