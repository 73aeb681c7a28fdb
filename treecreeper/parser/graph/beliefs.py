"""From a batch's logits to calibrated probabilities, with later sentences joined to the first where one root is due."""

from collections.abc import Mapping

import torch
from torch import Tensor

from treecreeper.parser.graph.heads import IMPOSSIBLE
from treecreeper.parser.graph.network import BatchScores


class Beliefs:
    """In the shapes of `Heads`. `arcs` are on the log scale, for the decoder."""

    def __init__(self, scores: BatchScores, temperatures: Mapping[str, float]) -> None:
        self.scores, self.temperatures = scores, temperatures
        self.arcs = self._calibrated(scores.arcs(), "head").log_softmax(-1)

    def _calibrated(self, logits: Tensor, column: str) -> Tensor:
        return logits / self.temperatures.get(column, 1)

    def relations(self, heads: Tensor) -> Tensor:
        return self._calibrated(self.scores.relations(heads), "deprel").softmax(-1)

    def tags(self) -> Tensor:
        return self._calibrated(self.scores.tags("upos"), "upos").softmax(-1)


class JoinedBeliefs(Beliefs):
    """For a model that gives each sentence a root. Its belief in a later root becomes one in an arc from the first."""

    def __init__(self, scores: BatchScores, temperatures: Mapping[str, float], joining_relation: int) -> None:
        super().__init__(scores, temperatures)
        self.joining_relation = joining_relation
        places = torch.arange(self.arcs.shape[1], device=self.arcs.device)
        is_padding = places >= places.new_tensor(scores.lengths)[:, None]
        as_root = self.arcs[..., 0].masked_fill(is_padding, IMPOSSIBLE)
        # Words whose best head is the root tie at 0, and `argmax` takes the first.
        first = (as_root - self.arcs.amax(-1)).argmax(-1, keepdim=True)
        is_later = places > first
        self.first_root = (first + 1).expand_as(as_root)[..., None]
        moved = as_root.masked_fill(~is_later, IMPOSSIBLE)[..., None]
        joined = torch.logaddexp(self.arcs.gather(-1, self.first_root), moved)
        self.joining_share = (moved - joined).exp()
        self.arcs.scatter_(-1, self.first_root, joined)
        self.arcs[..., 0].masked_fill_(is_later, IMPOSSIBLE)

    def relations(self, heads: Tensor) -> Tensor:
        share = self.joining_share * (heads == self.first_root)
        relations = super().relations(heads) * (1 - share[..., None])
        relations[..., self.joining_relation] += share
        return relations
