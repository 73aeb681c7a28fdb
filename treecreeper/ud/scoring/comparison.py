"""Turns the trees of one tweet into rows of numbers, from which any report on any of them can be cut.

Words that align are one *unit*. So annotators are compared by counting within units, and never pair by pair.
"""

import threading
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from treecreeper.ud.attributes import Attribute
from treecreeper.ud.kinds import KINDS, kinds, non_syntactic
from treecreeper.ud.scoring.alignment import ROOT_INDEX, Layout, align
from treecreeper.ud.tree import BLANK, Tree, Word

# A word's row. The label of each attribute follows these.
WORD_FIELDS = ("unit", "number", "kind", "outside", "tag", "relation", "head", "lemma", "feats", "xpos")
# What is compared as a whole: these, and then the spans of each attribute.
SEGMENTS = ("tokens", "sentences")
# A cell that nobody has filled, and one that is rightly empty, like the features of a comma.
UNANNOTATED, EMPTY = 0, 1
_ROOT = 1
_LEMMA_CODES = 2**31 - 1 - EMPTY
_KIND_CODES = {kind: code for code, kind in enumerate(KINDS)}


class _Codes(dict[Hashable, int]):
    def __init__(self) -> None:
        super().__init__({BLANK: UNANNOTATED, "": EMPTY})
        self._lock = threading.Lock()

    def __missing__(self, label: Hashable) -> int:
        with self._lock:
            return self.setdefault(label, len(self))


# The labels of this process, so that rows from different times can be laid together.
CODES = _Codes()


class Coded(NamedTuple):
    """One tree, as 32-bit numbers. They can be compared with those of the trees that it was coded with."""

    words: bytes
    # For each segment: its place in SEGMENTS, and a number that equal segments share.
    segments: bytes


def _units(layouts: Sequence[Layout]) -> Iterator[list[int]]:
    """For each layout, the units of its words."""
    known: dict[Hashable, list[int]] = {}
    # A layout whose units are all in earlier ones has nothing to add, so most need only the first.
    references: list[tuple[Layout, list[int]]] = []
    numbered = 0
    for layout in layouts:
        tokenization = layout.characters, tuple(layout.spans), tuple(word.form for word in layout.words)
        if tokenization not in known:
            found: dict[int, int] = {}
            for reference, units in references:
                taken = set(found.values())
                for theirs, ours in align(reference, layout).items():
                    if units[theirs] not in taken:
                        found.setdefault(ours, units[theirs])
                if len(found) == len(layout.words):
                    break
            new = [index for index in range(len(layout.words)) if index not in found]
            found.update(zip(new, range(numbered, numbered + len(new)), strict=True))
            numbered += len(new)
            known[tokenization] = [found[index] for index in range(len(layout.words))]
            if new:
                references.append((layout, known[tokenization]))
        yield known[tokenization]


@lru_cache(maxsize=4096)
def _bundle(feats: str) -> int:
    return CODES["|".join(sorted(feats.split("|")))]


def _feats(word: Word) -> int:
    return EMPTY if word.feats == BLANK and word.upos != BLANK else _bundle(word.feats)


def lemma_code(lemma: str) -> int:
    """The same in every tweet, without keeping the word. It is a hash, which each process salts anew."""
    return UNANNOTATED if lemma == BLANK else hash(lemma) % _LEMMA_CODES + EMPTY + 1


def _word_rows(tree: Tree, layout: Layout, units: list[int]) -> list[Sequence[int]]:
    """By column, in the order of WORD_FIELDS."""
    words, found = tree.words, kinds(tree)
    return [
        units,
        range(1, len(words) + 1),
        [_KIND_CODES[kind] for kind in found],
        non_syntactic(tree, found),
        [CODES[word.upos] for word in words],
        [CODES[word.deprel] for word in words],
        [UNANNOTATED if head is None else _ROOT if head == ROOT_INDEX else units[head] + 2 for head in layout.heads],
        [lemma_code(word.lemma) for word in words],
        [_feats(word) for word in words],
        [CODES[word.xpos] for word in words],
    ]


def compare(trees: Sequence[Tree], attributes: Sequence[Attribute] = ()) -> list[Coded]:
    """Code these analyses of one text together."""
    layouts = [Layout.of([tree]) for tree in trees]
    # Segments, which can hold free text, are numbered for this tweet alone, so that none of its words is kept.
    texts: dict[Hashable, int] = defaultdict(count().__next__)
    coded = []
    for tree, layout, units in zip(trees, layouts, _units(layouts), strict=True):
        columns = _word_rows(tree, layout, units)
        segments: list[set[tuple[int, int]] | set[tuple[int, int, str]]] = [set(layout.spans), layout.sentences()]
        for attribute in attributes:
            spans, labels = attribute.spans(tree), [EMPTY] * len(units)
            segments.append({(units[first - 1], units[last - 1], label) for first, last, label in spans})
            for first, last, label in spans if attribute.kind != "text" else ():
                labels[first - 1 : last] = [CODES[label]] * (last - first + 1)
            columns.append(labels)
        numbered: list[int] = []
        for place, each in enumerate(segments):
            for segment in each:
                numbered += place, texts[place, segment]
        coded.append(Coded(np.array(columns, np.int32).T.tobytes(), np.array(numbered, np.int32).tobytes()))
    return coded
