"""The conditions of a clause that tie several variables together, tested on many matches at once."""

import operator
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from treecreeper.ud.patterns.columns import Column, Mask, Rows, cross, spans
from treecreeper.ud.patterns.lexicons import Lexicon
from treecreeper.ud.patterns.request import Comparison, Distance, Field, Link, LookUp, Term
from treecreeper.ud.patterns.table import WordTable

# The row of each variable, for each of many matches.
Matches = dict[str, Rows]
OPERATORS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# By these links, one variable's row gives that of the other.
STEPS = ("head", "edge to", "next")


def step(table: WordTable, link: Link) -> tuple[str, Rows, str]:
    """The variable that the link leads from, the row to which it leads from each row, and the variable there."""
    if link.kind == "head":
        return link.right, table.head, link.left
    if link.kind == "edge to":
        return link.left, table.target, link.right
    if link.token is None:
        return link.left, table.following, link.right
    ends = table.token_ends(link.token)
    return link.left, np.where(ends >= 0, table.following[ends], -1), link.right


def _are_ancestors(table: WordTable, upper: Rows, lower: Rows) -> Mask:
    found, above = np.zeros(len(upper), np.bool_), table.head[lower]
    while (above >= 0).any():
        found |= above == upper
        above = np.where(above >= 0, table.head[above], -1)
    return found


def link_holds(table: WordTable, link: Link, matches: Matches) -> Mask:
    if link.kind in STEPS:
        source, leads_to, goal = step(table, link)
        return np.asarray(leads_to[matches[source]] == matches[goal])
    left, right = matches[link.left], matches[link.right]
    if link.kind == "ancestor":
        return _are_ancestors(table, left, right)
    if link.kind == "before":
        return table.place[left] < table.place[right]
    start, end = spans(table, right)
    if link.kind == "inside":
        return (start < table.place[left]) & (table.place[left] < end)
    first, last = spans(table, left)
    if link.kind == "crosses":
        return cross((first, last), (start, end))
    if link.kind == "apart":
        return (last <= start) | (end <= first)
    # An edge may share one end with the edge that covers it, but not both.
    return (start <= first) & (last <= end) & (last - first < end - start)


def _distances(table: WordTable, term: Distance, matches: Matches) -> Rows:
    delta = table.place[matches[term.right]] - table.place[matches[term.left]]
    return delta if term.kind == "delta" else abs(delta)


def values_of(table: WordTable, term: Term, matches: Matches) -> Column:
    """With a row for each match."""
    if isinstance(term, Distance):
        return Column.of_numbers(_distances(table, term, matches))
    codes, values = table.column(term.feature)
    return Column(codes[matches[term.variable]], values)


def _listed(column: Column) -> NDArray[np.object_]:
    return np.array(column.values, object).take(column.codes)


def comparison_holds(table: WordTable, comparison: Comparison, matches: Matches) -> Mask:
    """A comparison with a feature that is missing fails."""
    left, sign, right = comparison
    compare = OPERATORS[sign]
    if isinstance(left, Field) and isinstance(right, Field) and sign in ("=", "<>"):
        one, other = (_listed(values_of(table, term, matches)) for term in (left, right))
        return np.asarray(compare(one, other) & (one != None) & (other != None))  # noqa: E711 - by element
    numbers = values_of(table, left, matches).numbers()
    others = right if isinstance(right, float) else values_of(table, right, matches).numbers()
    return np.asarray(compare(numbers, others) & ~np.isnan(numbers + others))


def in_lexicons(
    table: WordTable, look_ups: Sequence[LookUp], lexicons: Mapping[str, Lexicon], matches: Matches
) -> Mask:
    """Whether each lexicon has one row that suits all the look-ups in it."""

    @cache
    def has_rows(*values: str | None) -> bool:
        pairs = list(zip(look_ups, values, strict=True))
        return all(
            lexicon.rows_with([(each.column, each.equal, value) for each, value in pairs if each.lexicon == name])
            for name, lexicon in lexicons.items()
        )

    columns = [_listed(values_of(table, each.field, matches)) for each in look_ups]
    return np.array(list(map(has_rows, *columns)), np.bool_)
