"""Tells scrambled sentences from canonical ones, with the convolutional classifier of Kim (2014)."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch
from pydantic import BaseModel, NonNegativeInt
from torch import Tensor, nn

from treecreeper.errors import UserError
from treecreeper.parser.aid_files import load_aid, save_aid
from treecreeper.parser.classifiers import Classifier
from treecreeper.parser.encoders import Features
from treecreeper.parser.progress import Report, ignore
from treecreeper.parser.recipe import HashedSettings, Schedule
from treecreeper.parser.scrambling.variants import Scrambling, scramble
from treecreeper.parser.trainer import Course
from treecreeper.ud.scheme import Clauses
from treecreeper.ud.synthetic import original_text
from treecreeper.ud.text import is_punctuation
from treecreeper.ud.tree import Tree
from treecreeper.ud.word_order import clauses

_WIDTHS, _FILTERS = (3, 4, 5), 100
_SCHEDULE = Schedule(words=1_000_000, epochs=30, batch_words=1500, rate=0.004)
# Other words are read as their usual tag alone, or the network would learn the treebank's sentences by heart.
_COMMON_WORDS = 300
# Stand around each sentence, so that the filters can tell which words begin and end it.
_OPENING, _CLOSING = ["<s>"] * 2, ["</s>"] * 2


class _WordsAlone(HashedSettings):
    layers: NonNegativeInt = 0


_WORDS = _WordsAlone(kind="hashed", rows=4096, embedding=32, hidden=16, dropout=0, word_dropout=0.1)


class DetectorCard(BaseModel):
    canonical: int
    scrambled: int
    # What each known word is read as.
    readings: dict[str, str]


def _readings(trees: Sequence[Tree]) -> dict[str, str]:
    """Words that occur once stay unknown, so that the network learns what to make of unknown words."""
    tagged = Counter((word.reading.lower(), word.upos) for tree in trees for word in tree.words)
    usual = {word: tag for (word, tag), count in reversed(tagged.most_common()) if count > 1}
    return usual | {
        word: f"{usual[word]}:{word}" for (word, _), count in tagged.most_common(_COMMON_WORDS) if count > 1
    }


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

    def pieces(self, tree: Tree) -> list[str]:
        """Without the last mark, which posts often lack and newswire never does."""
        words = [word.reading.lower() for word in tree.words]
        while len(words) > 1 and is_punctuation(words[-1]):
            words.pop()
        return [*_OPENING, *(self.card.readings.get(word, "?") for word in words), *_CLOSING]

    def rate(self, trees: Sequence[Tree]) -> list[float]:
        """The probability that each is scrambled. Only the words are read."""
        return [float(found[0, 1]) for found in self.probabilities([*map(self.pieces, trees)])]

    def save(self, path: Path) -> None:
        save_aid(path, "detector", self.card, self)

    @classmethod
    def load(cls, path: Path) -> "Detector":
        return load_aid(path, "detector", lambda card: cls(DetectorCard.model_validate_json(card)))


def moves_arguments(variant: Tree, original: Tree, labels: Clauses) -> bool:
    """A variant in which only adjuncts have moved is often as canonical as its original."""
    ours, theirs = (Counter(clause.order for clause in clauses(tree, labels)) for tree in (variant, original))
    return ours != theirs


def train_detector(
    trees: Sequence[Tree], settings: Scrambling, texts: Sequence[Tree] = (), seed: int = 1, report: Report = ignore
) -> Detector:
    """The trees count as canonical. Each is shown as often as its variants, so only order tells them apart."""
    made, by_text = scramble(trees, settings, texts, seed), {tree.text: tree for tree in trees}
    variants = [each for each in made if moves_arguments(each, by_text[original_text(each)], settings.labels)]
    if not variants:
        raise UserError("No tree has a subject or an object that could move, so there is no detector to learn.")
    originals = [by_text[original_text(variant)] for variant in variants]
    torch.manual_seed(seed)
    detector = Detector(
        DetectorCard(canonical=len({*map(id, originals)}), scrambled=len(variants), readings=_readings(trees))
    )
    cases = detector.cases(
        [*map(detector.pieces, originals + variants)], [[0]] * len(originals) + [[1]] * len(variants)
    )
    detector.fit("detector", Course(cases), _SCHEDULE, seed, report)
    return detector
