"""Compares the annotators of one tweet word by word, into rows of numbers that any report can be cut from."""

import threading
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from treecreeper.ud.kinds import KINDS, kinds, non_syntactic
from treecreeper.ud.scoring.alignment import Layout, align
from treecreeper.ud.scoring.scores import same_head
from treecreeper.ud.tree import BLANK, Tree

# A row is a word that either annotator has. A label is ABSENT on the side that lacks the word.
FIELDS = ("left_tag", "right_tag", "left_relation", "right_relation", "same_head", "kind", "outside", "raters", "word")
ABSENT, UNANNOTATED = 0, 1
_KIND_CODES = {kind: code for code, kind in enumerate(KINDS)}


class _Codes(dict[str, int]):
    """Numbers the labels of this process, so that rows from different times can be laid together."""

    def __init__(self) -> None:
        super().__init__({"": ABSENT, BLANK: UNANNOTATED})
        self._lock = threading.Lock()

    def __missing__(self, label: str) -> int:
        with self._lock:
            return self.setdefault(label, len(self))


CODES = _Codes()


class Comparison(NamedTuple):
    # The two annotators, by their place in the list of trees.
    left: int
    right: int
    rows: bytes
    # Twice the matches and the sum of both counts, for tokens and then for sentences.
    segments: tuple[int, int, int, int]


def compare(trees: Sequence[Tree]) -> list[Comparison]:
    """Every pair of these analyses of one text."""
    layouts = [Layout.of([tree]) for tree in trees]
    found = [kinds(tree) for tree in trees]
    outside = [non_syntactic(tree, tree_kinds) for tree, tree_kinds in zip(trees, found, strict=True)]
    tags = [[CODES[word.upos] for word in tree.words] for tree in trees]
    relations = [[CODES[word.deprel] for word in tree.words] for tree in trees]
    alignments = {(a, b): align(layouts[a], layouts[b]) for a, b in combinations(range(len(trees)), 2)}
    partnered: list[Counter[int]] = [Counter() for _ in trees]
    for (a, b), partners in alignments.items():
        partnered[a].update(partners.keys())
        partnered[b].update(partners.values())
    comparisons = []
    for (a, b), partners in alignments.items():
        left, right, rows = layouts[a], layouts[b], list[int]()
        for i, kind in enumerate(found[a]):
            code = _KIND_CODES[kind]
            if (j := partners.get(i)) is None:
                rows += (tags[a][i], ABSENT, relations[a][i], ABSENT, 0, code, outside[a][i], 0, i + 1)
            else:
                labels = tags[a][i], tags[b][j], relations[a][i], relations[b][j]
                either_outside = outside[a][i] or outside[b][j]
                raters = partnered[a][i] + 1
                rows += (*labels, same_head(left, right, partners, i), code, either_outside, raters, i + 1)
        for j in sorted(set(range(len(right.words))).difference(partners.values())):
            rows += (ABSENT, tags[b][j], ABSENT, relations[b][j], 0, _KIND_CODES[found[b][j]], outside[b][j], 0, 0)
        tokens, sentences = (set(left.spans), set(right.spans)), (left.sentences(), right.sentences())
        segments = (*_overlap(*tokens), *_overlap(*sentences))
        comparisons.append(Comparison(a, b, np.array(rows, np.int32).tobytes(), segments))
    return comparisons


def _overlap(left: set[tuple[int, int]], right: set[tuple[int, int]]) -> tuple[int, int]:
    return 2 * len(left & right), len(left) + len(right)
