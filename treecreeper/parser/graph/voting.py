"""A second, small network can vote on heads, relations and tags. It errs in other places than the first does."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from treecreeper.parser.graph.heads import Views
from treecreeper.parser.graph.network import BatchScores, Network
from treecreeper.parser.vocabulary import Vocabulary


class Partner:
    def __init__(self, network: Network, known: Vocabulary, wanted: Vocabulary, weight: float) -> None:
        """`known` are its own labels, among which are all the `wanted` ones."""
        self.network, self.weight = network, weight
        # Relation 0 is the roots' in both, whatever its name.
        self.relations = [0, *map(known.deprel.index, wanted.deprel[1:])]
        self.tags = [*map(known.upos.index, wanted.upos)]

    def read(self, sentences: Sequence[Sequence[str]]) -> BatchScores:
        """For a batch of the other network's, in which its own encoder may find several sizes."""
        encoder = self.network.encoder
        states = nn.utils.rnn.pad_sequence(encoder.in_batches(sentences, encoder), batch_first=True)
        views: Views = self.network.heads(states)
        return BatchScores(self.network.heads, views, [*map(len, sentences)])


class Vote(BatchScores):
    """Logits are added, so a choice needs the support of both."""

    def __init__(self, first: BatchScores, partner: Partner, sentences: Sequence[Sequence[str]]) -> None:
        super().__init__(first.heads, first.views, first.lengths)
        self.partner, self.second = partner, partner.read(sentences)

    def arcs(self) -> Tensor:
        return torch.add(super().arcs(), self.second.arcs(), alpha=self.partner.weight)

    def relations(self, heads: Tensor) -> Tensor:
        theirs = self.second.relations(heads)[..., self.partner.relations]
        return torch.add(super().relations(heads), theirs, alpha=self.partner.weight)

    def tags(self, column: str) -> Tensor:
        if column != "upos":
            return super().tags(column)
        theirs = self.second.tags(column)[..., self.partner.tags]
        return torch.add(super().tags(column), theirs, alpha=self.partner.weight)
