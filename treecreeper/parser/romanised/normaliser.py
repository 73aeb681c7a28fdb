"""Back-transliteration and normalisation as one model, decoded over the sentence with a language model."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice
from math import log
from operator import mul

import torch

from treecreeper.parser.ngrams import EDGE
from treecreeper.parser.romanised.candidates import Proposer
from treecreeper.parser.romanised.ranking import Ranker, cues

# How many of a word's best spellings the language model chooses among.
_OPTIONS = 4
# A score, and a spelling.
Option = tuple[float, str]
_END: list[Option] = [(0, EDGE)]


class Normaliser:
    def __init__(self, proposer: Proposer, ranker: Ranker) -> None:
        self.proposer, self.ranker = proposer, ranker
        self.attraction_weights: list[float] = ranker.attraction_weights().tolist()

    def _options(self, typed: Sequence[str], languages: Sequence[str], given: Sequence[bool]) -> Iterator[list[Option]]:
        proposer = self.proposer
        candidates = [
            proposer.candidates(word) if language == proposer.lists.language and not is_given else []
            for word, language, is_given in zip(typed, languages, given, strict=True)
        ]
        signs = [each.signs for word in candidates for each in word]
        rows = [cues(typed, languages, place, each.spelling) for place, word in enumerate(candidates) for each in word]
        with torch.inference_mode():
            scores = iter(self.ranker(torch.tensor(signs), torch.tensor(rows)).mean(1).tolist() if signs else [])
        for word, language, is_given, ranked in zip(typed, languages, given, candidates, strict=True):
            options = list(zip(islice(scores, len(ranked)), (each.spelling for each in ranked), strict=True))
            if not options and not is_given:
                options = [(log(count), seen) for seen, count in proposer.spellings(word, language).items()]
            yield heapq.nlargest(_OPTIONS, options) or [(0, word)]

    def _attraction(self, before: str, word: str) -> float:
        return float(sum(map(mul, self.attraction_weights, self.proposer.attraction(before, word))))

    def decode(self, typed: Sequence[str], languages: Sequence[str], given: Sequence[bool]) -> list[str]:
        """The likeliest spellings of a whole sentence, by the Viterbi algorithm. A word that is `given` stays."""
        paths: list[tuple[float, tuple[str, ...]]] = [(0, (EDGE,))]
        for options in [*self._options(typed, languages, given), _END]:
            paths = [
                max((score + own + self._attraction(path[-1], word), (*path, word)) for score, path in paths)
                for own, word in options
            ]
        return list(paths[0][1][1:-1])
