"""Back-transliteration and normalisation as one model, decoded over the sentence with a language model."""

import heapq
from collections.abc import Sequence
from math import log
from operator import mul
from typing import NamedTuple

from treecreeper.parser.aids.ngrams import EDGE
from treecreeper.parser.romanised.candidates import Proposer
from treecreeper.parser.romanised.ranking import Option, Ranker, Slot, options_at, slots_in

# How many of a word's best spellings the language model chooses among.
_OPTIONS = 4
# A score, and a spelling.
Scored = tuple[float, str]
_END: list[Scored] = [(0, EDGE)]


class Draft(NamedTuple):
    spellings: list[str]
    # For each word.
    options: list[list[Option]]


class Normaliser:
    def __init__(self, proposer: Proposer, ranker: Ranker) -> None:
        self.proposer, self.ranker = proposer, ranker
        self.attraction_weights: list[float] = ranker.attraction_weights().tolist()

    def decode(self, typed: Sequence[str], languages: Sequence[str], given: Sequence[bool]) -> Draft:
        """The best spellings for one sentence. A word that is `given` keeps its own."""
        options = [[] if given[at] else options_at(self.proposer, typed, languages, at) for at in range(len(typed))]
        lattice = []
        for at, scores in enumerate(self.ranker.scores(options)):
            scored = [*zip(scores, (each.spelling for each in options[at]), strict=True)]
            if not scored and not given[at]:
                scored = [(log(n), seen) for seen, n in self.proposer.spellings(typed[at], languages[at]).items()]
            lattice.append(heapq.nlargest(_OPTIONS, scored) or [(0, typed[at])])
        return Draft(self._viterbi(lattice), options)

    def slots(self, drafts: Sequence[Draft]) -> list[Slot]:
        return [slot for draft in drafts for slot in slots_in(self.proposer, *draft)]

    def _attraction(self, before: str, word: str) -> float:
        return float(sum(map(mul, self.attraction_weights, self.proposer.attraction(before, word))))

    def _viterbi(self, lattice: list[list[Scored]]) -> list[str]:
        paths: list[tuple[float, tuple[str, ...]]] = [(0, (EDGE,))]
        for scored in [*lattice, _END]:
            paths = [
                max((score + own + self._attraction(path[-1], word), (*path, word)) for score, path in paths)
                for own, word in scored
            ]
        return list(paths[0][1][1:-1])
