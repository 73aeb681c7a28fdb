"""A second, small network can vote on heads, relations and tags. It errs in other places than the first does."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from treecreeper.parser.batching import batches
from treecreeper.parser.graph.heads import Views
from treecreeper.parser.graph.network import Network, Reading
from treecreeper.parser.vocabulary import Vocabulary


class Partner:
    def __init__(self, network: Network, known: Vocabulary, wanted: Vocabulary, weight: float) -> None:
        """`known` are its own labels, among which are all the `wanted` ones."""
        self.network, self.weight = network, weight
        # Relation 0 is the roots' in both, whatever its name.
        self.relations = [0, *map(known.deprel.index, wanted.deprel[1:])]
        self.tags = [*map(known.upos.index, wanted.upos)]

    def read(self, sentences: Sequence[Sequence[str]]) -> Reading:
        """For a batch of the other network's, in which its own encoder may find several sizes."""
        encoder, found = self.network.encoder, dict[int, Tensor]()
        features = encoder.prepare(sentences)
        for batch in batches([*map(encoder.size, features)], encoder.batch_budget):
            found.update(zip(batch, encoder([features[i] for i in batch]), strict=True))
        states = nn.utils.rnn.pad_sequence([found[i] for i in range(len(features))], batch_first=True)
        views: Views = self.network.heads(states)
        return Reading(self.network.heads, views, [*map(len, sentences)])


class Vote(Reading):
    """Logits are added, so a choice needs the support of both."""

    def __init__(self, first: Reading, partner: Partner, sentences: Sequence[Sequence[str]]) -> None:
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
        return torch.add(
            super().tags(column), self.second.tags(column)[..., self.partner.tags], alpha=self.partner.weight
        )
