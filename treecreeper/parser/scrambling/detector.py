"""Tells scrambled sentences from canonical ones, with the convolutional classifier of Kim (2014)."""

from collections.abc import Sequence
from pathlib import Path

import torch
from pydantic import BaseModel, NonNegativeInt
from torch import Tensor, nn

from treecreeper.parser.aid_files import load_aid, save_aid
from treecreeper.parser.classifiers import Classifier
from treecreeper.parser.encoders import Features
from treecreeper.parser.progress import Report, ignore
from treecreeper.parser.recipe import HashedSettings, Schedule
from treecreeper.parser.scrambling.variants import Scrambling, scramble
from treecreeper.parser.trainer import Course
from treecreeper.ud.synthetic import original_text
from treecreeper.ud.text import is_punctuation
from treecreeper.ud.tree import Tree

_WIDTHS, _FILTERS = (3, 4, 5), 100
_SCHEDULE = Schedule(words=2_000_000, epochs=30, batch_words=1500, rate=0.003)
# Stand around each sentence, so that the filters can tell which words begin and end it.
_OPENING, _CLOSING = ["<s>"] * 2, ["</s>"] * 2


class _WordsAlone(HashedSettings):
    layers: NonNegativeInt = 0


_WORDS = _WordsAlone(kind="hashed", rows=16384, embedding=48, hidden=24, dropout=0, word_dropout=0.3)


class DetectorCard(BaseModel):
    canonical: int
    scrambled: int


def _pieces(tree: Tree) -> list[str]:
    """Posts often lack the last mark, which newswire never does."""
    words = [word.reading for word in tree.words]
    while len(words) > 1 and is_punctuation(words[-1]):
        words.pop()
    return [*_OPENING, *words, *_CLOSING]


class Detector(Classifier):
    def __init__(self, card: DetectorCard) -> None:
        super().__init__(_WORDS)
        self.card = card
        self.filters = nn.ModuleList(nn.Linear(width * _WORDS.embedding, _FILTERS) for width in _WIDTHS)
        self.dropout = nn.Dropout(0.5)
        self.output = nn.Linear(len(_WIDTHS) * _FILTERS, 2)

    def forward(self, batch: Sequence[Features], auxiliary: Sequence[bool] = ()) -> Tensor:
        words = self.encoder(batch)
        # Linear layers over windows, since torch compiles a convolution anew for each length.
        found = [
            filters(words.unfold(1, width, 1).flatten(2)).amax(1, keepdim=True)
            for width, filters in zip(_WIDTHS, self.filters, strict=True)
        ]
        logits: Tensor = self.output(self.dropout(torch.cat(found, -1).relu()))
        return logits

    def rate(self, trees: Sequence[Tree]) -> list[float]:
        """The probability that each is scrambled. Only the words are read."""
        return [float(found[0, 1]) for found in self.probabilities([*map(_pieces, trees)])]

    def save(self, path: Path) -> None:
        save_aid(path, "detector", self.card, self)

    @classmethod
    def load(cls, path: Path) -> "Detector":
        return load_aid(path, "detector", lambda card: cls(DetectorCard.model_validate_json(card)))


def train_detector(
    trees: Sequence[Tree], settings: Scrambling, texts: Sequence[Tree] = (), seed: int = 1, report: Report = ignore
) -> Detector:
    """The trees count as canonical. Each is shown as often as its variants, so only order tells them apart."""
    variants, by_text = scramble(trees, settings, texts, seed), {tree.text: tree for tree in trees}
    originals = [by_text[original_text(variant)] for variant in variants]
    torch.manual_seed(seed)
    detector = Detector(DetectorCard(canonical=len({*map(id, originals)}), scrambled=len(variants)))
    cases = detector.cases([*map(_pieces, originals + variants)], [[0]] * len(originals) + [[1]] * len(variants))
    detector.fit("detector", Course(cases), _SCHEDULE, seed, report)
    return detector
