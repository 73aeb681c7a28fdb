"""A line break is a strong cue for a new sentence. Treebanks hardly record breaks, so the cue acts in decoding."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from treecreeper.ud.line_breaks import ends_line, may_have_breaks
from treecreeper.ud.text import addresses
from treecreeper.ud.tree import Tree, Word

# On the scale of log-probabilities. An arc that the network is surer of than this still crosses a break.
_CROSSING = 5.0
# A line that opens in lower case may be the rest of a sentence.
_CROSSING_TO_LOWER_CASE = 3.0


def _is_plain(word: Word) -> bool:
    return any(map(str.isalpha, word.form)) and word.form[0] != "#" and not any(addresses(word.form))


def _line_starts(tree: Tree) -> list[int]:
    """How many words precede each later line. One of only handles, links, hashtags and emoji is its neighbour's."""
    edges = [0, *(token.last for token in tree.tokens() if ends_line(token.cells)), len(tree.words)]
    starts = [start for start, end in pairwise(edges) if any(map(_is_plain, tree.words[start:end]))]
    return starts[1:]


def discourage_crossing(trees: Sequence[Tree], arcs: NDArray[np.float32]) -> None:
    """Lower, in place, the scores [sentences, words, words + 1] of the arcs from one line to another."""
    for tree, scores in zip(trees, arcs, strict=False):
        if may_have_breaks(tree) and (starts := _line_starts(tree)):
            count = len(tree.words)
            lines = np.searchsorted(starts, np.arange(count), "right")
            costs = [_CROSSING_TO_LOWER_CASE if tree.words[each].form[0].islower() else _CROSSING for each in starts]
            of_later_line = np.array([0, *costs], np.float32)[np.maximum.outer(lines, lines)]
            scores[:count, 1 : count + 1] -= of_later_line * (lines[:, None] != lines)
