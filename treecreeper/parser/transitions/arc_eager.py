"""The arc-eager system (Nivre 2003) and its static oracle, constrained so that every path ends in a tree.

An action is a number: SHIFT, REDUCE, and then a left and a right arc for each relation. The roots' relation is 0.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.batching import Indices

SHIFT, REDUCE, NEVER, ROOT, LEFT, RIGHT = range(6)
# The top three words of the stack with their outermost children, and the front of the buffer with its leftmost.
FEATURES = 11
_STACK_FEATURES = np.arange(3)


def action_count(relations: int) -> int:
    return 2 + 2 * relations


def oracle(heads: Sequence[int], relations: Sequence[int]) -> list[int] | None:
    """The actions that build the tree, or None if its arcs cross. Word `n` has `heads[n - 1]`."""
    stack, attached, actions = [0], set[int](), []
    for front, head in enumerate(heads, 1):
        while any(word == head or (word and heads[word - 1] == front) for word in stack) and stack[-1] != head:
            top = stack.pop()
            if top not in attached and (not top or heads[top - 1] != front):
                return None
            actions.append(REDUCE if top in attached else 2 + 2 * relations[top - 1])
        if head < front:
            if stack[-1] != head:
                return None
            attached.add(front)
        actions.append(3 + 2 * relations[front - 1] if head < front else SHIFT)
        stack.append(front)
    return actions if attached.issuperset(stack[1:]) else None


class Configurations:
    """The stacks, buffers and arcs of a batch. Words count from 1, and the root lies under each stack as word 0."""

    def __init__(self, lengths: Sequence[int], relations: int, *, single_root: bool = False) -> None:
        self.lengths, self.rows, self.single_root = np.array(lengths), np.arange(len(lengths)), single_root
        self.steps, shape = 2 * max(lengths), (len(lengths), max(lengths) + 2)
        self.stack, self.relations = np.zeros((2, *shape), np.int64)
        self.heads, self.leftmost, self.rightmost = np.full((3, *shape), -1)
        # `waiting` counts the words on the stack that have no head.
        self.depth, self.waiting = np.zeros((2, len(lengths)), np.int64)
        self.front = np.ones_like(self.rows)
        actions = np.arange(action_count(relations))
        self._action_kinds = np.minimum(actions, LEFT + actions % 2)

    def features(self) -> Indices:
        """[sentences, FEATURES]: words by number, and -1 where there is none."""
        rows, places = self.rows[:, None], self.depth[:, None] - _STACK_FEATURES
        stack, front = np.where(places >= 0, self.stack[rows, places.clip(0)], -1), self.front[:, None]
        # Column -1 lies past every sentence, and so has no children.
        children = self.leftmost[rows, stack], self.rightmost[rows, stack], self.leftmost[rows, front]
        return np.hstack([stack, np.where(front <= self.lengths[:, None], front, -1), *children])

    def allowed(self) -> NDArray[np.bool_]:
        """[sentences, actions]. A finished sentence can only shift, which does nothing."""
        head_of_top = self.heads[self.rows, self.stack[self.rows, self.depth]]
        going, last = self.front <= self.lengths, self.front == self.lengths
        # The last word must get a head, and first be given all the words that have none.
        may_attach = going & ~(last & (self.waiting > 0))
        by_kind = np.zeros((len(self.rows), RIGHT + 1), np.bool_)
        by_kind[:, SHIFT] = ~last
        by_kind[:, REDUCE] = going & (head_of_top >= int(self.single_root))
        by_kind[:, ROOT] = may_attach & (self.depth == 0)
        by_kind[:, LEFT] = going & (self.depth > 0) & (head_of_top < 0)
        by_kind[:, RIGHT] = may_attach & (self.depth > 0)
        return by_kind.take(self._action_kinds, axis=1)

    def apply(self, actions: Indices) -> None:
        kinds, top = self._action_kinds[actions], self.stack[self.rows, self.depth]
        shifted = (kinds == SHIFT) & (self.front <= self.lengths)
        left, right = kinds == LEFT, (kinds == ROOT) | (kinds == RIGHT)
        for made, heads, dependents, outermost in (
            (left, self.front, top, self.leftmost),
            (right, top, self.front, self.rightmost),
        ):
            rows, head, dependent = self.rows[made], heads[made], dependents[made]
            self.heads[rows, dependent], self.relations[rows, dependent] = head, actions[made] // 2 - 1
            outermost[rows, head] = dependent
        self.stack[self.rows, self.depth + 1] = self.front
        self.depth = self.depth + (shifted | right) - (left | (kinds == REDUCE))
        self.front, self.waiting = self.front + (shifted | right), self.waiting + shifted - left
