"""Chooses a word's lemma and features among those that fit the word and its tag."""

from collections import Counter, defaultdict
from difflib import get_close_matches
from functools import cache, cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.lemmas import apply_rule, folded, shared_prefix
from treecreeper.parser.vocabulary import Vocabulary
from treecreeper.ud.conventions.grammar import Grammar
from treecreeper.ud.tree import BLANK, Word

Logits = NDArray[np.float32]
_RULES_TRIED = 4
# What a rule gains, on the log scale, if it gives a lemma that the training data has: `approve`, and not `approv`.
_KNOWN_LEMMA_BONUS = 4
# What it gains if the known forms with the word's longest ending all follow it: `vlogged` goes like `logged`.
_ANALOGY_BONUS, _ENDINGS = 5, (5, 4, 3)
# How alike a misspelt auxiliary and a known one must be: `shud` is `should`, and `iz` is `is`.
_LEAST_LIKENESS = 0.5


class Morphology:
    def __init__(self, vocabulary: Vocabulary, grammar: Grammar | None) -> None:
        self.rules, self.bundles, self.inflections = vocabulary.lemma, vocabulary.feats, vocabulary.inflections
        self.grammar = grammar
        self.known_lemmas = {(upos, lemma) for upos, table in self.inflections.items() for lemma in table.values()}
        self._fitting_bundles = cache(self._find_fitting_bundles)

    def lemma(self, word: Word, logits: Logits, best: int) -> str:
        """`best` is the place of the highest logit, which is quicker to find for a whole batch."""
        form, rule = word.reading, self.rules[best]
        lemma = self.inflections[word.upos].get(folded(form)) if word.upos in self.inflections else None
        if not lemma and not rule[1] and not rule[2]:
            lemma = apply_rule(form, rule)
        lemma = lemma or self._by_likeliest_rule(word, logits)
        if word.upos == "AUX" and self.grammar and self.grammar.auxiliaries:
            return lemma if lemma in self.grammar.auxiliaries else self._nearest_auxiliary(form) or lemma
        return lemma

    @cached_property
    def _changes_by_ending(self) -> dict[tuple[str, str], Counter[tuple[str, str]]]:
        """For each tag and last few letters, how the known forms change their ending."""
        changes: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
        for upos, table in self.inflections.items():
            for form, lemma in table.items():
                stem = shared_prefix(form, lemma)
                for length in _ENDINGS if stem else ():
                    if length >= len(form) - stem:
                        changes[upos, form[-length:]][form[stem:], lemma[stem:]] += 1
        return dict(changes)

    def _by_likeliest_rule(self, word: Word, logits: Logits) -> str:
        form = word.reading
        endings = (self._changes_by_ending.get((word.upos, form[-length:].lower())) for length in _ENDINGS)
        analogies = next(filter(None, endings), Counter())
        results = ((apply_rule(form, self.rules[index]), index) for index in np.argsort(-logits))
        scored = []
        for lemma, index in islice(((lemma, index) for lemma, index in results if lemma), _RULES_TRIED):
            change = self.rules[index][1:]
            bonus = _ANALOGY_BONUS * analogies[change] / (analogies.total() + 1)
            bonus += _KNOWN_LEMMA_BONUS if (word.upos, lemma) in self.known_lemmas else 0
            if change not in self._whole_word_changes or len(form) == len(change[0]):
                scored.append((logits[index] + bonus, lemma))
        return max(scored)[1] if scored else form

    @cached_property
    def _whole_word_changes(self) -> set[tuple[str, str]]:
        """Such as `is` to `be`, which says nothing of other words that end in `is`."""
        pairs = {pair for table in self.inflections.values() for pair in table.items()}
        return pairs.difference(*self._changes_by_ending.values())

    def _nearest_auxiliary(self, form: str) -> str | None:
        assert self.grammar
        listed = {lemma: lemma for lemma in self.grammar.auxiliaries or ()}
        lemmas = listed | {known: lemma for known, lemma in self.inflections.get("AUX", {}).items() if lemma in listed}
        nearest = get_close_matches(folded(form), lemmas, 1, _LEAST_LIKENESS)
        return lemmas[nearest[0]] if nearest else None

    def feats(self, upos: str, logits: Logits, best: int) -> str:
        if not self.grammar or (fits := self._fitting_bundles(upos))[best]:
            return self.bundles[best]
        return self.bundles[np.where(fits, logits, -np.inf).argmax()] if any(fits) else BLANK

    def _find_fitting_bundles(self, upos: str) -> list[bool]:
        assert self.grammar
        return [self.grammar.fitting_features(upos, bundle) == bundle for bundle in self.bundles]
