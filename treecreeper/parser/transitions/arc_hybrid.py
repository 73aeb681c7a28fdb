"""The arc-hybrid system (Kuhlmann et al. 2011) and its static oracle. The root may take several children.

An action is a number: SHIFT, ROOT, and then a left and a right arc for each relation but the roots' own, which is 0.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.batching import Indices

SHIFT, ROOT, LEFT, RIGHT = range(4)
STEPS_PER_WORD = 2


def action_count(relations: int) -> int:
    return 2 * relations


def _kinds(actions: Indices) -> Indices:
    return np.minimum(actions, LEFT + actions % 2)


def oracle(heads: Sequence[int], relations: Sequence[int]) -> list[int] | None:
    """The actions that build the tree, or None if its arcs cross. Word `n` has `heads[n - 1]`."""
    missing = np.bincount(heads, minlength=len(heads) + 1).tolist()
    stack, front, actions = [0], 1, []
    while len(stack) > 1 or front <= len(heads):
        top = stack[-1]
        if top and not missing[top] and (head := heads[top - 1]) in (front, stack[-2]):
            left_arc = 2 * relations[top - 1]
            arc = left_arc if head == front else left_arc + 1
            actions.append(arc if head else ROOT)
            missing[head] -= 1
            stack.pop()
        elif front <= len(heads):
            actions.append(SHIFT)
            stack.append(front)
            front += 1
        else:
            return None
    return actions


class Change(NamedTuple):
    """What one action did to each configuration. This is all that the network knows of a transition system."""

    # The ends of the new arc between two words; the head is 0 where there is none.
    head: Indices
    dependent: Indices
    # Whether the top of the stack is a word that is new there, or that has a new child.
    pushed: NDArray[np.bool_]


class Configurations:
    """The stacks, buffers and arcs of a batch. Words count from 1, and the root lies under each stack as word 0."""

    def __init__(self, lengths: Sequence[int], relations: int, *, single_root: bool = False) -> None:
        self.lengths, self.rows, self.single_root = np.array(lengths), np.arange(len(lengths)), single_root
        self.steps = STEPS_PER_WORD * max(lengths)
        self.stack, self.heads, self.relations = np.zeros((3, len(lengths), max(lengths) + 2), np.int64)
        self.depth, self.front = np.zeros_like(self.rows), np.ones_like(self.rows)
        self._action_kinds = _kinds(np.arange(action_count(relations)))

    @property
    def top(self) -> Indices:
        words: Indices = self.stack[self.rows, self.depth]
        return words

    def allowed(self) -> NDArray[np.bool_]:
        """[sentences, actions]. A finished sentence can only shift, which does nothing."""
        waiting = self.front <= self.lengths
        by_kind = np.empty((len(self.rows), 4), np.bool_)
        by_kind[:, SHIFT] = waiting | (self.depth == 0)
        by_kind[:, ROOT] = (self.depth == 1) & ~(waiting & self.single_root)
        by_kind[:, LEFT] = waiting & (self.depth > 0)
        by_kind[:, RIGHT] = self.depth > 1
        return by_kind.take(self._action_kinds, axis=1)

    def apply(self, actions: Indices) -> Change:
        kinds, popped = self._action_kinds[actions], self.top
        shifted, reduced = (kinds == SHIFT) & (self.front <= self.lengths), kinds != SHIFT
        self.stack[self.rows, self.depth + 1] = self.front
        self.depth = self.depth + shifted - reduced
        self.front = self.front + shifted
        head, dependent = np.where(kinds == LEFT, self.front, self.top) * reduced, popped * reduced
        self.heads[self.rows, dependent], self.relations[self.rows, dependent] = head, actions // 2
        return Change(head, dependent, shifted | (kinds == RIGHT))
