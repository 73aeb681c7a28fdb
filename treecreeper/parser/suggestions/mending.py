"""Makes a decoded tree obey UD's hard rules, at the least cost in probability. It needs no torch.

The rules tie distant words together, so no tree algorithm can search under them exactly. Most trees break none.
In the others, each broken rule is mended by the likeliest change of one word that leaves fewer broken.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from heapq import heapify, heappop
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.ud.conventions.cell_fixes import TAG_OF_RELATION
from treecreeper.ud.conventions.grammar import Grammar, Violation, direction_fits, external_tag, may_depend, tag_fits
from treecreeper.ud.editing.edits import UNSPECIFIED_RELATION, write_arc
from treecreeper.ud.editing.feats import set_feature
from treecreeper.ud.tree import BLANK, ROOT, Tree, Word

# For each column, the words in which it may be written.
Free = Mapping[str, Collection[int]]
COLUMNS = ("head", "deprel", "upos", "lemma", "feats")
_CELLS = attrgetter(*COLUMNS)
_NO_CELLS = _CELLS(Word(BLANK))
# Relations that call for a feature on their head.
_MARKED = ("fixed", "goeswith")
_HEADS_TRIED, _TAGS_TRIED, _WORDS_TRIED = 5, 3, 4
# What counts for a choice that has no stored probability.
_FLOOR = 1e-4
# Relations to fall back on. One of them suits any word under any head but a function word.
_LAST_RESORTS = {UNSPECIFIED_RELATION: _FLOOR, "punct": _FLOOR**1.5}


class _Change(NamedTuple):
    number: int
    head: int
    deprel: str
    upos: str


@cache
def _all_cells(count: int) -> Free:
    return dict.fromkeys(COLUMNS, range(1, count + 1))


def needs_mending(tree: Tree, grammar: Grammar) -> bool:
    """Whether a `Mender` might change anything."""
    return bool([word for word in tree.words if word.deprel in _MARKED]) or any(grammar.violations(tree.words))


def open_cells(tree: Tree) -> Free:
    """The cells that are blank. Beside a given tag, a blank FEATS means that the word has none."""
    if [*map(_CELLS, tree.words)].count(_NO_CELLS) == len(tree.words):
        return _all_cells(len(tree.words))
    free = {
        column: {number for number, word in enumerate(tree.words, 1) if getattr(word, column) in (None, BLANK)}
        for column in COLUMNS
    }
    return free | {"feats": free["feats"] & free["upos"]}


@dataclass
class Mender:
    tree: Tree
    # Without them, an arc is kept where it can be, or else made as short as it can be.
    probabilities: Probabilities | None
    free: Free
    grammar: Grammar
    single_root: bool
    # The lemma and features that a word would have under its present tag.
    inflect: Callable[[int, Word], tuple[str, str]] | None = None

    def mend(self) -> None:
        """A rule stays broken only where the cells that are not free leave no way to keep it."""
        self._mark_fixed_expressions()
        broken, hopeless = self._violations(), set[Violation]()
        while violation := next((each for each in broken if each not in hopeless), None):
            for change in self._changes(violation):
                before = self._apply(change)
                if len(left := self._violations()) < len(broken):
                    broken = left
                    break
                self._restore(change.number, before)
            else:
                hopeless.add(violation)
        self._mark_fixed_expressions()
        self._mark_split_words()

    def _is_free(self, number: int, column: str) -> bool:
        return number in self.free.get(column, ())

    def _violations(self) -> list[Violation]:
        found = list(self.grammar.violations(self.tree.words))
        for number, word in enumerate(self.tree.words, 1):
            if word.deprel == "goeswith" and word.head and not self._can_be_split_word(number, word.head):
                found.append((number,))
        return found

    def _can_be_split_word(self, number: int, head: int) -> bool:
        """Whether the cells that `goeswith` calls for are there, or can be written."""
        part, first = self.tree.words[number - 1], self.tree.words[head - 1]
        wanted = {"upos": "X", "lemma": BLANK, "feats": BLANK}
        if not all(getattr(part, column) == cell or self._is_free(number, column) for column, cell in wanted.items()):
            return False
        if any(token.first <= number - 1 < token.last for token in self.tree.multiwords):
            return False
        can_mark = self._is_free(head, "feats") and self.grammar.fitting_features(first.upos, "Typo=Yes") != BLANK
        return can_mark or "Typo=Yes" in first.feats

    def _arcs(self, number: int) -> NDArray[np.floating]:
        if self.probabilities:
            return np.asarray(self.probabilities.arcs[number - 1].clip(_FLOOR**2))
        heads = np.arange(len(self.tree.words) + 1)
        return np.where(heads == self.tree.words[number - 1].head, 1, _FLOOR / (1 + abs(heads - number)))

    def _heads(self, number: int) -> list[int]:
        """The likeliest, and those that lead out of a function word or a crossing: neighbours and ancestors."""
        words, present = self.tree.words, self.tree.words[number - 1].head or 0
        if not self._is_free(number, "head") or (self.single_root and not present):
            return [present]
        likeliest = np.argsort(-self._arcs(number))[:_HEADS_TRIED].tolist()
        starts = [start for start in (present, number - 1, number + 1) if start <= len(words)]
        nearby = [above for start in starts for above in islice(self.tree.ancestors(start), 3)]
        heads = dict.fromkeys([present, *likeliest, *nearby])
        return [head for head in heads if number not in self.tree.ancestors(head) and (head or not self.single_root)]

    def _relations(self, number: int, head: int) -> dict[str, float]:
        word = self.tree.words[number - 1]
        if not self._is_free(number, "deprel"):
            return {word.deprel: 1} if bool(head) == bool(word.head) else {}
        if not head:
            return {ROOT: 1}
        shares = dict(_LAST_RESORTS)
        choices = self.probabilities.relation_choices(number, head) if self.probabilities else [(word.deprel, 1)]
        for deprel, share in choices:
            if (known := self.grammar.known_relation(deprel)) != ROOT:
                shares[known] = shares.get(known, 0) + share
        return shares

    def _tags(self, number: int) -> dict[str, float]:
        present, probabilities = self.tree.words[number - 1].upos, self.probabilities
        # A comma that was attached across an arc is still a comma. The flag has a fix.
        is_placed_mark = present == "PUNCT" and not self._is_free(number, "head") and self._is_free(number, "deprel")
        if not probabilities or is_placed_mark or not self._is_free(number, "upos"):
            return {present: 1}
        likeliest = np.argsort(-probabilities.tags[number - 1])[:_TAGS_TRIED]
        tags = [present, *(probabilities.tag_names[index] for index in likeliest)]
        return {tag: max(probabilities.tag(number, tag), _FLOOR**2) for tag in tags}

    def _changes(self, violation: Violation) -> Iterator[_Change]:
        """The cheapest first. As the first is usually taken, each is looked at only when its turn comes."""
        changes = []
        for number in violation[:_WORDS_TRIED]:
            word, tags, arcs = self.tree.words[number - 1], self._tags(number), self._arcs(number).tolist()
            label_share = self._relations(number, word.head or 0).get(word.deprel, _FLOOR)
            present = arcs[word.head or 0] * label_share * tags[word.upos]
            changes += [
                (present / (arcs[head] * share * tag_share), number, head, deprel, upos)
                for head in self._heads(number)
                for deprel, share in self._relations(number, head).items()
                for upos, tag_share in tags.items()
            ]
        heapify(changes)
        while changes:
            change = _Change(*heappop(changes)[1:])
            if self._is_worth_trying(*change):
                yield change

    def _is_worth_trying(self, number: int, head: int, deprel: str, upos: str) -> bool:
        word = self.tree.words[number - 1]
        if (head, deprel, upos) == (word.head, word.deprel, word.upos):
            return False
        if not tag_fits(external_tag(word) if upos == word.upos else upos, deprel):
            return False
        return not head or (
            direction_fits(number, head, deprel) and may_depend(deprel, self.tree.words[head - 1], word)
        )

    def _apply(self, change: _Change) -> Word:
        """Gives the word as it was."""
        word = self.tree.words[change.number - 1]
        before = word.copy()
        write_arc(self.tree, change.number, change.head, change.deprel)
        word.upos = change.upos
        if self.inflect and word.upos != before.upos:
            for column, cell in zip(("lemma", "feats"), self.inflect(change.number, word), strict=True):
                if self._is_free(change.number, column):
                    setattr(word, column, cell)
        return before

    def _restore(self, number: int, before: Word) -> None:
        for column in (*COLUMNS, "deps"):
            setattr(self.tree.words[number - 1], column, getattr(before, column))

    def _mark_fixed_expressions(self) -> None:
        for word in self.tree.words:
            if word.deprel == "fixed" and word.head and self._is_free(word.head, "feats"):
                first = self.tree.words[word.head - 1]
                if "ExtPos" not in first.feats:
                    set_feature(first, "ExtPos", TAG_OF_RELATION.get(first.deprel, first.upos))
                    first.feats = self.grammar.fitting_features(first.upos, first.feats)

    def _mark_split_words(self) -> None:
        for number, word in enumerate(self.tree.words, 1):
            if word.deprel == "goeswith" and word.head and self._can_be_split_word(number, word.head):
                first = self.tree.words[word.head - 1]
                word.upos, word.lemma, word.feats = "X", BLANK, BLANK
                set_feature(first, "Typo", "Yes")
