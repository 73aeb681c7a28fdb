"""Tokens by simple rules, for a tweet that no model has read or may read."""

from itertools import pairwise

import regex

from treecreeper.ud.kinds import EMOTICON
from treecreeper.ud.line_breaks import breaks_in_text, set_breaks
from treecreeper.ud.text import addresses, cut_points, one_line
from treecreeper.ud.tree import BLANK, NO_SPACE, Tree, Word

_TOKEN = regex.compile(
    rf"(?<!\S)(?:{EMOTICON})(?!\S)|#?\w+(?:(?:[-'’\p{{Cf}}]|(?<=\d)[.,:/](?=\d))\w+)*|[.!?]+|(\W)\1*"
)


def plain_forms(chunk: str) -> list[str]:
    """The tokens of a text without spaces."""
    cuts = {match.start() for match in _TOKEN.finditer(chunk)}
    for address in addresses(chunk):
        cuts = cuts - set(range(address.start, address.end)) | {address.start, address.end}
    edges = [0, *sorted(cuts.intersection(cut_points(chunk))), len(chunk)] if len(cuts) > 1 else [0, len(chunk)]
    return [chunk[start:end] for start, end in pairwise(edges)]


def plain_tree(text: str) -> Tree:
    words = []
    for chunk in text.split():
        words += [Word(form, misc=NO_SPACE) for form in plain_forms(chunk)]
        words[-1].misc = BLANK
    tree = Tree(words, [f"# text = {one_line(text)}"])
    set_breaks(tree, breaks_in_text(text))
    return tree
