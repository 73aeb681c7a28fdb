"""The networks that tell scrambled sentences from canonical ones."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import torch
from pydantic import BaseModel, NonNegativeInt
from torch import Tensor, nn

from treecreeper.parser.aids.aid_files import load_aid, save_aid
from treecreeper.parser.aids.classifiers import Classifier
from treecreeper.parser.encoders.encoder import Encoder, Features, HashedEncoder
from treecreeper.parser.encoders.pretrained import Source, load_pretrained
from treecreeper.parser.encoders.transformer import TransformerEncoder
from treecreeper.parser.recipe import HashedSettings, TransformerSettings
from treecreeper.ud.text import addresses
from treecreeper.ud.tree import Tree

_WIDTHS, _FILTERS = (3, 4, 5), 100
# Stand around each sentence, so that the filters can tell which words begin and end it.
_OPENING, _CLOSING = ["<s>"] * 2, ["</s>"] * 2
_HIDDEN = 256


class _WordsAlone(HashedSettings):
    layers: NonNegativeInt = 0


_WORDS = _WordsAlone(kind="hashed", rows=4096, embedding=32, hidden=16, dropout=0, word_dropout=0.1)
_IN_CONTEXT = TransformerSettings(kind="transformer", names={}, word_dropout=0.03)


class DetectorCard(BaseModel):
    canonical: int
    scrambled: int
    # What the convolutional detector reads each known word as.
    readings: dict[str, str]


def _words(tree: Tree) -> list[str]:
    """Without the marks, emoji, hashtags and addresses at the end, which would pass for phrases after the verb."""
    words = [word.reading for word in tree.words]
    while len(words) > 1 and (not words[-1][0].isalnum() or any(addresses(words[-1]))):
        words.pop()
    return [*map(str.lower, words)]


class Detector(Classifier, ABC):
    """Its first decision is the one about the whole sentence."""

    def __init__(self, card: DetectorCard, encoder: Encoder) -> None:
        super().__init__(encoder)
        self.card = card

    @abstractmethod
    def pieces(self, tree: Tree) -> list[str]: ...

    def further_answers(self, words: list[str], original: list[str]) -> list[int]:
        """The right classes of its decisions after the first, given the pieces of a sentence and of its original."""
        return []

    def rate(self, trees: Sequence[Tree]) -> list[float]:
        """The probability that each is scrambled. Only the words are read."""
        return [float(found[0, 1]) for found in self.probabilities([*map(self.pieces, trees)])]

    def save(self, path: Path) -> None:
        save_aid(path, "detector", self.card, self)

    @staticmethod
    def load(path: Path) -> "Detector":
        def build(text: str, source: Source | None) -> Detector:
            card = DetectorCard.model_validate_json(text)
            return (PretrainedDetector(card, source) if source else ConvolutionalDetector(card)).settled()

        return load_aid(path, "detector", build)


class ConvolutionalDetector(Detector):
    """The classifier of Kim (2014)."""

    def __init__(self, card: DetectorCard) -> None:
        super().__init__(card, HashedEncoder(_WORDS))
        self.filters = nn.ModuleList(nn.Linear(width * _WORDS.embedding, _FILTERS) for width in _WIDTHS)
        self.dropout = nn.Dropout(0.5)
        self.output = nn.Linear(len(_WIDTHS) * _FILTERS, 2)

    def pieces(self, tree: Tree) -> list[str]:
        return [*_OPENING, *(self.card.readings.get(word, "?") for word in _words(tree)), *_CLOSING]

    def forward(self, batch: Sequence[Features], auxiliary: Sequence[bool] = ()) -> Tensor:
        words = self.encoder(batch)
        # Linear layers over windows, since torch compiles a convolution anew for each length.
        found = [
            filters(words.unfold(1, width, 1).flatten(2)).amax(1, keepdim=True)
            for width, filters in zip(_WIDTHS, self.filters, strict=True)
        ]
        logits: Tensor = self.output(self.dropout(torch.cat(found, -1).relu()))
        return logits


class PretrainedDetector(Detector):
    """It also decides whether each side of each word is a seam, which teaches it more than one answer a sentence."""

    first_weight = 10

    def __init__(self, card: DetectorCard, source: Source) -> None:
        super().__init__(card, TransformerEncoder(_IN_CONTEXT, *load_pretrained(source)))
        self.output = nn.Sequential(nn.Linear(self.encoder.width, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 3))

    def pieces(self, tree: Tree) -> list[str]:
        return [f" {word}" for word in _words(tree)]

    def further_answers(self, words: list[str], original: list[str]) -> list[int]:
        """For each word, whether its left neighbour is new to it, and whether its right one is."""
        known = {*pairwise(["", *original, ""])}
        is_new = [int(pair not in known) for pair in pairwise(["", *words, ""])]
        return [side for sides in pairwise(is_new) for side in sides]

    def forward(self, batch: Sequence[Features], auxiliary: Sequence[bool] = ()) -> Tensor:
        odds: Tensor = self.output(self.encoder(batch)).float()  # [sentences, words, 3]
        lengths = odds.new_tensor([*map(len, batch)])[:, None]
        is_padding = torch.arange(odds.shape[1], device=odds.device) >= lengths
        # One word out of place is enough. The shift makes the odds of an untrained network about even.
        whole = odds[..., 0].masked_fill(is_padding, -torch.inf).logsumexp(1, keepdim=True) - 2
        return nn.functional.pad(torch.cat([whole, odds[..., 1:].flatten(1)], 1)[..., None], (1, 0))
