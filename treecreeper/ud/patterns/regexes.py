"""Regular expressions. All run in RE2, which takes linear time and bounded memory, whatever the expression."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

_FEW_VALUES = 100
# A set in brackets, an escape, or one character.
_PIECE = re.compile(r"\[\^?\]?[^\]]*\]|\\.|.", re.DOTALL)
_GROUPING = "(|)"
_ONLY_IN_RE2 = re.compile(r"[(|)]|\\[pPdDwWsS]")
_EMPTY_BRANCH = re.compile(r"(^|[(|])([|)]|$)")


def _run(values: Sequence[str | None], regex: str) -> NDArray[np.bool_]:
    return np.asarray(compute.match_substring_regex(pa.array(values, pa.string()), regex).fill_null(False))


# Compiling takes longer than matching one tweet, and the editor checks the same tweet after every edit.
_remembered = lru_cache(maxsize=4096)(_run)


def problem_of(regex: str) -> str | None:
    """Unwrapped, so that a stray bracket cannot close the group of `matches_regex`."""
    try:
        _run([""], regex)
    except ValueError as error:
        return str(error)
    return None


def matches_regex(values: Sequence[str | None], regex: str) -> NDArray[np.bool_]:
    whole = f"^(?:{regex})$"
    return _remembered(tuple(values), whole) if len(values) < _FEW_VALUES else _run(values, whole)


def _from_ocaml(piece: str) -> str:
    """OCaml's Str groups with `\\(`, `\\|` and `\\)`. Bare, these are themselves, and so is a backslash in a set."""
    if piece[0] == "[":
        return piece.replace("\\", "\\\\")
    if piece in (*_GROUPING, "{", "}"):
        return f"\\{piece}"
    return piece[1] if piece[0] == "\\" and piece[-1] in _GROUPING else piece


def in_re2(regex: str) -> str:
    """What stands in `re"…"` is OCaml's syntax in Grew, and may be RE2's here. Its way of grouping tells which."""
    pieces = _PIECE.findall(regex)
    translated = "".join(map(_from_ocaml, pieces))
    if problem_of(translated):
        return regex
    if problem_of(regex):
        return translated
    # Such as "(.|.)" for `\(a\|b\)`. The emoticon `:\|` has an empty branch, and so is no choice.
    outline = "".join(piece[1] if piece[0] == "\\" and piece[-1] in _GROUPING else "." for piece in pieces)
    groups = bool(outline.strip(".")) and not _EMPTY_BRANCH.search(outline)
    return translated if groups and not any(map(_ONLY_IN_RE2.fullmatch, pieces)) else regex
