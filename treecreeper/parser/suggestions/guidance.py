"""What the model believes once a person has corrected part of a tree. It needs no torch."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.suggestions.analyses import Analyser
from treecreeper.parser.suggestions.decoding import best_tree
from treecreeper.parser.suggestions.legality import Legality, crossing_arcs
from treecreeper.parser.suggestions.mending import Mender
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.ud.conventions.grammar import Grammar, external_tag, tag_fits
from treecreeper.ud.editing.edits import UNSPECIFIED_RELATION, write_arc
from treecreeper.ud.tree import BLANK, Tree, universal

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
_TAG_CHOICES = 4
_RELATIONS_RANKED = 16


class Choice(NamedTuple):
    word: int
    head: int
    deprel: str
    upos: str
    probability: float
    # None leaves the column as it is.
    lemma: str | None = None
    feats: str | None = None


@dataclass
class Guide:
    """`free[column]` are the words whose head, deprel or upos no person has set."""

    tree: Tree
    probabilities: Probabilities
    free: dict[str, Collection[int]]
    single_root: bool
    # The rules that choices and mending keep, as far as the set cells allow.
    grammar: Grammar | None = None
    # Brings a lemma and features with each new tag.
    analyser: Analyser | None = None

    def _fixed_heads(self) -> dict[int, int]:
        numbered = enumerate(self.tree.words, 1)
        return {n: word.head for n, word in numbered if word.head is not None and n not in self.free["head"]}

    def cues(self) -> NDArray[np.bool_]:
        """[cues, words, words + 1]: what the set arcs say about each other arc, in the order of `CUE_WEIGHTS`."""
        count = len(self.tree.words)
        cues = np.zeros((len(CUE_WEIGHTS), count + 1, count + 1), np.bool_)
        crosses, leaf, usurper, own_place, demoted, promoted, sister, attractor, second_root, moved = cues
        believed = np.concatenate([[-1], self.probabilities.arcs.argmax(axis=1)])
        for number, head in self._fixed_heads().items():
            crosses |= crossing_arcs(number, head, count)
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
        scores = np.log(self.probabilities.arcs + _FLOOR) + np.tensordot(list(CUE_WEIGHTS.values()), self.cues(), 1)
        arcs = np.exp(scores) * (1 - np.eye(len(scores), len(scores) + 1, k=1))
        return np.asarray(arcs / arcs.sum(axis=1, keepdims=True))

    @cached_property
    def _fit(self) -> NDArray[np.float32]:
        shares = self.probabilities.tag_given_relation
        relative = shares / shares.max(axis=1, keepdims=True, initial=_FLOOR)
        return np.asarray((relative + _FIT_FLOOR) ** _FIT_POWER)

    @cached_property
    def _likely_tags(self) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """[words, a few]: ids and probabilities. Under a model without tags, a word's one choice is to keep its own."""
        tags = (
            self.probabilities.tags
            if self.probabilities.tag_names
            else np.ones((len(self.probabilities.tags), 1), np.float32)
        )
        ids = np.argsort(-tags)[:, :_TAG_CHOICES]
        return ids, np.take_along_axis(tags, ids, 1)

    @cached_property
    def _label_weights(self) -> NDArray[np.float32]:
        """[words, heads, relations, tags], over the stored relations and the likely tags. Not normalised."""
        probabilities, (ids, shares) = self.probabilities, self._likely_tags
        fit = self._fit[probabilities.relation_ids[..., None], ids[:, None, None]] if probabilities.tag_names else 1
        weights: NDArray[np.float32] = probabilities.relations[..., None] * shares[:, None, None] * fit
        if self.grammar:
            weights *= self._legal_arcs[..., None] & self._legality.tags(ids)
        return weights

    @cached_property
    def _legality(self) -> Legality:
        assert self.grammar
        return Legality(self.tree, self.probabilities, self.free, self._fixed_heads(), self.grammar)

    @cached_property
    def _legal_arcs(self) -> NDArray[np.bool_]:
        return self._legality.arcs()

    def _blocked_heads(self) -> NDArray[np.bool_]:
        """[words, words + 1]: the heads that make a cycle or a second root with set arcs, which no mending moves."""
        fixed_heads = self._fixed_heads()
        blocked = np.zeros(self.probabilities.arcs.shape, np.bool_)
        for below, above in fixed_heads.items():
            if not above and self.single_root:
                blocked[:, 0] |= np.arange(1, len(blocked) + 1) != below
            while above:
                blocked[above - 1, below] = True
                above = fixed_heads.get(above, 0)
        return blocked

    def _tag_name(self, number: int, place: int) -> str:
        names = self.probabilities.tag_names
        return names[self._likely_tags[0][number - 1, place]] if names else self.tree.words[number - 1].upos

    def best_labels(self, number: int, head: int) -> tuple[str, str]:
        """The likeliest relation and tag of a word under this head. A tag that a person has set stays."""
        probabilities, word = self.probabilities, self.tree.words[number - 1]
        ids, weights = probabilities.relation_ids[number - 1, head], self._label_weights[number - 1, head]
        if number in self.free["upos"] or word.upos == BLANK:
            place = int(weights.max(axis=0).argmax())
            weights, upos = weights[:, place], self._tag_name(number, place)
        else:
            tags = probabilities.tag_names
            fit = self._fit[ids, tags.index(word.upos)] if word.upos in tags else 1
            weights, upos = probabilities.relations[number - 1, head] * fit, word.upos
            if self.grammar:
                fits = [tag_fits(external_tag(word), probabilities.relation_names[i]) for i in ids]
                weights *= self._legal_arcs[number - 1, head] & fits
        return probabilities.relation_names[ids[weights.argmax()]] if weights.any() else UNSPECIFIED_RELATION, upos

    def _keeping(self, number: int) -> NDArray[np.bool_] | bool:
        """[heads, relations, tags]: the analyses that keep what is set of a word, unless all of it is."""
        word, keeps = self.tree.words[number - 1], np.ones((1, 1, 1), np.bool_)
        kept = {c for c, free in self.free.items() if number not in free and getattr(word, c) not in (None, BLANK)}
        if len(kept) in (0, len(self.free)):
            return True
        if "head" in kept:
            keeps = keeps & (np.arange(len(self.arcs) + 1) == word.head)[:, None, None]
        if "deprel" in kept:
            relations = np.array(self.probabilities.relation_names)[self.probabilities.relation_ids[number - 1]]
            keeps = keeps & (relations == word.deprel)[..., None]
        if "upos" in kept:
            places = range(self._likely_tags[0].shape[1])
            keeps = keeps & [self._tag_name(number, place) == word.upos for place in places]
        return keeps

    def choices(self, most: int) -> list[list[Choice]]:
        """For each word its likeliest whole analyses, best first. Where part of it is set, those that keep it lead."""
        arcs = np.where(self._blocked_heads(), 0, self.arcs)
        weights, probabilities = arcs[..., None, None] * self._label_weights, self.probabilities
        for number, row in enumerate(weights, 1):
            if (keeps := self._keeping(number)) is not True:
                row *= np.where(keeps, 1, _FLOOR**2)
        flat, rows = weights.reshape(len(weights), -1), np.arange(len(weights))[:, None]
        # Only the few best need sorting.
        best = np.argpartition(-flat, min(most, flat.shape[1]) - 1)[:, :most]
        best = np.take_along_axis(best, np.argsort(-flat[rows, best]), 1)
        heads, relations, tags = np.unravel_index(best, weights.shape[1:])
        shares = flat[rows, best] / flat.sum(axis=1, keepdims=True).clip(_FLOOR**5)
        columns = (each.tolist() for each in (heads, probabilities.relation_ids[rows, heads, relations], tags, shares))
        return [
            [
                Choice(number, head, probabilities.relation_names[relation], self._tag_name(number, tag), share)
                for head, relation, tag, share in zip(*row, strict=True)
                if share
            ]
            for number, row in enumerate(zip(*columns, strict=True), 1)
        ]

    def ranked_relations(self) -> list[list[str]]:
        """For each word the relations that it may have under its present head, likeliest first."""
        probabilities, heads = self.probabilities, [word.head for word in self.tree.words]
        # Past the stored few, the word's likely tags and its other heads give the order.
        weights = probabilities.tags @ probabilities.tag_given_relation.T * _FLOOR**0.5
        present = np.arange(len(heads) + 1) == np.array([-1 if head is None else head for head in heads])[:, None]
        by_head = np.where(present, 1, 0.01 * self.arcs + 0.001)[..., None] * probabilities.relations
        cells = np.arange(len(heads))[:, None, None] * weights.shape[1] + probabilities.relation_ids
        weights = weights + np.bincount(cells.ravel(), by_head.ravel(), weights.size).reshape(weights.shape)
        return [
            list(dict.fromkeys(probabilities.relation_names[i] for i in row if i or not head))
            for head, row in zip(heads, np.argsort(-weights)[:, :_RELATIONS_RANKED].tolist(), strict=True)
        ]

    def relabel(self, number: int, head: int) -> None:
        """Attach a word, with the likeliest relation and tag that a person has not set."""
        word = self.tree.words[number - 1]
        deprel, upos = self.best_labels(number, head)
        keeps = number not in self.free["deprel"] and word.deprel != BLANK and (head == 0) == (word.head == 0)
        write_arc(self.tree, number, head, word.deprel if keeps else deprel)
        if self.analyser:
            self.analyser.retag(number, upos)
        word.upos = upos

    def decode(self) -> None:
        """Find the best tree around the set arcs, which must form no cycle."""
        scores, words = np.log(self.arcs + _FLOOR**2), self.tree.words
        for index, word in enumerate(words):
            if word.head is not None:
                scores[index, word.head] += _INERTIA
        heads = best_tree(scores, single_root=self.single_root, fixed=self._fixed_heads())
        for number, (word, head) in enumerate(zip(words, heads, strict=True), 1):
            if head != word.head or BLANK in (word.deprel, word.upos):
                self.relabel(number, head)
        if self.grammar:
            # A lemma and features are as open as their tag.
            free = self.free | dict.fromkeys(self.analyser.columns if self.analyser else (), self.free["upos"])
            inflect = self.analyser.inflect if self.analyser else None
            Mender(self.tree, self.probabilities, free, self.grammar, self.single_root, inflect).mend()
