"""The spellings that a typed word may stand for, and what speaks for each of them."""

import heapq
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import log, log1p
from typing import NamedTuple

from treecreeper.parser.aids.ngrams import NgramModel
from treecreeper.parser.encoders.pieces import unstretched
from treecreeper.parser.romanised.evidence import LONGEST_WORD, Evidence, Post, is_word
from treecreeper.parser.romanised.spelling import ORDER, Speller, prefixes_of

_KEPT = 14
# For each million words. Common words get a search of their own, so that rare ones cannot crowd them out.
_COMMON = 20
# What a spelling that the speller did not find is worth beside its best one.
_UNFOUND = 1e-5
_UNSEEN_WORD = 1e-6
_VOWELS = "aeiou"
# Devanagari's nukta is often left out, and its chandrabindu written as an anusvara.
_OPTIONAL_MARKS = str.maketrans("\u0901", "\u0902", "\u093c")


class Signs(NamedTuple):
    """What is known of one spelling of one typed word. Counts and probabilities are logarithms."""

    # The pair in posts, and in the lists: its count, whether it occurs, its share, and the typed word's count.
    posted: float = 0
    is_posted: float = 0
    posted_share: float = 0
    typed_in_posts: float = 0
    listed: float = 0
    is_listed: float = 0
    listed_share: float = 0
    typed_in_lists: float = 0
    # The speller's probability against its best: of this spelling, and of all that differ in optional marks alone.
    joint: float = 0
    plain_joint: float = 0
    is_found: float = 0
    # The probability that the spelling is typed so, by the speller and by the posts.
    channel: float = 0
    posted_channel: float = 0
    # The spelling by itself: its characters, and its counts.
    letters_in_lists: float = 0
    letters_in_posts: float = 0
    meant_in_posts: float = 0
    is_meant_in_posts: float = 0
    plain_in_posts: float = 0
    in_texts: float = 0
    is_in_texts: float = 0
    is_in_lists: float = 0
    frequency: float = 0
    has_frequency: float = 0
    plain_frequency: float = 0
    has_optional_marks: float = 0
    # As the spelling of posted words with the same consonants, and of two posted words run together.
    same_consonants: float = 0
    same_consonants_share: float = 0
    run_together: float = 0
    typed_length: float = 0
    added_length: float = 0


# How the signs weigh before any learning, and so in a model that has only lists to learn from.
USUAL_WEIGHTS = Signs(
    posted=2,
    is_listed=1,
    joint=0.7,
    meant_in_posts=0.3,
    in_texts=0.3,
    is_in_lists=0.5,
    frequency=0.5,
    same_consonants=0.5,
    run_together=1,
)


class Candidate(NamedTuple):
    spelling: str
    signs: Signs


def without_optional_marks(word: str) -> str:
    return word.translate(_OPTIONAL_MARKS)


def _by_plain_spelling(values: Mapping[str, float]) -> defaultdict[str, float]:
    sums = defaultdict[str, float](float)
    for word, value in values.items():
        sums[without_optional_marks(word)] += value
    return sums


def _consonants(typed: str) -> str:
    letters = [typed[0] if typed[0] not in _VOWELS else "A", *(each for each in typed[1:] if each not in _VOWELS + "y")]
    return re.sub(r"(.)\1+", r"\1", "".join(letters))


def _counts(spelling: str, counts: Counter[str]) -> tuple[float, float, float, float]:
    count, total = counts[spelling], counts.total()
    return log1p(count), count > 0, log((count + 0.1) / (total + 1)) if total else 0, log1p(total)


class Lists:
    """The evidence that does not come from tagged posts: spelling pairs, their alignments and word counts."""

    def __init__(self, evidence: Evidence) -> None:
        self.language, self.pairs, self.frequencies = evidence.language, evidence.pairs, evidence.frequencies
        self.alignments = {
            ("".join(unit[0] for unit in units), "".join(unit[1:] for unit in units)): units
            for units in evidence.aligned
        }
        aligned = [units for (typed, meant), units in self.alignments.items() if meant in self.pairs.get(typed, ())]
        self.joint, self.units = NgramModel(aligned, ORDER), Counter(unit for units in aligned for unit in units)
        self.letters = NgramModel((meant for each in self.pairs.values() for meant in each), ORDER - 1)
        self.words = {meant for each in self.pairs.values() for meant in each}
        self.text_counts = Counter(word for text in evidence.texts for word in text)
        self.text_model = NgramModel(evidence.texts, 2)
        self.plain_frequencies = _by_plain_spelling(self.frequencies)
        self.known = {*self.words, *self.text_counts, *self.frequencies}
        self.prefixes = prefixes_of(self.known)
        self.common_prefixes = prefixes_of(word for word, each in self.frequencies.items() if each > _COMMON)


class Proposer:
    def __init__(self, lists: Lists, posts: Sequence[Post]) -> None:
        self.lists = lists
        self.seen = defaultdict[tuple[str, str], Counter[str]](Counter)
        self.by_consonants, self.meant = defaultdict[str, Counter[str]](Counter), Counter[str]()
        for typed, meant, language in (word for post in posts for word in post):
            self.seen[language, typed][meant] += 1
            if language == lists.language:
                self.by_consonants[_consonants(typed)][meant] += 1
                self.meant[meant] += 1
        pairs = [(typed, meant) for (tag, typed), each in self.seen.items() if tag == lists.language for meant in each]
        self.speller = Speller(lists.joint, lists.units, [*filter(None, map(lists.alignments.get, pairs))])
        self.letters, self.plain_meant = NgramModel(self.meant, ORDER - 1), _by_plain_spelling(self.meant)
        self.common_prefixes = lists.common_prefixes | prefixes_of(self.meant)
        self.word_models = NgramModel(([word.meant for word in post] for post in posts), 2), lists.text_model
        self.candidates = lru_cache(maxsize=20_000)(self._candidates)

    def spellings(self, typed: str, language: str) -> Counter[str]:
        """What the word has stood for in posts."""
        return self.seen.get((language, typed)) or Counter()

    def attraction(self, before: str, word: str) -> list[float]:
        """For the posts and for the texts: how much likelier the word is after `before` than anywhere."""
        return [
            log(model.probability((before,), word, _UNSEEN_WORD) / model.probability((), word, _UNSEEN_WORD))
            for model in self.word_models
        ]

    def _is_known(self, word: str) -> bool:
        return word in self.lists.known or word in self.meant

    def _guesses(self, typed: str) -> dict[str, float]:
        bare = "".join(each for each in unicodedata.normalize("NFD", typed) if not unicodedata.combining(each))
        letters = unstretched(typed if all(each in self.speller.units for each in typed) else bare)
        if not is_word(typed) or letters[0] not in self.speller.units:
            return {}
        led = self.speller.search(letters, self.lists.prefixes) | self.speller.search(letters, self.common_prefixes)
        return {word: joint for word, joint in led.items() if self._is_known(word)} | self.speller.search(letters)

    def _run_together(self, typed: str) -> Counter[str]:
        found = Counter[str]()
        for cut in range(2, len(typed) - 1):
            left, right = (self.spellings(part, self.lists.language) for part in (typed[:cut], typed[cut:]))
            found |= {a + b: min(m, n) for a, m in left.most_common(2) for b, n in right.most_common(2)}
        return found

    def _candidates(self, typed: str) -> list[Candidate]:
        """For a word of the language. None if nothing is known of it, and its letters cannot be transliterated."""
        lists, guesses = self.lists, self._guesses(typed)
        posted, listed = self.spellings(typed, lists.language), Counter(lists.pairs.get(typed))
        alike = self.by_consonants.get(_consonants(typed), Counter()) if guesses else Counter()
        joined = self._run_together(typed) if guesses else Counter()
        spellings = {*posted, *listed, *guesses, *joined, *dict(alike.most_common(4))}
        spellings |= {*filter(self._is_known, map(without_optional_marks, spellings))} - {""}
        best, plain_guesses = max(guesses.values(), default=1), _by_plain_spelling(guesses)

        def describe(word: str) -> Candidate:
            plain, letters = without_optional_marks(word), lists.letters.score(word[:LONGEST_WORD])
            joint = log(guesses.get(word, 0) / best + _UNFOUND)
            signs = Signs(
                *_counts(word, posted),
                *_counts(word, listed),
                joint=joint,
                plain_joint=log(plain_guesses[plain] / best + _UNFOUND),
                is_found=word in guesses,
                channel=joint + log(best) - letters,
                posted_channel=log((posted[word] + 0.1) / (self.meant[word] + 1)),
                letters_in_lists=letters,
                letters_in_posts=self.letters.score(word[:LONGEST_WORD]),
                meant_in_posts=log1p(self.meant[word]),
                is_meant_in_posts=word in self.meant,
                plain_in_posts=log1p(self.plain_meant.get(plain, 0)),
                in_texts=log1p(lists.text_counts[word]),
                is_in_texts=word in lists.text_counts,
                is_in_lists=word in lists.words,
                frequency=log1p(lists.frequencies.get(word, 0)),
                has_frequency=word in lists.frequencies,
                plain_frequency=log1p(lists.plain_frequencies.get(plain, 0)),
                has_optional_marks=word != plain,
                same_consonants=log1p(alike[word]),
                same_consonants_share=_counts(word, alike)[2],
                run_together=log1p(joined[word]),
                typed_length=len(typed),
                added_length=len(word) - len(typed),
            )
            return Candidate(word, signs)

        return heapq.nlargest(_KEPT, map(describe, sorted(spellings)), _usual_score)


def _usual_score(candidate: Candidate) -> float:
    return sum(weight * sign for weight, sign in zip(USUAL_WEIGHTS, candidate.signs, strict=True))
