"""The tagger, lemmatizer and graph parser: one encoder under one set of heads."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from treecreeper.parser.encoders.encoder import Encoder, Features
from treecreeper.parser.graph.heads import Heads, Views
from treecreeper.parser.graph.targets import Example, Targets
from treecreeper.parser.recipe import HeadSettings
from treecreeper.parser.vocabulary import Vocabulary


class BatchScores:
    """The logits for one batch, in the shapes of `Heads`."""

    def __init__(self, heads: Heads, views: Views, lengths: list[int]) -> None:
        self.heads, self.views, self.lengths = heads, views, lengths

    def tensor(self, array: NDArray[np.number]) -> Tensor:
        return torch.from_numpy(array).to(self.views.tag.device)

    def arcs(self) -> Tensor:
        return self.heads.arcs(self.views, self.lengths)

    def relations(self, heads: Tensor) -> Tensor:
        return self.heads.relations(self.views, heads)

    def tags(self, column: str) -> Tensor:
        return self.heads.tags(self.views, column)

    def against(self, sentences: Sequence[Targets]) -> dict[str, tuple[Tensor, Tensor, Tensor]]:
        """For each column: the logits, the wanted choices, and their weights."""
        targets = np.zeros((len(sentences), max(self.lengths)), sentences[0].dtype)
        for row, words in zip(targets, sentences, strict=True):
            row[: len(words)] = words

        def wanted(column: str) -> tuple[Tensor, Tensor]:
            ids, weights = targets[column].astype(np.int64), targets[f"{column}_weight"].astype(np.float32)
            return self.tensor(ids), self.tensor(weights)

        logits = {column: self.tags(column) for column in self.heads.tag_outputs}
        logits |= {"head": self.arcs(), "deprel": self.relations(wanted("head")[0])}
        return {column: (values, *wanted(column)) for column, values in logits.items()}


class Network(nn.Module):
    def __init__(self, encoder: Encoder, settings: HeadSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.encoder = encoder
        self.heads = Heads(settings, encoder.width, vocabulary)
        self.loss_weights = dict.fromkeys(("lemma", "feats", "xpos"), settings.morphology)

    def read(self, batch: Sequence[Features], auxiliary: Sequence[bool] = ()) -> BatchScores:
        return BatchScores(self.heads, self.heads(self.encoder(batch, auxiliary)), [*map(len, batch)])

    def loss(self, batch: list[Example]) -> Tensor:
        scores = self.read([example.features for example in batch], [example.auxiliary for example in batch])
        outputs = scores.against([example.targets for example in batch])
        losses = [self.loss_weights.get(column, 1) * cross_entropy(*output) for column, output in outputs.items()]
        return torch.stack(losses).sum()


def cross_entropy(logits: Tensor, choices: Tensor, weights: Tensor) -> Tensor:
    return -(logits.log_softmax(-1).gather(-1, choices) * weights).sum()
