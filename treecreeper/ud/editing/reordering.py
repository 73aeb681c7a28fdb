"""Puts the words of a tree into another order, with every head, relation and multiword token kept."""

from collections.abc import Sequence
from itertools import pairwise

from treecreeper.ud.editing.numbering import redirect
from treecreeper.ud.line_breaks import SPACES_AFTER
from treecreeper.ud.text import is_punctuation
from treecreeper.ud.tree import Multiword, Tree


def reordered(tree: Tree, order: Sequence[int]) -> Tree:
    """A copy without comments. `order` lists the old numbers, and keeps the words of a multiword token together."""
    old, place = tree.copy(), {0: 0} | {number: new for new, number in enumerate(order, 1)}
    result = Tree([old.words[number - 1] for number in order])
    for word in result.words:
        word.head = word.head and place[word.head]
    ranges = (Multiword(place[token.first], place[token.last], token.cells) for token in old.multiwords)
    result.multiwords = sorted(ranges, key=lambda token: token.first)
    result.empty_nodes = {place[after]: group for after, group in old.empty_nodes.items()}

    def new_id(reference: str) -> str | None:
        number, dot, index = reference.partition(".")
        return f"{place[int(number)]}{dot}{index}" if int(number) in place else None

    redirect(result, new_id)
    _respace(result, tree, order)
    return result


def _respace(result: Tree, original: Tree, order: Sequence[int]) -> None:
    """Old neighbours keep their spacing, and punctuation goes on clinging to the side that it clung to."""
    tight = {token.last for token in original.tokens() if not token.cells.space_after}
    tokens = list(result.tokens())
    for left, right in pairwise(tokens):
        before, after = order[left.last - 1], order[right.first - 1]
        if after != before + 1:
            closes = is_punctuation(right.cells.form) and after - 1 in tight
            opens = is_punctuation(left.cells.form) and before in tight and before - 1 not in tight
            left.cells.set_misc("SpaceAfter", "No" if closes or opens else None)
            left.cells.set_misc(SPACES_AFTER, None)
    if order[-1] != len(order):
        tokens[-1].cells.set_misc("SpaceAfter", None)
