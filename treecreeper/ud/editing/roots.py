"""The three forms of a tweet with several sentences: kept as one block, joined under one root, or split."""

import re
from itertools import accumulate, pairwise
from typing import Literal

from treecreeper.ud.editing.edits import JOINING_RELATION, write_arc
from treecreeper.ud.editing.numbering import enhanced_arcs, excerpt, nodes
from treecreeper.ud.tree import Tree

RootForm = Literal["keep", "join", "split"]
# Comments that open a file, a document or a paragraph, or that give the whole text in another script or language.
_SAID_ONCE = re.compile(r"#\s*(?:global\.|meta::|newdoc|newpar|text[_\[]|translit|\w+_text\b|english\b|parallel_id)")


def _join(tree: Tree, roots: list[int]) -> None:
    for number in roots[1:]:
        write_arc(tree, number, roots[0], JOINING_RELATION)


def _sentence_starts(tree: Tree) -> list[int]:
    """The words before which no arc or multiword token passes."""
    links = [(number, word.head) for number, word in enumerate(tree.words, 1) if word.head]
    links += [(token.first, token.last) for token in tree.multiwords]
    for own, node in nodes(tree):
        links += [(int(float(own)), int(float(head))) for head, _ in enhanced_arcs(node) if head != "0"]
    openings = [0] * (len(tree.words) + 2)
    for link in links:
        openings[min(link) + 1] += 1
        openings[min(max(link), len(tree.words)) + 1] -= 1
    passing = list(accumulate(openings))
    return [1, *(number for number in range(2, len(tree.words) + 1) if not passing[number])]


def _split(tree: Tree) -> list[Tree]:
    """Sentences that interleave cannot be written apart, so they are joined."""
    text, anchors = tree.text, tree.anchors()
    places = [place for place, character in enumerate(text) if not character.isspace()]
    parts = []
    for first, after in pairwise([*_sentence_starts(tree), len(tree.words) + 1]):
        part = excerpt(tree, first, after - 1)
        _join(part, part.roots)
        part.comments = [line for line in tree.comments if first == 1 or not _SAID_ONCE.match(line)]
        part.set_comment("text", text[places[anchors[first - 1].start] : places[anchors[after - 2].end - 1] + 1])
        parts.append(part)
    if tree.source_id and len(parts) > 1:
        for index, part in enumerate(parts, 1):
            part.set_comment("sent_id", f"{tree.source_id}-{index}", first=True)
    return parts


def in_form(tree: Tree, form: RootForm) -> list[Tree]:
    if form == "keep" or len(tree.roots) < 2:
        return [tree]
    if form == "split" and tree.is_complete:
        return _split(tree)
    joined = tree.copy()
    _join(joined, joined.roots)
    return [joined]
