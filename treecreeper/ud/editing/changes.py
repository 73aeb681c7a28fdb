"""Which cells differ between two versions of a tree. Words are known by their anchors, not their numbers."""

from typing import NamedTuple

from treecreeper.ud.tree import BLANK, Anchor, Tree, Word

WORD_COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")


class Cell(NamedTuple):
    word: Anchor
    column: str


def _multiwords_by_anchor(tree: Tree) -> dict[Anchor, Word]:
    anchors = tree.anchors()
    return {anchors[token.first - 1]: token.cells for token in tree.multiwords}


def cells(tree: Tree) -> dict[Cell, object]:
    anchors = tree.anchors()
    found: dict[Cell, object] = {}
    for anchor, word in zip(anchors, tree.words, strict=True):
        found |= {Cell(anchor, column): getattr(word, column) for column in WORD_COLUMNS}
        if word.head:
            found[Cell(anchor, "head")] = anchors[word.head - 1]
    for after, group in tree.empty_nodes.items():
        found[Cell(anchors[after - 1] if after else Anchor(0, 0, 0), "empty nodes")] = group
    found |= {Cell(anchor, "token"): token for anchor, token in _multiwords_by_anchor(tree).items()}
    return found


def changed_cells(before: Tree, after: Tree) -> set[Cell]:
    old, new = cells(before), cells(after)
    return {cell for cell in old.keys() | new.keys() if old.get(cell) != new.get(cell)}


def _tokens_by_span(tree: Tree) -> dict[tuple[int, int], str]:
    """A multiword token is followed by its words in brackets."""
    found = {}
    for token in tree.tokens():
        words = " + ".join(word.form for word in tree.words[token.first - 1 : token.last])
        found[token.start, token.end] = words if token.first == token.last else f"{token.cells.form} ({words})"
    return found


def _describe_tokens(before: Tree, after: Tree) -> list[str]:
    """A word may hold a space, so bars part the tokens."""
    old, new = _tokens_by_span(before), _tokens_by_span(after)
    same_words = set(before.anchors()) & set(after.anchors())
    changed = {(anchor.start, anchor.end) for anchor in {*before.anchors(), *after.anchors()} - same_words}
    if not changed:
        return []
    gone = " | ".join(token for span, token in old.items() if span in changed)
    added = " | ".join(token for span, token in new.items() if span in changed)
    return [f"tokens: {gone or 'none'} → {added or 'none'}"]


def _shown(tree: Tree, word: Word, column: str) -> str:
    if column != "head":
        return str(getattr(word, column))
    if word.head is None:
        return BLANK
    return tree.words[word.head - 1].form if word.head else "root"


def _own_items(cell: str, other: str) -> str:
    """The items that the other cell lacks, or all where only their order differs."""
    items, others = cell.split("|"), set(other.split("|"))
    return cell if others == set(items) else "|".join(item for item in items if item not in others) or BLANK


def _describe_cell(before: Tree, old: Word, after: Tree, new: Word, column: str) -> str:
    was, now = _shown(before, old, column), _shown(after, new, column)
    if column == "misc":
        was, now = _own_items(was, now), _own_items(now, was)
    # Two words with one form are told apart by their numbers.
    if was == now and column == "head":
        was, now = f"{was} (word {old.head})", f"{now} (word {new.head})"
    return f"{column.upper()} {was} → {now}"


def describe(before: Tree, after: Tree) -> list[str]:
    """A line for each changed word, for people to read."""
    changed = changed_cells(before, after)
    lines = _describe_tokens(before, after)
    old = dict(zip(before.anchors(), before.words, strict=True))
    new = dict(zip(after.anchors(), after.words, strict=True))
    for anchor in sorted(old.keys() & new.keys()):
        columns = [column for column in WORD_COLUMNS if Cell(anchor, column) in changed]
        if steps := [_describe_cell(before, old[anchor], after, new[anchor], column) for column in columns]:
            lines.append(f"{new[anchor].form}: {', '.join(steps)}")
    old, new = _multiwords_by_anchor(before), _multiwords_by_anchor(after)
    for anchor in sorted(old.keys() & new.keys()):
        columns = [column for column in WORD_COLUMNS if getattr(old[anchor], column) != getattr(new[anchor], column)]
        if steps := [_describe_cell(before, old[anchor], after, new[anchor], column) for column in columns]:
            lines.append(f"{new[anchor].form}: {', '.join(steps)}")
    if any(cell.column == "empty nodes" for cell in changed):
        lines.append("empty nodes changed")
    return lines
