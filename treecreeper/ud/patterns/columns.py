"""The value of any feature for each row of a word table."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treecreeper.ud.kinds import kinds, non_syntactic
from treecreeper.ud.patterns import features
from treecreeper.ud.patterns.features import GLOBAL, META, PLACE
from treecreeper.ud.tree import BLANK, Tree

if TYPE_CHECKING:
    from treecreeper.ud.patterns.table import WordTable

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]


class Column(NamedTuple):
    """Row `r` has `values[codes[r]]`, which is None where it lacks the feature. A value may be listed twice."""

    codes: NDArray[np.signedinteger]
    values: Sequence[str | None]

    @classmethod
    def of(cls, values: Sequence[str | None]) -> "Column":
        seen: dict[str | None, int] = {}
        codes = [seen.setdefault(value, len(seen)) for value in values]
        return cls(np.array(codes, np.int32), list(seen))

    @classmethod
    def of_numbers(cls, numbers: Rows) -> "Column":
        least, most = int(numbers.min(initial=0)), int(numbers.max(initial=0))
        return cls(numbers - least, [str(number) for number in range(least, most + 1)])

    def at(self, rows: Rows) -> NDArray[np.object_]:
        return np.array(self.values, object).take(self.codes[rows])

    def numbers(self) -> NDArray[np.float64]:
        """NaN where a value is no number."""
        parsed = np.full(len(self.values), np.nan)
        for code, value in enumerate(self.values):
            with suppress(ValueError):
                parsed[code] = float(value or "")
        return parsed.take(self.codes)

    def converted(self, convert: Callable[[str], str | None]) -> "Column":
        return Column(self.codes, [None if value is None else convert(value) for value in self.values])

    def only_where(self, kept: Mask) -> "Column":
        return Column(np.where(kept, self.codes, len(self.values)), [*self.values, None])

    def or_else(self, other: "Column") -> "Column":
        present = np.array([value is not None for value in self.values])[self.codes]
        return Column(np.where(present, self.codes, other.codes + len(self.values)), [*self.values, *other.values])


def _item(table: "WordTable", feature: str) -> Column:
    name = features.item_name(feature)
    first, *others = (
        table.column(cell).converted(lambda written: features.item_value(written, name))
        for cell in features.cells_of(feature)
    )
    return first.or_else(others[0]) if others else first


def _classes(tree: Tree) -> list[str]:
    return ["no" if outside else "yes" for outside in non_syntactic(tree, kinds(tree))]


def _text_forms(table: "WordTable") -> Column:
    """A multiword token's form stands at its first word, and `_` at its others."""
    forms: list[str | None] = [None] * table.size
    for first, last, form in table.multiwords:
        forms[first : last + 1] = [form, *[BLANK] * (last - first)]
    return Column.of(forms)


def of_words(table: "WordTable", feature: str) -> Column:
    if feature in (*features.CELLS, "feats", "misc"):
        return table.written(feature)
    if feature in ("kind", "syntactic"):
        of_tree = kinds if feature == "kind" else _classes
        anchors = [None] * len(table.blocks)
        return Column.of([*(value for tree in table.trees for value in of_tree(tree)), *anchors])
    if feature in ("textform", "wordform"):
        usual = table.column("form").only_where(table.place > 0)
        return _item(table, feature).or_else(_text_forms(table).or_else(usual) if feature == "textform" else usual)
    return _item(table, feature)


def spans(table: "WordTable", edges: Rows) -> tuple[Rows, Rows]:
    """The places of each edge's left and right ends."""
    ends = table.place[edges], table.place[table.head[edges]]
    return np.minimum(*ends), np.maximum(*ends)


def cross(one: tuple[Rows, Rows], other: tuple[Rows, Rows]) -> Mask:
    (left, right), (other_left, other_right) = one, other
    starts_first = (left < other_left) & (other_left < right) & (right < other_right)
    return starts_first | ((other_left < left) & (left < other_right) & (other_right < right))


def _have_shape(table: "WordTable", shape: str) -> Mask:
    """For each tree. As in Grew, only basic arcs count, and among them those from the anchor."""
    fits = np.full(len(table.blocks), shape != "cyclic")
    if shape == "tree":
        fits[table.tree[table.is_node & (table.place > 0) & (table.head < 0)]] = False
    elif shape == "projective":
        edges = np.flatnonzero(table.head[: table.words] >= 0)
        trees, (left, right) = table.tree[edges], spans(table, edges)
        # Each edge is compared with the next one in its tree, then with the one after that, and so on.
        ones, step = np.arange(len(edges)), 1
        while len(ones := ones[ones + step < len(edges)]):
            ones = ones[trees[ones] == trees[ones + step]]
            crossing = cross((left[ones], right[ones]), (left[ones + step], right[ones + step]))
            fits[trees[ones[crossing]]] = False
            step += 1
    return fits


def _comment(block: str, key: str) -> str | None:
    return Tree([], [line for line in block.split("\n") if line.startswith("#")]).comment(key)


def of_rows(table: "WordTable", feature: str) -> Column:
    if feature.startswith(META):
        codes, values = Column.of([_comment(block, feature.removeprefix(META)) for block in table.blocks])
        return Column(codes[table.tree], values)
    if feature.startswith(GLOBAL):
        fits = _have_shape(table, feature.removeprefix(GLOBAL))
        return Column(fits[table.tree].astype(np.int32), [None, "yes"])
    if "/" in feature:
        first, second = map(table.column, feature.split("/"))
        return first.or_else(second)
    if feature == PLACE:
        return Column.of_numbers(table.place)
    if feature == "label":
        return table.column("deprel").only_where(table.head >= 0)
    if feature in features.LABEL_PARTS:
        return table.column("label").converted(lambda label: features.label_parts(label)[feature])
    if feature in ("length", "delta"):
        delta = table.place - table.place[table.head]
        return Column.of_numbers(delta if feature == "delta" else abs(delta)).only_where(table.head >= 0)
    return table.of_words(feature)
