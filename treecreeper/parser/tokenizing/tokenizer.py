"""A character bi-LSTM that marks where tokens start (Liu et al. 2018, section 3.1).

Spaces are read but never classified. `decoding` has the classes.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from treecreeper.parser.recipe import TokenizerSettings
from treecreeper.parser.tokenizing.characters import FEATURES
from treecreeper.parser.tokenizing.decoding import count_classes
from treecreeper.parser.tokenizing.examples import TokenizerExample, examples
from treecreeper.parser.tokenizing.multiwords import Expansions
from treecreeper.parser.tokenizing.runs import RunTokenizer
from treecreeper.ud.tree import Tree


class Tokenizer(nn.Module):
    def __init__(self, settings: TokenizerSettings) -> None:
        super().__init__()
        self.settings = settings
        self.embedding = nn.EmbeddingBag(settings.rows, settings.embedding, mode="sum")
        nn.init.normal_(self.embedding.weight, std=0.02)
        self.auxiliary = nn.Parameter(torch.zeros(settings.embedding))
        self.lstm = nn.LSTM(settings.embedding, settings.hidden, batch_first=True, bidirectional=True)
        self.output = nn.Linear(2 * settings.hidden, count_classes(settings))

    def forward(self, features: NDArray[np.int32], auxiliary: Sequence[bool] = ()) -> Tensor:
        """[texts, units, FEATURES] to [texts, units, classes]."""
        ids = torch.from_numpy(features).to(self.auxiliary.device).view(-1, FEATURES)
        weights = None
        if self.training:
            weights = (torch.rand(ids.shape) > self.settings.dropout).to(self.auxiliary)
        inputs = self.embedding(ids, per_sample_weights=weights).view(*features.shape[:2], -1)
        if auxiliary:
            inputs = inputs + torch.tensor(auxiliary).to(inputs)[:, None, None] * self.auxiliary
        return self.read(inputs)

    def read(self, inputs: Tensor) -> Tensor:
        """[texts, units, embedding] to [texts, units, classes]."""
        logits: Tensor = self.output(self.lstm(inputs)[0])
        return logits.float()

    def loss(self, batch: list[TokenizerExample]) -> Tensor:
        logits = self(np.stack([example.features for example in batch]), [example.auxiliary for example in batch])
        labels = torch.from_numpy(np.concatenate([example.labels for example in batch])).to(logits.device)
        return nn.functional.cross_entropy(logits.flatten(0, 1), labels, reduction="sum")

    def examples(self, trees: Sequence[Tree], *, auxiliary: bool) -> list[TokenizerExample]:
        return examples(trees, self.settings, auxiliary=auxiliary)

    @torch.inference_mode()
    def tokenize(self, texts: Sequence[str], expansions: Expansions) -> list[Tree]:
        """Unannotated trees for texts that are not blank."""
        return RunTokenizer(self.settings, lambda features: self(features).cpu().numpy(), expansions).tokenize(texts)
