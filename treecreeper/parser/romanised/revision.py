"""A pretrained model's second opinion: on each word's language, and on the spellings that are in doubt."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from torch import nn

from treecreeper.parser import hardware
from treecreeper.parser.encoders.pretrained import Source, load_pretrained
from treecreeper.parser.encoders.transformer import TransformerEncoder
from treecreeper.parser.progress import Progress, Report, ignore
from treecreeper.parser.recipe import TransformerSettings
from treecreeper.parser.romanised.candidates import USUAL_WEIGHTS, without_optional_marks
from treecreeper.parser.romanised.fluency import Gap, MaskedModel
from treecreeper.parser.romanised.language_probe import LanguageProbe
from treecreeper.parser.romanised.ranking import Ranker, Slot

# In doubt are so many spellings at most, and only those whose log odds against the best are within the margin.
_IN_DOUBT, _MARGIN = 5, 4.5
# It learns from fewer words than the first ranker.
_CAUTION = 2
_PARTS = 4
_READING = TransformerSettings(kind="transformer", names={}, layers=10)


class Fluency(NamedTuple):
    """The language model's log probabilities for one spelling."""

    whole: float = 0
    # Against the most fluent: this spelling, and all that differ from it in optional marks alone.
    against_best: float = 0
    plain_against_best: float = 0
    # Of single subwords.
    first: float = 0
    last: float = 0
    least: float = 0
    subwords: float = 0
    is_one_subword: float = 0


_USUAL_FLUENCY = Fluency(against_best=0.3, subwords=0.6)


def _fluency(spellings: Sequence[str], scores: Sequence[list[float]]) -> Iterator[Fluency]:
    wholes, plain = np.array([*map(sum, scores)]), np.array([*map(without_optional_marks, spellings)])
    for own, whole, letters in zip(scores, wholes, plain, strict=True):
        gains = whole - wholes.max(), np.logaddexp.reduce(wholes[plain == letters]) - wholes.max()
        yield Fluency(*map(float, (whole, *gains, own[0], own[-1], min(own), len(own), len(own) == 1)))


def _in_doubt(slots: Sequence[Slot], first: Ranker) -> Iterator[Slot]:
    """Those that `first` cannot settle, with their likely options alone."""
    for slot, scores in zip(slots, first.scores_in_place(slots), strict=True):
        best = heapq.nlargest(_IN_DOUBT, zip(scores, slot.options, strict=True))
        likely = [option for score, option in best if score > best[0][0] - _MARGIN]
        if len(likely) > 1:
            yield slot._replace(options=likely)


class Reviser(nn.Module):
    def __init__(self, source: Source, languages: int) -> None:
        super().__init__()
        model, subwords = load_pretrained(source, masked=True)
        self.language_model = MaskedModel(model, subwords).to(hardware.device(), hardware.precision())
        encoder = TransformerEncoder(_READING, model.base_model, subwords).to(hardware.device())
        self.probe, self.ranker = LanguageProbe(encoder, languages), Ranker((*USUAL_WEIGHTS, *_USUAL_FLUENCY))
        self.eval()

    def _with_fluency(self, slots: Sequence[Slot], report: Report = ignore) -> Iterator[Slot]:
        gaps = [Gap(slot.sentence, slot.place, [each.spelling for each in slot.options]) for slot in slots]
        for slot, gap, found in zip(slots, gaps, self.language_model.scores(gaps, report), strict=True):
            rows = zip(slot.options, _fluency(gap.spellings, found), strict=True)
            yield slot._replace(options=[option._replace(signs=(*option.signs, *fluency)) for option, fluency in rows])

    def fit(self, slots: list[Slot], report: Report) -> None:
        """It practises on the doubts and mistakes of rankers that have not seen the words, as it will meet later."""
        doubtful: list[Slot] = []
        for done, (start, end) in enumerate(pairwise(len(slots) * part // _PARTS for part in range(_PARTS + 1)), 1):
            first = Ranker(USUAL_WEIGHTS)
            first.fit(slots[:start] + slots[end:])
            doubtful += _in_doubt(slots[start:end], first)
            first.choose(slots[start:end])
            report(Progress("drafts", done, _PARTS))
        self.ranker.fit([*self._with_fluency(doubtful, report)], _CAUTION)

    def revise(self, slots: Sequence[Slot], first: Ranker) -> None:
        """Choose again where `first` is unsure, and write the choices into the slots' sentences."""
        self.ranker.choose([*self._with_fluency([*_in_doubt(slots, first)])])
