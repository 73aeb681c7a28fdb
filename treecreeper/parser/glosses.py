"""Lemmas that no rule could make from their forms, as where a treebank gives a translation. They are looked up."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.lemmas import Rule, find_rule, folded, shared_prefix
from treecreeper.ud.tree import BLANK, Word

# For each tag and `folded` form, how often it has each lemma.
Glosses = dict[str, dict[str, dict[str, int]]]
# Stands for all the rules that are too rare to have a label. It fits no word, as none has a tab.
UNLISTED: Rule = ("keep", "\t", "")
# Of a treebank's distinct words, the share whose lemma starts with another letter. Prefixes alone stay below it.
_GLOSSED_SHARE = 0.3
_NEIGHBOURS, _LEAST_LIKENESS = 8, 0.5
# A form that is a tenth less alike counts for half.
_SHARPNESS = 7
_OTHER_TAG, _OTHER_FORM = 0.9, 0.95
_COUNT_POWER = 0.5
# For the form itself, and for what the likeliest rule makes of it.
_UNSEEN_VOTE = 0.1
# On the log scale, as many lemmas share the label `UNLISTED`.
_UNLISTED_COST, _NETWORK_WEIGHT = 3, 0.3


def _is_unlike(form: str, lemma: str) -> bool:
    return not shared_prefix(form, folded(lemma)) and folded(lemma) not in form


def with_glosses(known: Glosses, words: Iterable[Word]) -> Glosses:
    """These words overrule what is known. Nothing is kept of a treebank that has ordinary lemmas."""
    seen: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for word in words:
        if BLANK not in (word.upos, word.lemma) and word.reading.isalnum():
            seen[word.upos, folded(word.reading)][word.lemma] += 1
    unlike = sum(any(_is_unlike(form, lemma) for lemma in lemmas) for (_, form), lemmas in seen.items())
    if not known and unlike <= _GLOSSED_SHARE * len(seen):
        return known
    table = defaultdict(dict, {upos: dict(forms) for upos, forms in known.items()})
    for (upos, form), lemmas in seen.items():
        # A model need not store a name that is its own lemma.
        if upos != "PROPN" or {*map(folded, lemmas)} != {form}:
            table[upos][form] = dict(lemmas)
    return dict(table)


def _outlines(form: str) -> Sequence[str]:
    """People who spell by ear differ most in accents, doubled letters and vowels."""
    plain = "".join(letter for letter in unicodedata.normalize("NFD", form) if not unicodedata.combining(letter))
    single = re.sub(r"(.)\1+", r"\1", plain)
    return single, re.sub("[aeiouy]", "", single)


def _likeness(one: str, other: str) -> float:
    pairs = zip(_outlines(one), _outlines(other), strict=True)
    return sum(SequenceMatcher(None, left, right).ratio() for left, right in pairs) / 2


class Glossary:
    def __init__(self, glosses: Glosses, rules: Sequence[Rule]) -> None:
        self.glosses, self.rule_ids = glosses, {rule: index for index, rule in enumerate(rules)}
        self._votes = lru_cache(maxsize=10_000)(self._count_votes)

    def _count_votes(self, form: str, upos: str) -> dict[str, float]:
        """The lemmas of the form and of forms that are spelt like it. One sighting of the form itself weighs 1."""
        known = self.glosses.get(upos, {})
        near = get_close_matches(form, known, _NEIGHBOURS, _LEAST_LIKENESS)
        voters = [(known[each], _likeness(form, each) * (1 if each == form else _OTHER_FORM)) for each in near]
        voters += [(forms[form], _OTHER_TAG) for tag, forms in self.glosses.items() if tag != upos and form in forms]
        votes: dict[str, float] = defaultdict(float)
        for lemmas, likeness in voters:
            for lemma, count in lemmas.items():
                votes[lemma] += likeness**_SHARPNESS * count**_COUNT_POWER
        return votes

    def choose(self, form: str, upos: str, logits: NDArray[np.float32], by_rule: str) -> str:
        """The network's `logits` of the rules tell apart a form's lemmas, and whether it needs a gloss at all."""
        votes = dict(self._votes(folded(form), upos))
        for lemma in (form, by_rule):
            votes[lemma] = votes.get(lemma, 0) + _UNSEEN_VOTE

        def score(lemma: str) -> float:
            rule_id = self.rule_ids.get(find_rule(form, lemma))
            logit = logits[self.rule_ids[UNLISTED]] - _UNLISTED_COST if rule_id is None else logits[rule_id]
            return math.log(votes[lemma]) + _NETWORK_WEIGHT * float(logit)

        return max(votes, key=score)
