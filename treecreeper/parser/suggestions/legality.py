"""Which of a word's possible arcs and tags UD's hard rules allow, beside the cells that people have set.

What clashes only with the model's own cells is allowed, as mending then moves those.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.ud.conventions.grammar import (
    Grammar,
    continues_word,
    direction_fits,
    external_tag,
    is_nominal,
    may_depend,
    sole_role,
    tag_fits,
)
from treecreeper.ud.tree import BLANK, Tree, Word, universal

Mask = NDArray[np.bool_]


@lru_cache(maxsize=16)
def _fitting_pairs(relations: tuple[str, ...], tags: tuple[str, ...]) -> Mask:
    """[relations, tags]. The later parts of a word that is written apart are X."""
    return np.array(
        [[tag_fits(upos, name) and (name != "goeswith" or upos in ("X", BLANK)) for upos in tags] for name in relations]
    )


def crossing_arcs(number: int, head: int, count: int) -> Mask:
    """[words + 1, words + 1]: the arcs that cross this one. A root's crosses none."""
    places, (low, high) = np.arange(count + 1), sorted((number, head))
    inside, outside = (low < places) & (places < high), (places < low) | (high < places)
    return np.asarray((inside[:, None] & outside | outside[:, None] & inside) & bool(head))


@dataclass
class Legality:
    tree: Tree
    probabilities: Probabilities
    free: Mapping[str, Collection[int]]
    # The heads that people have set, by their words.
    set_heads: Mapping[int, int]
    grammar: Grammar

    def _are(self, relation: str) -> Mask:
        """[words, heads, relations]"""
        names = self.probabilities.relation_names
        return np.asarray(np.array([universal(name) == relation for name in names])[self.probabilities.relation_ids])

    def arcs(self) -> Mask:
        """[words, heads, relations], over the stored relations."""
        ids, names, words = self.probabilities.relation_ids, self.probabilities.relation_names, self.tree.words
        numbers, heads = np.arange(1, len(words) + 1)[:, None, None], np.arange(len(words) + 1)[:, None]
        known = np.array([self.grammar.known_relation(name) == name for name in names])
        may_precede = np.array([direction_fits(1, 2, name) for name in names])
        legal: Mask = known[ids] & (may_precede[ids] | (heads < numbers))
        for index, head, place in np.argwhere(legal & self._are("goeswith")).tolist():
            legal[index, head, place] = self._may_continue(index + 1, head)
        for number, word in enumerate(words, 1):
            if number not in self.free["upos"] and external_tag(word) == "PROPN":
                legal[:, number] &= ~self._are("fixed")[:, number]
            if number not in self.free["deprel"] and word.deprel != BLANK:
                self._keep_set_relation(legal, number, word)
        is_punct = self._are("punct")
        for number, head in self.set_heads.items():
            crosses = crossing_arcs(number, head, len(words))[1:, :, None] & (heads > 0)
            legal &= ~(crosses & (is_punct | (words[number - 1].deprel == "punct")))
        return legal

    def _may_continue(self, number: int, head: int) -> bool:
        is_in_token = any(token.first <= number - 1 < token.last for token in self.tree.multiwords)
        return 0 < head < number and not is_in_token and continues_word(number, head, self.tree.words)

    def _keep_set_relation(self, legal: Mask, number: int, word: Word) -> None:
        """Rule out what cannot stand below this word, beside it, or above it."""
        ids, names, words = self.probabilities.relation_ids, self.probabilities.relation_names, self.tree.words
        legal[:, number] &= np.array([may_depend(name, word) for name in names])[ids[:, number]]
        if number not in self.free["upos"] and is_nominal(number, words):
            legal[:, number] &= ~self._are("obl")[:, number]
        if not (head := self.set_heads.get(number)):
            return
        if role := sole_role(word.deprel):
            is_rival = np.array([sole_role(name) == role for name in names])[ids[:, head]]
            is_rival[number - 1] = False
            legal[:, head] &= ~is_rival
        above = words[head - 1]
        may_govern = [may_depend(word.deprel, Word(above.form, feats=above.feats, deprel=name), word) for name in names]
        legal[head - 1] &= np.array(may_govern)[ids[head - 1]]

    def tags(self, tag_ids: NDArray[np.int64]) -> Mask:
        """[words, heads, relations, tags], for each word's likely tags. A fixed expression may begin with any tag."""
        probabilities = self.probabilities
        fits = _fitting_pairs(tuple(probabilities.relation_names), tuple(probabilities.tag_names or [BLANK]))
        is_exempt = np.array([external_tag(word) != word.upos for word in self.tree.words])[:, None, None, None]
        return np.asarray(fits[probabilities.relation_ids[..., None], tag_ids[:, None, None]] | is_exempt)
