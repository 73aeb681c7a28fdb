"""What the model believes once a person has corrected part of a tree. It needs the stored doubt, and no torch."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.decoding import best_tree
from treecreeper.parser.doubt import Doubt
from treecreeper.ud.edits import UNSPECIFIED_RELATION, write_arc
from treecreeper.ud.scores import universal
from treecreeper.ud.tree import BLANK, Tree

_LEAF_RELATIONS = frozenset({"case", "mark", "det", "aux", "cop", "cc", "punct", "expl", "fixed", "flat", "goeswith"})
_FLOOR = 1e-6
# An arc moves only for a clearly better one.
_INERTIA = 0.1
# A network scores each arc by itself, so a correction says nothing to it about the others. These weights, on the
# log scale, carry it over. They come from a conditional logit model: `benchmarks/fit_guidance.py`.
CUE_WEIGHTS = {
    "crosses a set arc": -6.2,
    "head is set as a function word": -2.6,
    "head took the place of the word's old head": 1.7,
    "head took the word's own place": 2.0,
    "old head was moved under this head": 1.0,
    "word takes the place of its new dependent": -0.2,
    "a sister moved to this head": 0.5,
    "head is a set word's new head": 0.8,
    "root beside a new root": -0.4,
    "head was moved": -0.2,
}
# How much a tag and a relation that seldom go together count against each other.
_FIT_POWER = 0.35
_FIT_FLOOR = 0.003
_HEAD_CHOICES = 6
_RELATIONS_RANKED = 16


class Choice(NamedTuple):
    word: int
    head: int
    deprel: str
    upos: str
    probability: float


@dataclass
class Guide:
    """`free[column]` are the words whose head, deprel or upos no person has set."""

    tree: Tree
    doubt: Doubt
    free: dict[str, Collection[int]]
    single_root: bool

    def _fixed_heads(self) -> dict[int, int]:
        numbered = enumerate(self.tree.words, 1)
        return {n: word.head for n, word in numbered if word.head is not None and n not in self.free["head"]}

    def cues(self) -> NDArray[np.bool_]:
        """[cues, words, words + 1]: what the set arcs say about each other arc, in the order of `CUE_WEIGHTS`."""
        count = len(self.tree.words)
        cues = np.zeros((len(CUE_WEIGHTS), count + 1, count + 1), np.bool_)
        crosses, leaf, usurper, own_place, demoted, promoted, sister, attractor, second_root, moved = cues
        believed = np.concatenate([[-1], self.doubt.arcs.argmax(axis=1)])
        places = np.arange(count + 1)
        for number, head in self._fixed_heads().items():
            low, high = sorted((number, head))
            inside, outside = (low < places) & (places < high), (places < low) | (high < places)
            crosses |= inside[:, None] & outside | outside[:, None] & inside if head else False
            leaf[:, number] = universal(self.tree.words[number - 1].deprel) in _LEAF_RELATIONS
            if (old := believed[number]) == head:
                continue
            moved[:, number] = True
            if old and believed[old] == head:
                usurper[believed == old, number] = own_place[old, number] = True
            demoted[believed == number, head] = True
            promoted[head, old] = bool(head)
            sister[believed == old, head] = attractor[:, head] = bool(head)
            second_root[:, 0] |= not head
        return cues[:, 1:]

    @cached_property
    def arcs(self) -> NDArray[np.float64]:
        scores = np.log(self.doubt.arcs + _FLOOR) + np.tensordot(list(CUE_WEIGHTS.values()), self.cues(), 1)
        arcs = np.exp(scores) * (1 - np.eye(len(scores), len(scores) + 1, k=1))
        return np.asarray(arcs / arcs.sum(axis=1, keepdims=True))

    @cached_property
    def _fit(self) -> NDArray[np.float32]:
        shares = self.doubt.tag_given_relation
        fit: NDArray[np.float32] = (
            shares / shares.max(axis=1, keepdims=True, initial=_FLOOR) + _FIT_FLOOR
        ) ** _FIT_POWER
        return fit

    def labels(self, number: int, head: int, *, keep_set: bool = False) -> list[tuple[float, str, str]]:
        """The likely relations and tags of a word under this head, best first, with weights that are not normalised."""
        doubt, word = self.doubt, self.tree.words[number - 1]
        tags = doubt.tags[number - 1]
        likely = [(i, float(tags[i])) for i in np.argsort(-tags)[:4].tolist()]
        if keep_set and number not in self.free["upos"] and word.upos != BLANK:
            likely = [(doubt.tag_names.index(word.upos), 1.0)] if word.upos in doubt.tag_names else []
        found = []
        for relation, share in zip(
            *(a[number - 1, head].tolist() for a in (doubt.relation_ids, doubt.relations)), strict=True
        ):
            if share:
                deprel = doubt.relation_names[relation]
                found += [(share * p * float(self._fit[relation, i]), deprel, doubt.tag_names[i]) for i, p in likely]
                found += [] if likely else [(share, deprel, word.upos)]
        return sorted(found, reverse=True) or [(_FLOOR, UNSPECIFIED_RELATION, word.upos)]

    def choices(self, number: int) -> list[Choice]:
        """Whole analyses of a word, likeliest first. Where part of it is set, those that keep that part lead."""
        arcs, word = self.arcs[number - 1], self.tree.words[number - 1]
        kept = {
            c: value
            for c, free in self.free.items()
            if number not in free and (value := getattr(word, c)) not in (None, BLANK)
        }
        heads = {*np.argsort(-arcs)[:_HEAD_CHOICES].tolist(), word.head or 0} - {number}
        found = []
        for head in heads:
            for weight, deprel, upos in self.labels(number, head):
                keeps = kept.items() <= {"head": head, "deprel": deprel, "upos": upos}.items()
                fits = keeps or len(kept) == len(self.free)
                found.append((float(arcs[head]) * weight * (1 if fits else _FLOOR**2), head, deprel, upos))
        total = sum(weight for weight, *_ in found)
        return [
            Choice(number, head, deprel, upos, weight / total)
            for weight, head, deprel, upos in sorted(found, reverse=True)
        ]

    def ranked_relations(self, number: int) -> list[str]:
        """The relations that a word may have under its present head, likeliest first."""
        doubt, head = self.doubt, self.tree.words[number - 1].head
        # Past the stored few, the word's likely tags and its other heads give the order.
        weights = doubt.tag_given_relation @ doubt.tags[number - 1] * _FLOOR**0.5
        by_head = np.where(np.arange(len(self.arcs) + 1) == head, 1, 0.01 * self.arcs[number - 1] + 0.001)
        np.add.at(weights, doubt.relation_ids[number - 1], by_head[:, None] * doubt.relations[number - 1])
        names = [doubt.relation_names[i] for i in np.argsort(-weights)[:_RELATIONS_RANKED].tolist() if i or not head]
        return list(dict.fromkeys(names))

    def relabel(self, number: int, head: int) -> None:
        """Attach a word, with the likeliest relation and tag that a person has not set."""
        word = self.tree.words[number - 1]
        _, deprel, upos = self.labels(number, head, keep_set=True)[0]
        keeps = number not in self.free["deprel"] and word.deprel != BLANK and (head == 0) == (word.head == 0)
        write_arc(self.tree, number, head, word.deprel if keeps else deprel)
        word.upos = upos

    def decode(self, *, relabel_all: bool = False) -> None:
        """Find the best tree around the set arcs, which must form no cycle."""
        scores, words = np.log(self.arcs + _FLOOR**2), self.tree.words
        for index, word in enumerate(words):
            if word.head is not None:
                scores[index, word.head] += _INERTIA
        heads = best_tree(scores, single_root=self.single_root, fixed=self._fixed_heads())
        for number, (word, head) in enumerate(zip(words, heads, strict=True), 1):
            if relabel_all or head != word.head or BLANK in (word.deprel, word.upos):
                self.relabel(number, head)
