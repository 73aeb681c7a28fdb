"""Back-transliteration and normalisation as one noisy channel, decoded over the sentence with a language model."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from pydantic import BaseModel

from treecreeper.parser.ngrams import EDGE, NgramModel
from treecreeper.parser.romanised.alignment import Unit
from treecreeper.parser.romanised.spelling import Speller
from treecreeper.ud.text import addresses

# How many sightings the speller's opinion of a word is worth.
_SPELLER_WEIGHT = 1.0
# The share of the language model's last resort that goes to the words of the pairs.
_LISTED_SHARE = 0.5
# How far a word's neighbours count against its plain frequency. Chosen on held-out training tweets.
_CONTEXT_WEIGHT = 0.5
_CANDIDATES, _LONGEST_WORD = 8, 30
_NEVER = 1e-200
_END = [(EDGE, 0.0, 1.0)]


class Evidence(BaseModel):
    """All that a normaliser is built from. Words are in the form that `standard` gives."""

    # The language that is transliterated. Words of others are only looked up.
    language: str
    # By language and typed word, how often each spelling was meant.
    seen: dict[str, dict[str, dict[str, float]]]
    aligned: list[list[Unit]]
    # In standard spelling: the tagged sentences, and other text, which counts where those say little.
    sentences: list[list[str]]
    texts: list[list[str]]


def is_word(form: str) -> bool:
    """Not a number, a mark, a hashtag or an address."""
    return form[0].isalpha() and len(form) <= _LONGEST_WORD and not any(addresses(form))


class Normaliser:
    def __init__(self, evidence: Evidence) -> None:
        self.language, self.seen = evidence.language, evidence.seen
        self.totals = defaultdict[str, Counter[str]](Counter)
        for language, words in self.seen.items():
            for spellings in words.values():
                self.totals[language].update(spellings)
        self.listed = self.totals[self.language]
        self.speller = Speller(evidence.aligned, {*self.listed, *(word for text in evidence.texts for word in text)})
        self.near, self.far = NgramModel(evidence.sentences, 2), NgramModel(evidence.texts, 2)
        self.candidates = lru_cache(maxsize=100_000)(self._candidates)

    def _prior(self, word: str) -> float:
        listed = (word in self.listed) / max(1, len(self.listed))
        return _LISTED_SHARE * listed + (1 - _LISTED_SHARE) * self.speller.prior(word[:_LONGEST_WORD]) + _NEVER

    def _fluency(self, before: str, word: str, prior: float) -> float:
        in_context, alone = (
            math.log(self.near.probability(context, word, self.far.probability(context, word, prior)))
            for context in ((before,), ())
        )
        return _CONTEXT_WEIGHT * in_context + (1 - _CONTEXT_WEIGHT) * alone

    def _candidates(self, typed: str, language: str | None) -> list[tuple[str, float, float]]:
        """Each spelling with the log probability of its being typed so, and its prior."""
        seen, totals = self.seen.get(language or "", {}).get(typed, {}), self.totals[language or ""]
        guesses = {}
        if language == self.language and is_word(typed) and typed[0] in self.speller.units:
            guesses = self.speller.candidates(typed)
        found = []
        for word in sorted({*seen, *guesses}) or [typed]:
            sightings = seen.get(word, 0) + _SPELLER_WEIGHT * guesses.get(word, 0)
            found.append((word, math.log(sightings / (totals[word] + _SPELLER_WEIGHT) + _NEVER), self._prior(word)))
        # No word follows a space, so this ranks them out of context.
        return heapq.nlargest(_CANDIDATES, found, lambda each: each[1] + self._fluency(" ", each[0], each[2]))

    def decode(self, typed: Sequence[str], languages: Sequence[str | None]) -> list[str]:
        """The likeliest spellings of a whole sentence, by the Viterbi algorithm."""
        paths: list[tuple[float, tuple[str, ...]]] = [(0, (EDGE,))]
        for options in [*map(self.candidates, typed, languages), _END]:
            paths = [
                max((score + channel + self._fluency(path[-1], word, prior), (*path, word)) for score, path in paths)
                for word, channel, prior in options
            ]
        return list(paths[0][1][1:-1])
