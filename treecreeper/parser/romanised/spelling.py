"""Proposes spellings for any typed word, with a joint-sequence model (Bisani and Ney 2008)."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence

from treecreeper.parser.ngrams import EDGE, Context, NgramModel
from treecreeper.parser.romanised.alignment import Unit

_ORDER, _BEAM = 5, 12
# A letter is tried only as what it stands for in at least this share of its uses.
_RAREST = 0.0005


class Speller:
    def __init__(self, aligned: Sequence[Sequence[Unit]], known: Iterable[str]) -> None:
        self.joint = NgramModel(aligned, _ORDER)
        self.native = NgramModel(("".join(unit[1:] for unit in units) for units in aligned), _ORDER - 1)
        counts, letters = Counter(unit for units in aligned for unit in units), Counter[str]()
        for unit, count in counts.items():
            letters[unit[0]] += count
        self.units = defaultdict[str, list[Unit]](list)
        for unit, count in counts.items():
            self.units[unit[0]] += [unit] * (count >= _RAREST * letters[unit[0]])
        self.prefixes = {word[:end] for word in known for end in range(len(word) + 1)}

    def _search(self, typed: str, prefixes: Container[str] | None) -> dict[str, float]:
        beam: list[tuple[float, str, Context]] = [(0, "", self.joint.start)]
        for letter in typed:
            beam = heapq.nlargest(
                _BEAM,
                (
                    (score + math.log(self.joint.probability(context, unit)), spelled + unit[1:], (*context[1:], unit))
                    for score, spelled, context in beam
                    for unit in self.units.get(letter) or [letter * 2]
                    if prefixes is None or spelled + unit[1:] in prefixes
                ),
            )
        found = defaultdict[str, float](float)
        for score, spelled, context in beam:
            found[spelled] += math.exp(score) * self.joint.probability(context, EDGE)
        return found

    def prior(self, spelled: str) -> float:
        """How likely a spelling is as a word, by its characters alone."""
        return math.exp(self.native.score(spelled))

    def candidates(self, typed: str) -> dict[str, float]:
        """The likeliest spellings, and the likeliest known words, each with the probability of being typed so."""
        found = self._search(typed, None) | self._search(typed, self.prefixes)
        return {spelled: min(1, joint / self.prior(spelled)) for spelled, joint in found.items() if spelled}
