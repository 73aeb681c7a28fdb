"""Which cells differ between two versions of a tree. Words are known by their anchors, not their numbers."""

from typing import NamedTuple

from treecreeper.ud.tree import BLANK, Anchor, Tree

WORD_COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")


class Cell(NamedTuple):
    word: Anchor
    column: str


def cells(tree: Tree) -> dict[Cell, object]:
    anchors = tree.anchors()
    found: dict[Cell, object] = {}
    for anchor, word in zip(anchors, tree.words, strict=True):
        found |= {Cell(anchor, column): getattr(word, column) for column in WORD_COLUMNS}
        if word.head:
            found[Cell(anchor, "head")] = anchors[word.head - 1]
    for after, group in tree.empty_nodes.items():
        found[Cell(anchors[after - 1] if after else Anchor(0, 0, 0), "empty nodes")] = group
    found |= {Cell(anchors[token.first - 1], "token"): token.cells for token in tree.multiwords}
    return found


def changed_cells(before: Tree, after: Tree) -> set[Cell]:
    old, new = cells(before), cells(after)
    return {cell for cell in old.keys() | new.keys() if old.get(cell) != new.get(cell)}


def describe(before: Tree, after: Tree) -> list[str]:
    """A line for each changed word, for people to read."""
    old, new = (dict(zip(tree.anchors(), tree.words, strict=True)) for tree in (before, after))
    changed, lines = changed_cells(before, after), []
    gone = [word.form for anchor, word in old.items() if anchor not in new]
    added = [word.form for anchor, word in new.items() if anchor not in old]
    if gone or added:
        lines.append(f"tokens: {' '.join(gone) or 'none'} → {' '.join(added) or 'none'}")

    def shown(tree: Tree, anchor: Anchor, column: str) -> str:
        value = getattr((old if tree is before else new)[anchor], column)
        if column != "head":
            return str(value)
        return BLANK if value is None else tree.words[value - 1].form if value else "root"

    for anchor in sorted(old.keys() & new.keys()):
        columns = [column for column in WORD_COLUMNS if Cell(anchor, column) in changed]
        if steps := [f"{c.upper()} {shown(before, anchor, c)} → {shown(after, anchor, c)}" for c in columns]:
            lines.append(f"{new[anchor].form}: {', '.join(steps)}")
    if any(cell.column == "empty nodes" for cell in changed):
        lines.append("empty nodes changed")
    return lines
