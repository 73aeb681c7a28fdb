r"""A post's line breaks. `# text` is one line, so a tree has them in MISC, as in `SpacesAfter=\s\n`."""

import re
from collections.abc import Mapping

from treecreeper.ud.tree import Tree, Word

SPACES_AFTER = "SpacesAfter"
# By the number of characters before it, without white space: each gap that holds a line break.
Breaks = Mapping[int, str]
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}
_ESCAPED = str.maketrans(_ESCAPES)
_MEANINGS = {escape: character for character, escape in _ESCAPES.items()}
_ESCAPE = re.compile(r"\\.")
_CHUNK = re.compile(r"(\S+)(\s*)")


def gap_after(cells: Word) -> str:
    """The white space after a token."""
    if SPACES_AFTER in cells.misc and (written := cells.misc_value(SPACES_AFTER)):
        gap = _ESCAPE.sub(lambda escape: _MEANINGS.get(escape[0], escape[0]), written)
        if gap.isspace() and cells.space_after:
            return gap
    return " " if cells.space_after else ""


def ends_line(cells: Word) -> bool:
    return "\n" in gap_after(cells)


def may_have_breaks(tree: Tree) -> bool:
    """A quick look, which spares most trees the closer one."""
    cells = tree.words + [token.cells for token in tree.multiwords] if tree.multiwords else tree.words
    return SPACES_AFTER in "".join([each.misc for each in cells])


def breaks_in_tree(tree: Tree) -> Breaks:
    """Some treebanks end every block in a break, which parts nothing."""
    tokens = list(tree.tokens())[:-1] if may_have_breaks(tree) else []
    return {token.end: gap_after(token.cells) for token in tokens if ends_line(token.cells)}


def breaks_in_text(text: str) -> Breaks:
    breaks, offset = {}, 0
    for chunk, gap in _CHUNK.findall(text.strip()) if "\n" in text else []:
        offset += len(chunk)
        if "\n" in gap:
            breaks[offset] = gap
    return breaks


def set_breaks(tree: Tree, breaks: Breaks) -> None:
    """Make these the tree's only breaks. Tokens that are right already keep their MISC as it is."""
    for token in list(tree.tokens())[:-1] if breaks or may_have_breaks(tree) else []:
        gap = breaks.get(token.end)
        if gap and gap != gap_after(token.cells):
            token.cells.set_misc(SPACES_AFTER, gap.translate(_ESCAPED))
        elif not gap and r"\n" in (token.cells.misc_value(SPACES_AFTER) or ""):
            token.cells.set_misc(SPACES_AFTER, None)


def text_with_breaks(tree: Tree) -> str:
    """The tree's text as its author laid it out."""
    if not (breaks := breaks_in_tree(tree)):
        return tree.text
    parts, offset = [], 0
    for chunk, gap in _CHUNK.findall(tree.text):
        offset += len(chunk)
        parts += [chunk, breaks.get(offset, gap)]
    return "".join(parts)
