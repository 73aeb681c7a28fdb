"""Which vectors a stack-LSTM parser reads and makes at each step. This depends on the actions alone.

Vectors are rows of two tables. Items are words and composed subtrees; nodes are states of the stack's LSTM.
Each step appends one row for every sentence to both tables, whether or not the sentence needs it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.batching import Indices
from treecreeper.parser.transitions.arc_hybrid import Configurations


class View(NamedTuple):
    """What a decision is made from."""

    node: Indices
    # The buffer's first word, and the item for it with the children that it has so far.
    front: Indices
    front_item: Indices


class Step(NamedTuple):
    action: Indices
    composed: NDArray[np.bool_]
    head_item: Indices
    dependent_item: Indices
    pushed: NDArray[np.bool_]
    node_below: Indices
    pushed_item: Indices


class Wiring:
    def __init__(self, configurations: Configurations) -> None:
        self.configurations = configurations
        lengths, count = configurations.lengths, len(configurations.rows)
        # The first items are in the order in which the buffer's LSTM reads them: [place, sentence], last word first.
        # Place 0 is the end of the sentence.
        places = (lengths[:, None] + 1 - np.arange(lengths.max() + 2)).clip(0, lengths.max())
        self.word_items = places * count + configurations.rows[:, None]
        self.items, self.nodes = self.word_items.copy(), np.zeros_like(places)
        # Node 0 is the empty stack.
        self.item_count, self.node_count = int(lengths.max() + 1) * count, 1

    def view(self) -> View:
        state = self.configurations
        front = state.rows, state.front
        return View(self.nodes[state.rows, state.depth], self.word_items[front], self.items[front])

    def apply(self, actions: Indices) -> Step:
        state, rows = self.configurations, self.configurations.rows
        head, dependent, pushed = state.apply(actions)
        head_item, dependent_item = self.items[rows, head], self.items[rows, dependent]
        self.items[rows, head] = np.where(head > 0, self.item_count + rows, head_item)
        self.nodes[rows[pushed], state.depth[pushed]] = self.node_count + rows[pushed]
        self.item_count += len(rows)
        self.node_count += len(rows)
        below = self.nodes[rows, np.maximum(state.depth - 1, 0)]
        return Step(actions, head > 0, head_item, dependent_item, pushed, below, self.items[rows, state.top])
