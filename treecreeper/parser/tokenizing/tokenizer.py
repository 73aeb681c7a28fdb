"""A character bi-LSTM that marks where tokens start (Liu et al. 2018, section 3.1).

Spaces are read but never classified. A third class marks the start of a multiword token.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from treecreeper.parser.recipe import TokenizerSettings
from treecreeper.parser.tokenizing.characters import FEATURES, read_units
from treecreeper.parser.tokenizing.decoding import INSIDE, MULTIWORD, TOKEN, tokenize
from treecreeper.parser.tokenizing.multiwords import Expansions
from treecreeper.parser.tokenizing.variants import typed_variant
from treecreeper.ud.text import addresses, one_line
from treecreeper.ud.tree import Tree

_NOT_CLASSIFIED = -100
UNITS_PER_WORD = 6
_DROPPABLE = re.compile(r'[.,!?:;)"…/~*|-] [^\W\d]|[^\W\d] [.,!?:;("…/~*|-]|[.,!?:…] ["(:/<-]')
_CROWDED_SHARE = 0.3


@dataclass(slots=True)
class TokenizerExample:
    features: NDArray[np.int32]
    labels: NDArray[np.int64]
    auxiliary: bool

    @property
    def size(self) -> int:
        return len(self.labels)

    @property
    def words(self) -> int:
        return max(1, len(self.labels) // UNITS_PER_WORD)


def _crowded(text: str, chance: random.Random) -> str:
    """The text as a hasty writer would have it, with some of the spaces beside punctuation left out."""
    chunks = text.split(" ")
    for place, (left, right) in enumerate(pairwise(list(chunks))):
        drops = _DROPPABLE.fullmatch(f"{left[-1:]} {right[:1]}") and chance.random() < _CROWDED_SHARE
        # An address would swallow what follows it.
        if not drops or any(addresses(left)):
            chunks[place] += " "
    return "".join(chunks)


class Tokenizer(nn.Module):
    def __init__(self, settings: TokenizerSettings) -> None:
        super().__init__()
        self.settings = settings
        self.embedding = nn.EmbeddingBag(settings.rows, settings.embedding, mode="sum")
        nn.init.normal_(self.embedding.weight, std=0.02)
        self.auxiliary = nn.Parameter(torch.zeros(settings.embedding))
        self.lstm = nn.LSTM(settings.embedding, settings.hidden, batch_first=True, bidirectional=True)
        self.output = nn.Linear(2 * settings.hidden, 3)

    def forward(self, features: NDArray[np.int32], auxiliary: Sequence[bool] = ()) -> Tensor:
        """[texts, units, FEATURES] to [texts, units, 3]."""
        ids = torch.from_numpy(features).to(self.auxiliary.device).view(-1, FEATURES)
        weights = None
        if self.training:
            weights = (torch.rand(ids.shape) > self.settings.dropout).to(self.auxiliary)
        inputs = self.embedding(ids, per_sample_weights=weights).view(*features.shape[:2], -1)
        if auxiliary:
            inputs = inputs + torch.tensor(auxiliary).to(inputs)[:, None, None] * self.auxiliary
        logits: Tensor = self.output(self.lstm(inputs)[0])
        return logits.float()

    def loss(self, batch: list[TokenizerExample]) -> Tensor:
        logits = self(np.stack([example.features for example in batch]), [example.auxiliary for example in batch])
        labels = torch.from_numpy(np.concatenate([example.labels for example in batch])).to(logits.device)
        return nn.functional.cross_entropy(logits.flatten(0, 1), labels, reduction="sum")

    def examples(self, trees: Sequence[Tree], *, auxiliary: bool) -> list[TokenizerExample]:
        if not trees:
            return []
        chance = random.Random(len(trees))
        varied = chance.sample(trees, int(len(trees) * self.settings.variants)) if self.settings.variants else []
        trees = [*trees, *(typed_variant(tree, chance) for tree in varied)]
        texts = [one_line(tree.text) for tree in trees]
        crowded = [(tree, _crowded(text, chance)) for tree, text in zip(trees, texts, strict=True)]
        if extra := [pair for pair, text in zip(crowded, texts, strict=True) if pair[1] != text]:
            trees, texts = [*trees, *(tree for tree, _ in extra)], [*texts, *(text for _, text in extra)]
        units = read_units(texts, self.settings.rows)
        visible = np.flatnonzero([not character.isspace() for character in units.text])
        by_character = np.full(len(units.text), INSIDE)
        seen = 0
        for tree in trees:
            for token in tree.tokens():
                by_character[visible[seen + token.start]] = MULTIWORD if token.last > token.first else TOKEN
            seen += token.end
        labels = np.where(units.is_space, _NOT_CLASSIFIED, by_character[units.offsets])
        return [
            TokenizerExample(units.features[start:end], labels[start:end], auxiliary)
            for start, end in pairwise(units.bounds)
        ]

    @torch.inference_mode()
    def tokenize(self, texts: Sequence[str], expansions: Expansions) -> list[Tree]:
        """Unannotated trees for texts that are single lines, none of them empty."""
        return tokenize(texts, self.settings, lambda features: self(features).cpu().numpy(), expansions)
