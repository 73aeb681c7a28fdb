"""Proposes spellings for any typed word, with a joint-sequence model (Bisani and Ney 2008)."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache

from treecreeper.parser.aids.ngrams import EDGE, Context, NgramModel
from treecreeper.parser.romanised.alignment import Unit

ORDER = 5
_BEAM = 16
# A letter is tried only as what it stands for in at least this share of its uses.
_RAREST = 0.0007
_UNSEEN = 1e-4
# In choosing those uses, a pair from a post counts as this many listed ones.
_POST_WEIGHT = 5


def prefixes_of(words: Iterable[str]) -> set[str]:
    return {word[:end] for word in words for end in range(len(word) + 1)}


class Speller:
    """Lists are long and careful, and posts are few and drop their vowels. Each has half of the say."""

    def __init__(self, listed: NgramModel, listed_units: Counter[Unit], posted: Sequence[Sequence[Unit]]) -> None:
        self.listed, self.posted = listed, NgramModel(posted, ORDER - 1)
        counts = listed_units + Counter([unit for units in posted for unit in units] * _POST_WEIGHT)
        letters = Counter[str]()
        for unit, count in counts.items():
            letters[unit[0]] += count
        self.units = defaultdict[str, list[Unit]](list)
        for unit, count in counts.items():
            common = self.units[unit[0]]
            if count >= _RAREST * letters[unit[0]]:
                common.append(unit)
        self._score = lru_cache(maxsize=300_000)(self._log_probability)

    def _log_probability(self, context: Context, unit: Unit) -> float:
        posted = self.posted.probability(context[1:], unit, self.listed.probability(context[-1:], unit, _UNSEEN))
        return math.log((posted + self.listed.probability(context, unit, _UNSEEN)) / 2)

    def search(self, typed: str, prefixes: Container[str] | None = None) -> dict[str, float]:
        """The likeliest spellings, each with its probability together with `typed`. All begin as `prefixes` allow."""
        beam: list[tuple[float, str, Context]] = [(0, "", self.listed.start)]
        for letter in typed:
            beam = heapq.nlargest(
                _BEAM,
                (
                    (score + self._score(context, unit), spelled + unit[1:], (*context[1:], unit))
                    for score, spelled, context in beam
                    for unit in self.units.get(letter) or [letter * 2]
                    if prefixes is None or spelled + unit[1:] in prefixes
                ),
            )
        found = defaultdict[str, float](float)
        for score, spelled, context in beam:
            if spelled:
                found[spelled] += math.exp(score + self._score(context, EDGE))
        return found
