"""Prediction with the network in torch: for large or odd networks, and while training."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from treecreeper.parser import hardware
from treecreeper.parser.batching import batches
from treecreeper.parser.card import Card
from treecreeper.parser.encoders.pieces import pieces_of
from treecreeper.parser.graph.network import BatchScores, Network
from treecreeper.parser.graph.prediction import Predictor
from treecreeper.parser.graph.scores import Logits, Scores
from treecreeper.parser.graph.voting import Partner, Vote
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.parser.vocabulary import Vocabulary
from treecreeper.ud.conventions.grammar import Grammar
from treecreeper.ud.tree import Tree


class _TorchScores:
    def __init__(self, batch: BatchScores, rows: list[int]) -> None:
        self.batch, self.rows = batch, rows
        self.lengths = [batch.lengths[row] for row in rows]
        self.columns: Collection[str] = list(batch.heads.tag_outputs)

    def _own_rows(self, logits: torch.Tensor) -> Logits:
        return logits.cpu().numpy()[self.rows]

    def arcs(self) -> Logits:
        return self._own_rows(self.batch.arcs())

    def relations(self, heads: NDArray[np.int64]) -> Logits:
        of_batch = np.zeros((len(self.batch.lengths), *heads.shape[1:]), np.int64)
        of_batch[self.rows] = heads
        return self._own_rows(self.batch.relations(self.batch.tensor(of_batch)))

    def tags(self, column: str) -> Logits:
        return self._own_rows(self.batch.tags(column))

    def only(self, rows: list[int]) -> Scores:
        return _TorchScores(self.batch, [self.rows[row] for row in rows])


class TorchPredictor(Predictor):
    def __init__(self, network: Network, vocabulary: Vocabulary, card: Card) -> None:
        super().__init__(vocabulary, card)
        self.network = network
        self.partner: Partner | None = None

    def read(self, trees: Sequence[Tree]) -> Iterator[tuple[list[int], BatchScores]]:
        """Like `scored`, in tensors."""
        encoder, sentences = self.network.encoder, [*map(pieces_of, trees)]
        features = encoder.prepare(sentences) if sentences else []
        for batch in batches([*map(encoder.size, features)], encoder.batch_budget):
            scores = self.network.read([features[i] for i in batch])
            yield batch, Vote(scores, self.partner, [sentences[i] for i in batch]) if self.partner else scores

    def scored(self, trees: Sequence[Tree]) -> Iterator[tuple[list[int], Scores]]:
        for batch, scores in self.read(trees):
            yield batch, _TorchScores(scores, list(range(len(batch))))

    def fill(
        self,
        trees: Sequence[Tree],
        *,
        single_root: bool,
        grammar: Grammar | None = None,
        with_probabilities: bool = False,
        unwanted: Collection[str] = (),
    ) -> list[Probabilities | None]:
        with torch.inference_mode(), hardware.threads(self.network.encoder.threads):
            return super().fill(
                trees,
                single_root=single_root,
                grammar=grammar,
                with_probabilities=with_probabilities,
                unwanted=unwanted,
            )
