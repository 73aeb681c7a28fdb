"""The best tree under given arc scores, crossing arcs allowed (Chu and Liu 1965; Edmonds 1967)."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from treecreeper.ud.tree import find_cycle

# Beyond any sum of log-probabilities, so that a second root is the last resort, and a broken lock not even that.
_EXTRA_ROOT = 1e7
_FORBIDDEN = 1e13


def are_trees(heads: NDArray[np.int64], *, single_root: bool) -> NDArray[np.bool_]:
    """Which rows of [sentences, words] need no further decoding."""
    reached = np.concatenate([np.zeros_like(heads[:, :1]), heads], axis=1)
    rows = np.arange(len(heads))[:, None]
    for _ in range(heads.shape[1].bit_length()):
        reached = reached[rows, reached]
    sound: NDArray[np.bool_] = np.logical_not(reached.any(axis=1))
    return sound & ((heads == 0).sum(axis=1) == 1) if single_root else sound


def best_tree(scores: NDArray[np.floating], *, single_root: bool, fixed: Mapping[int, int] | None = None) -> list[int]:
    """Heads for scores [words, words + 1], where column 0 is the root. `fixed` heads must form no cycle."""
    heads = _best_heads(scores, 0, fixed or {})
    # Making roots costly causes many more cycles, and the best tree mostly has one root anyway.
    return _best_heads(scores, _EXTRA_ROOT, fixed or {}) if single_root and heads.count(0) > 1 else heads


def _best_heads(scores: NDArray[np.floating], root_cost: float, fixed: Mapping[int, int]) -> list[int]:
    square = np.zeros((len(scores) + 1, len(scores) + 1))
    square[1:] = scores
    square[:, 0] -= root_cost
    for word, head in fixed.items():
        square[word] = -_FORBIDDEN
        square[word, head] = 0
    np.fill_diagonal(square, -np.inf)

    # Each cycle is contracted into its first node. The others stay in the matrix, out of reach.
    nodes = np.arange(len(square))
    contractions = []
    heads = square.argmax(axis=1)
    while cycle_nodes := find_cycle(heads[1:].tolist()):
        cycle = np.array(cycle_nodes)
        inner_heads = heads[cycle]
        gains, outgoing = square[cycle] - square[cycle, inner_heads][:, None], square[:, cycle]
        breakers, attractors = gains.argmax(axis=0), outgoing.argmax(axis=1)
        square[cycle] = -np.inf
        square[cycle[0]] = gains[breakers, nodes]
        square[:, cycle] = -np.inf
        square[:, cycle[0]] = outgoing[nodes, attractors]
        square[cycle, cycle[0]] = -np.inf
        contractions.append((cycle, inner_heads, breakers, attractors))
        heads = square.argmax(axis=1)
    for cycle, inner_heads, breakers, attractors in reversed(contractions):
        outer_head = heads[cycle[0]]
        heads = np.where(heads == cycle[0], cycle[attractors], heads)
        heads[cycle] = inner_heads
        heads[cycle[breakers[outer_head]]] = outer_head
    result: list[int] = heads[1:].tolist()
    return result
