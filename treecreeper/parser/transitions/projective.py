"""Lifts crossing arcs (Nivre and Nilsson 2005), so that a projective parser can learn from the rest of the tree."""

from collections.abc import Sequence


def _is_under(word: int, ancestor: int, heads: Sequence[int]) -> bool:
    while word and word != ancestor:
        word = heads[word - 1]
    return word == ancestor


def projective(heads: Sequence[int]) -> list[int]:
    """The heads, with the shortest arc that is not projective moved to the head's head until none is left."""
    lifted = list(heads)
    while crossing := [
        (abs(head - word), word)
        for word, head in enumerate(lifted, 1)
        if not all(_is_under(between, head, lifted) for between in range(min(head, word) + 1, max(head, word)))
    ]:
        _, word = min(crossing)
        lifted[word - 1] = lifted[lifted[word - 1] - 1]
    return lifted
