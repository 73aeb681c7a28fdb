"""The tagger, lemmatizer and graph parser: one encoder under one set of heads."""

import numpy as np
import torch
from torch import Tensor, nn

from treecreeper.parser.encoders import Encoder
from treecreeper.parser.heads import Heads, Views
from treecreeper.parser.recipe import HeadSettings
from treecreeper.parser.targets import TARGET, Example
from treecreeper.parser.vocabulary import Vocabulary

# Lemmas and features are easy, and should not draw the encoder away from the trees.
_LOSS_WEIGHTS = {"lemma": 0.3, "feats": 0.3, "xpos": 0.3}


class Network(nn.Module):
    def __init__(self, encoder: Encoder, settings: HeadSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.encoder = encoder
        self.heads = Heads(settings, encoder.width, vocabulary)

    def outputs(self, batch: list[Example]) -> dict[str, tuple[Tensor, Tensor, Tensor]]:
        """For each column: the logits, the wanted choices, and their weights."""
        views: Views = self.heads(
            self.encoder([example.features for example in batch], [example.auxiliary for example in batch])
        )
        lengths = [example.words for example in batch]
        targets = np.zeros((len(batch), max(lengths)), TARGET)
        for row, example in zip(targets, batch, strict=True):
            row[: example.words] = example.targets

        def wanted(column: str) -> tuple[Tensor, Tensor]:
            ids, weights = targets[column].astype(np.int64), targets[f"{column}_weight"].astype(np.float32)
            return torch.from_numpy(ids).to(views.tag.device), torch.from_numpy(weights).to(views.tag.device)

        logits = {column: self.heads.tags(views, column) for column in self.heads.tag_outputs}
        logits["head"] = self.heads.arcs(views, lengths)
        logits["deprel"] = self.heads.relations(views, wanted("head")[0])
        return {column: (values, *wanted(column)) for column, values in logits.items()}

    def loss(self, batch: list[Example]) -> Tensor:
        losses = [
            _LOSS_WEIGHTS.get(column, 1) * cross_entropy(*output) for column, output in self.outputs(batch).items()
        ]
        return torch.stack(losses).sum()


def cross_entropy(logits: Tensor, choices: Tensor, weights: Tensor) -> Tensor:
    return -(logits.log_softmax(-1).gather(-1, choices) * weights).sum()
