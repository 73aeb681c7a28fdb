"""CoNLL-U that was typed over one version of a tree, applied to the tree as it is now."""

from treecreeper.annotator.editor.conflicts import OverwriteError
from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.editing.changes import WORD_COLUMNS
from treecreeper.ud.text import is_storable
from treecreeper.ud.tree import Tree

Row = list[str]


def read(text: str) -> Tree:
    if not is_storable(text):
        raise UserError("The text holds a character that cannot be stored.")
    return conllu.read_tree(text.replace("\r\n", "\n"))


def _rows(tree: Tree) -> list[Row]:
    return [line.split("\t") for line in conllu.write(tree).split("\n") if line and not line.startswith("#")]


def _tokens(rows: list[Row]) -> list[Row]:
    """The ID and FORM of each line."""
    return [row[:2] for row in rows]


def _merge_row(base: Row, typed: Row, current: Row, *, force: bool) -> Row:
    merged = current.copy()
    for place, column in enumerate(WORD_COLUMNS, 1):
        if typed[place] == base[place]:
            continue
        if current[place] not in (base[place], typed[place]) and not force:
            raise OverwriteError(f"{column.upper()} of “{current[1]}” has changed since you began to type.")
        merged[place] = typed[place]
    return merged


def merge(base: Tree, typed: Tree, current: Tree, *, force: bool) -> Tree:
    """The current tree, with each cell that the typing changed. With `force`, the typed side wins a conflict."""
    old, mine, theirs = _rows(base), _rows(typed), _rows(current)
    if theirs in (old, mine):
        rows = mine
    elif mine == old:
        rows = theirs
    elif _tokens(old) == _tokens(mine) == _tokens(theirs):
        rows = [_merge_row(*versions, force=force) for versions in zip(old, mine, theirs, strict=True)]
    elif force:
        rows = mine
    else:
        raise OverwriteError(
            "The tree has been edited since you began to type, and the tokens differ. "
            "Applying your text would take those edits back."
        )
    comments = current.comments if typed.comments == base.comments else typed.comments
    return conllu.read_tree("\n".join([*comments, *map("\t".join, rows)]))
