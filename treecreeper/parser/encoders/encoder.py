"""Encoders give each word of a sentence a vector in context, from its pieces (see `pieces`)."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from treecreeper.parser.batching import batches
from treecreeper.parser.encoders.pieces import hashed_rows, number_types
from treecreeper.parser.recipe import CharacterSettings, HashedSettings

Features = NDArray[np.int32]
# The first of the hashed features stand for the whole word.
_WORD_FEATURES = 2


class Encoder(nn.Module, ABC):
    width: int
    # How many units of `size` a batch holds when parsing.
    batch_budget: int
    # How many threads it gains from. None is all.
    threads: int | None = None

    def __init__(self, input_width: int) -> None:
        super().__init__()
        # Marks sentences of other treebanks, so that their conventions are not taken for the main one's.
        self.auxiliary = nn.Parameter(torch.zeros(input_width))

    def mark(self, inputs: Tensor, auxiliary: Sequence[bool]) -> Tensor:
        return inputs + torch.tensor(auxiliary).to(inputs)[:, None, None] * self.auxiliary if auxiliary else inputs

    @abstractmethod
    def prepare(self, sentences: Sequence[Sequence[str]]) -> list[Features]:
        """For each sentence, a row of numbers for each word."""

    @abstractmethod
    def size(self, features: Features) -> int:
        """Sentences of the same size can share a batch."""

    @abstractmethod
    def forward(self, batch: Sequence[Features], auxiliary: Sequence[bool] = ()) -> Tensor:
        """[sentences, words, width]"""

    def in_batches(self, sentences: Sequence[Sequence[str]], read: Callable[[list[Features]], Tensor]) -> list[Tensor]:
        """Each sentence's row of what `read` gives for its batch, with any padding."""
        features = self.prepare(sentences) if sentences else []
        found = dict[int, Tensor]()
        for batch in batches([*map(self.size, features)], self.batch_budget):
            found.update(zip(batch, read([features[i] for i in batch]), strict=True))
        return [found[index] for index in range(len(features))]


class RecurrentEncoder(Encoder, ABC):
    """A vector for each word by itself, under residual BiLSTM layers."""

    batch_budget, threads = 2048, 1

    def __init__(self, settings: HashedSettings | CharacterSettings) -> None:
        super().__init__(settings.embedding)
        widths = [settings.embedding, *[2 * settings.hidden] * settings.layers]
        self.width = widths[-1]
        self.norms = nn.ModuleList(nn.LayerNorm(width) for width in widths)
        self.layers = nn.ModuleList(
            nn.LSTM(width, settings.hidden, batch_first=True, bidirectional=True) for width in widths[:-1]
        )
        self.dropout = nn.Dropout1d(settings.dropout)

    def size(self, features: Features) -> int:
        return len(features)

    def in_context(self, words: Tensor, auxiliary: Sequence[bool]) -> Tensor:
        states = self.mark(words, auxiliary)
        for depth, (norm, layer) in enumerate(zip(self.norms, self.layers, strict=False)):
            inputs = norm(states)
            output = layer(self.dropout(inputs.mT).mT if self.training else inputs)[0]
            states = states + output if depth else output
        encoded: Tensor = self.norms[-1](states)
        return encoded


class HashedEncoder(RecurrentEncoder):
    """Reads each word as a sum of hashed embeddings."""

    def __init__(self, settings: HashedSettings) -> None:
        super().__init__(settings)
        self.settings = settings
        self.embedding = nn.EmbeddingBag(settings.rows, settings.embedding, mode="sum")
        nn.init.normal_(self.embedding.weight, std=0.02)

    def prepare(self, sentences: Sequence[Sequence[str]]) -> list[Features]:
        types, places, ranges = number_types(sentences)
        rows = hashed_rows(types, self.settings.rows)[places]
        return [rows[start:end] for start, end in ranges]

    def forward(self, batch: Sequence[Features], auxiliary: Sequence[bool] = ()) -> Tensor:
        ids = torch.from_numpy(np.concatenate(batch)).to(self.auxiliary.device)
        weights = None
        if self.training:
            # Hiding the word itself teaches the network to read unknown words by their parts.
            weights = (torch.rand(ids.shape) > self.settings.word_dropout / 2).to(self.auxiliary)
            weights[:, :_WORD_FEATURES] = (torch.rand(len(ids), 1) > self.settings.word_dropout).to(weights)
        words = self.embedding(ids, per_sample_weights=weights)
        return self.in_context(words.view(len(batch), len(batch[0]), -1), auxiliary)
