"""Chooses a word's lemma and features among those that fit the word and its tag."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.glosses import Glossary
from treecreeper.parser.lemmas import CASES, Rule, apply_rule, folded, shared_prefix
from treecreeper.parser.vocabulary import Vocabulary
from treecreeper.ud.conventions.grammar import Grammar
from treecreeper.ud.text import as_address
from treecreeper.ud.tree import BLANK, Word

Logits = NDArray[np.float32]
# Probabilities of lemmas, or of bundles of features.
Shares = dict[str, float]
_RULES_TRIED = 4
# What a rule gains, on the log scale, if it gives a lemma that the training data has: `approve`, and not `approv`.
_KNOWN_LEMMA_BONUS = 4
# What it gains if the known forms with the word's longest ending all follow it: `vlogged` goes like `logged`.
_ANALOGY_BONUS, _ENDINGS = 5, (5, 4, 3)
# How alike a misspelt auxiliary and a known one must be: `shud` is `should`, and `iz` is `is`.
_LEAST_LIKENESS = 0.5
# What a label counts for that is not on a word's shortlist.
_UNLISTED = 1e-3
# The least that the chosen lemma counts for, if the table has it and if a rule gives it.
_TABLE_SHARE, _CHOSEN_SHARE = 20, 0.5
# Under a tag that the network did not expect, its rules count for less if they do not suit that tag.
_UNSUITED, _OTHER_CASE = 1e-4, 0.1
# A tag that has less of a bundle's words than this is a slip in the treebank.
_LEAST_TAG_SHARE = 0.002
_COMMON_BUNDLES = 8
# The network has weighed the context already, so a relation counts only in part.
_RELATION_POWER = 0.5


def _normalised(weights: Shares) -> Shares:
    total = sum(weights.values())
    return {label: weight / total for label, weight in weights.items() if weight}


class Morphology:
    def __init__(self, vocabulary: Vocabulary, grammar: Grammar | None) -> None:
        self.rules, self.bundles, self.inflections = vocabulary.lemma, vocabulary.feats, vocabulary.inflections
        self.grammar = grammar
        self.glossary = Glossary(vocabulary.glosses, self.rules) if vocabulary.glosses else None
        self.known_lemmas = {(upos, lemma) for upos, table in self.inflections.items() for lemma in table.values()}
        self._fitting_bundles = cache(self._find_fitting_bundles)
        self._rules_ending_in = lru_cache(maxsize=1000)(self._find_rules_ending_in)
        self._roles, self.labels_key = vocabulary.roles_by_feats, vocabulary.labels_key()
        self._counts_with = cache(self._count_with)
        self._bundle_weights = cache(self._weigh_bundles)
        # For each rule that keeps the ending, its change of case.
        self._recasings = [None if old or new else CASES[case] for case, old, new in self.rules]
        self.settled_feats = cache(self._find_settled_feats)
        self._nearest_auxiliary = lru_cache(maxsize=10_000)(self._find_nearest_auxiliary)

    def lemma(self, word: Word, logits: Logits, best: int) -> str:
        """`best` is the place of the highest logit, which is quicker to find for a whole batch."""
        form = word.reading
        if lemma := self.settled_lemma(form, word.upos, best):
            return lemma
        lemma = self._by_likeliest_rule(word, logits)
        if self.glossary and form.isalnum():
            lemma = self.glossary.choose(form, word.upos, logits, lemma)
        return self._as_listed(form, word.upos, lemma)

    def settled_lemma(self, form: str, upos: str, best: int) -> str:
        """Empty where the other logits count too."""
        if self.glossary and form.isalnum():
            return ""
        lemma = self.inflections[upos].get(folded(form)) if upos in self.inflections else None
        if not lemma:
            lemma = recase(form) if (recase := self._recasings[best]) else ""
            # The network has read only a stand-in for an address.
            if lemma != form and not form.isalpha() and as_address(form):
                return form
            if not lemma:
                return ""
        return self._as_listed(form, upos, lemma) if upos == "AUX" else lemma

    def _as_listed(self, form: str, upos: str, lemma: str) -> str:
        if upos == "AUX" and self.grammar and self.grammar.auxiliaries:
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

    def _analogies(self, form: str, upos: str) -> Counter[tuple[str, str]]:
        for length in _ENDINGS:
            if changes := self._changes_by_ending.get((upos, form[-length:].lower())):
                return changes
        return Counter()

    def _find_rules_ending_in(self, letter: str) -> NDArray[np.int64]:
        """Those that may fit a word with this last letter."""
        return np.flatnonzero([old.casefold()[-1:] in ("", letter) for _, old, _ in self.rules])

    def _by_likeliest_rule(self, word: Word, logits: Logits) -> str:
        form = word.reading
        analogies = self._analogies(form, word.upos)
        candidates, alike = self._rules_ending_in(form.casefold()[-1]), analogies.total()
        likeliest = candidates[(-logits[candidates]).argsort()].tolist()
        results = ((apply_rule(form, self.rules[index]), index) for index in likeliest)
        scored = []
        for lemma, index in islice(((lemma, index) for lemma, index in results if lemma), _RULES_TRIED):
            change = self.rules[index][1:]
            bonus = _ANALOGY_BONUS * analogies.get(change, 0) / (alike + 1)
            bonus += _KNOWN_LEMMA_BONUS if (word.upos, lemma) in self.known_lemmas else 0
            if change not in self._whole_word_changes or len(form) == len(change[0]):
                scored.append((logits.item(index) + bonus, lemma))
        return max(scored)[1] if scored else form

    @cached_property
    def _whole_word_changes(self) -> set[tuple[str, str]]:
        """Such as `is` to `be`, which says nothing of other words that end in `is`."""
        pairs = {pair for table in self.inflections.values() for pair in table.items()}
        return pairs.difference(*self._changes_by_ending.values())

    def _find_nearest_auxiliary(self, form: str) -> str | None:
        assert self.grammar
        listed = {lemma: lemma for lemma in self.grammar.auxiliaries or ()}
        lemmas = listed | {known: lemma for known, lemma in self.inflections.get("AUX", {}).items() if lemma in listed}
        nearest = get_close_matches(folded(form), lemmas, 1, _LEAST_LIKENESS)
        return lemmas[nearest[0]] if nearest else None

    def _rules_under(self, upos: str, form: str, rules: Mapping[Rule, float]) -> dict[Rule, float]:
        """For a tag that the network did not expect. Each tag has its own endings, and only names keep capitals."""
        inflecting = "NOUN" if upos == "PROPN" else upos
        analogies = self._analogies(form, inflecting)
        changes: dict[tuple[str, str], float] = defaultdict(float)
        for (_, old, new), share in rules.items():
            changes[old, new] += (
                share if analogies[old, new] > analogies.total() / 4 or not old + new else share * _UNSUITED
            )
        for change, count in analogies.most_common(1):
            is_known = (inflecting, apply_rule(form, ("lower", *change))) in self.known_lemmas
            changes[change] += count / analogies.total() if is_known else _UNLISTED
        capitalised = "title" if form.islower() else "keep"
        usual, other = (capitalised, "lower") if upos == "PROPN" else ("lower", "keep")
        return {
            (case, *change): share * weight
            for change, share in changes.items()
            for case, weight in ((usual, 1), (other, _OTHER_CASE))
        }

    def lemma_shares(self, form: str, upos: str, shortlist: Mapping[int, float], *, is_expected: bool) -> Shares:
        """`shortlist` has the probabilities of the likeliest rules. An expected tag is the network's own."""
        if not self.rules:
            return {}
        rules = {("lower", "", ""): _UNLISTED, ("keep", "", ""): _UNLISTED, ("title", "", ""): _UNLISTED**1.5}
        rules |= {self.rules[index]: share + rules.get(self.rules[index], 0) for index, share in shortlist.items()}
        weights: Shares = defaultdict(float)
        for rule, share in (rules if is_expected else self._rules_under(upos, form, rules)).items():
            if lemma := apply_rule(form, rule):
                weights[lemma] += share
        weights = _normalised(weights)
        if (known := self.inflections.get(upos, {}).get(folded(form))) and not (self.glossary and is_expected):
            weights[known] = _TABLE_SHARE
        elif is_expected:
            logits = np.full(len(self.rules), np.log(_UNLISTED**2), np.float32)
            logits[list(shortlist)] = np.log(np.add(list(shortlist.values()), _UNLISTED**2))
            chosen = self.lemma(Word(form, upos=upos), logits, int(logits.argmax()))
            weights[chosen] = max(weights.values()) + (0 if weights.get(chosen, 0) > _CHOSEN_SHARE else _CHOSEN_SHARE)
        if upos == "AUX" and self.grammar and (listed := self.grammar.auxiliaries):
            best = max(weights, key=weights.__getitem__)
            if best not in listed and (nearest := self._nearest_auxiliary(form)):
                weights[nearest] = weights.pop(best)
        return _normalised(weights)

    def _count_with(self, role: str) -> NDArray[np.float64]:
        """How often training had each bundle with a tag, with a tag and relation, or (for an empty role) at all."""
        by_bundle = (self._roles.get(bundle, {}).items() for bundle in self.bundles)
        counts = [sum(n for each, n in roles if role in ("", each, each.partition(" ")[0])) for roles in by_bundle]
        return np.array(counts, np.float64)

    def _weigh_bundles(self, upos: str, deprel: str) -> tuple[list[float], dict[int, float]]:
        """What a tag and relation say for each bundle, and their commonest bundles with their shares."""
        fits = np.array(self._fitting_bundles(upos))
        with_tag, with_both = self._counts_with(upos) * fits, self._counts_with(f"{upos} {deprel}")
        if not with_tag.any():
            return (1.0 * fits).tolist(), {}
        usual = (with_both.sum() + 1) / with_tag.sum()
        relation_odds = ((with_both + 1) / (usual * with_tag + 1)) ** _RELATION_POWER
        likelihoods = with_tag / self._counts_with("").clip(1) * relation_odds
        shares = with_tag * relation_odds / with_tag.sum()
        commonest = np.argsort(-shares)[:_COMMON_BUNDLES].tolist()
        return likelihoods.tolist(), {index: float(shares[index]) for index in commonest}

    def feats_shares(self, upos: str, deprel: str, shortlist: Mapping[int, float]) -> Shares:
        """By Bayes' rule, from the probabilities of a word's likeliest bundles."""
        if not self.bundles:
            return {}
        likelihoods, commonest = self._bundle_weights(upos, deprel)
        weights = {index: _UNLISTED * share for index, share in commonest.items()}
        weights |= {index: weights.get(index, 0) + share * likelihoods[index] for index, share in shortlist.items()}
        return _normalised({self.bundles[index]: weight for index, weight in weights.items()})

    def feats(self, upos: str, logits: Logits, best: int) -> str:
        if (fits := self._fitting_bundles(upos))[best]:
            return self.bundles[best]
        return self.bundles[np.where(fits, logits, -np.inf).argmax()] if any(fits) else BLANK

    def _find_settled_feats(self, upos: str, best: int) -> str:
        """Empty where the other logits count too."""
        return self.bundles[best] if self._fitting_bundles(upos)[best] else ""

    def _find_fitting_bundles(self, upos: str) -> list[bool]:
        """Those that the grammar permits and, where training had the tag, that came with it."""
        counts, grammar = self._counts_with(upos), self.grammar
        is_usual = (counts >= _LEAST_TAG_SHARE * self._counts_with("")) | ~counts.any()
        return [
            usual and (not grammar or grammar.fitting_features(upos, bundle) == bundle)
            for bundle, usual in zip(self.bundles, is_usual.tolist(), strict=True)
        ]
