"""Finds a token as a reader sees it: `don't` may be one word, a multiword token, or two words without a space."""

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from treecreeper.ud.patterns.columns import Mask, Rows

if TYPE_CHECKING:
    from treecreeper.ud.patterns.table import WordTable


def _folded(text: str) -> str:
    return text.lower().replace("’", "'")


def _glued(table: "WordTable") -> Mask:
    """The words that no space follows."""
    codes, values = table.column("SpaceAfter")
    glued: Mask = np.array([value == "No" for value in values])[codes]
    for first, last, _ in table.multiwords:
        glued[first:last] = True
    return glued


def ends(table: "WordTable", text: str) -> Rows:
    """For each row at which the text starts, in any letter case, the row at which it ends. For the others, -1."""
    text, found = _folded(text), np.full(table.size, -1)
    codes, forms = table.column("form")
    pieces = defaultdict(list)
    # Folded all at once, as there are many.
    for code, form in enumerate(_folded("\n".join(form or "" for form in forms[:-1])).split("\n")):
        if form and form in text:
            pieces[form].append(code)
    has_piece = {piece: np.isin(codes, wanted) for piece, wanted in pieces.items()}
    # By how much of the text they spell so far: the first and the last rows of runs of words.
    runs: dict[int, list[tuple[Rows, Rows]]] = defaultdict(list)
    for piece in filter(text.startswith, pieces):
        rows = np.flatnonzero(has_piece[piece])
        runs[len(piece)].append((rows, rows))
    for offset in range(1, len(text)):
        for firsts, lasts in runs[offset]:
            after = table.following[lasts]
            for piece in pieces:
                if text.startswith(piece, offset) and (fits := (after >= 0) & has_piece[piece][after]).any():
                    runs[offset + len(piece)].append((firsts[fits], after[fits]))
    for firsts, lasts in runs[len(text)]:
        whole = np.ones(len(firsts), np.bool_)
        if (firsts != lasts).any():
            spaces = np.concatenate([[0], np.cumsum(~_glued(table))])
            whole = spaces[lasts] == spaces[firsts]
        found[firsts[whole]] = lasts[whole]
    for first, last, form in table.multiwords:
        if _folded(form) == text:
            found[first] = last
    return found
