"""Many trees as columns of numbers, so that a pattern is matched against all of them at once."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute, csv

from treecreeper.ud import conllu
from treecreeper.ud.kinds import kinds, non_syntactic
from treecreeper.ud.patterns.features import cells_of, item_name, item_value
from treecreeper.ud.patterns.request import COLUMNS, Test
from treecreeper.ud.tree import BLANK, Tree

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]
_NAMES = list(conllu.CELLS)
_CELLS = csv.ParseOptions(delimiter="\t", quote_char=False)
_FEW_VALUES = 100
_AS_CODES = pa.dictionary(pa.int32(), pa.string())


def _run_regex(values: Sequence[str | None], regex: str) -> Mask:
    return np.asarray(compute.match_substring_regex(pa.array(values, pa.string()), regex).fill_null(False))


# Compiling takes longer than matching one tweet, and the editor checks the same tweet after every edit.
_remembered_regex = lru_cache(maxsize=4096)(_run_regex)


def check_regex(regex: str) -> None:
    """Raises ValueError. Unwrapped, so that a stray bracket cannot close the group of `matches_regex`."""
    _run_regex([""], regex)


def matches_regex(values: Sequence[str | None], regex: str) -> Mask:
    """RE2 takes linear time and bounded memory, whatever the expression."""
    whole = f"^(?:{regex})$"
    return _remembered_regex(tuple(values), whole) if len(values) < _FEW_VALUES else _run_regex(values, whole)


class Column(NamedTuple):
    """Row `r` has `values[codes[r]]`, which is None where it lacks the feature."""

    codes: NDArray[np.int32]
    values: list[str | None]

    def at(self, rows: Rows) -> NDArray[np.object_]:
        return np.array(self.values, object)[self.codes[rows]]


class WordTable:
    """A row for each word, and after those one for each tree: its anchor, the head of its roots."""

    def __init__(self, blocks: Sequence[str], wanted: Sequence[str] = _NAMES) -> None:
        """`wanted` are the features that will be asked for. Reading the other columns is put off."""
        self.blocks = blocks
        # Comments and a first range line go here, and the other lines that are no words below.
        self._text = "".join([block[block.find("\n1\t") + 1 :] if block[:2] != "1\t" else block for block in blocks])
        self._cells = self._read(["id", "head", *(name for name in wanted if name in _NAMES[1:])])
        self._columns: dict[str, Column] = {}
        self._masks: dict[Test, Mask] = {}
        numbers = self._numbers("id")
        self._is_word = numbers > 0
        numbers, heads = numbers[self._is_word], self._numbers("head")[self._is_word]
        self.words, self.size = len(numbers), len(numbers) + len(blocks)
        trees, rows = (numbers == 1).cumsum() - 1, np.arange(self.words)
        anchors = np.arange(len(blocks))
        self.tree: Rows = np.concatenate([trees, anchors])
        self.number: Rows = np.concatenate([numbers, np.zeros_like(anchors)])
        above = np.where(heads > 0, rows - numbers + heads, np.where(heads == 0, self.words + trees, -1))
        self.head: Rows = np.concatenate([above, np.full_like(anchors, -1)])

    @classmethod
    def of(cls, trees: Sequence[Tree]) -> "WordTable":
        table = cls([conllu.write(tree) for tree in trees])
        table.trees = trees
        return table

    @cached_property
    def trees(self) -> Sequence[Tree]:
        return [conllu.read_tree(block) for block in self.blocks]

    def read(self, index: int) -> Tree:
        """One tree, without reading the others."""
        return self.trees[index] if "trees" in vars(self) else conllu.read_tree(self.blocks[index])

    def _read(self, names: Sequence[str]) -> dict[str, tuple[NDArray[np.int32], list[str]]]:
        data, names = self._text.encode(), list(dict.fromkeys(names))
        table = csv.read_csv(
            pa.BufferReader(data),  # type: ignore[arg-type]
            csv.ReadOptions(column_names=_NAMES, use_threads=False, block_size=len(data) + 1),
            _CELLS,
            csv.ConvertOptions(column_types=dict.fromkeys(names, _AS_CODES), include_columns=names, check_utf8=False),
        )
        arrays: dict[str, Any] = {name: table[name].chunk(0) for name in names}
        return {name: (np.asarray(each.indices), np.asarray(each.dictionary).tolist()) for name, each in arrays.items()}

    def _numbers(self, name: str) -> Rows:
        codes, values = self._cells[name]
        return np.array([int(value) if value.isdecimal() else -1 for value in values])[codes]

    def _with_anchors(self, codes: NDArray[np.int32], values: Sequence[str | None]) -> Column:
        return Column(np.concatenate([codes, np.full(len(self.blocks), len(values), np.int32)]), [*values, None])

    def _written(self, name: str) -> Column:
        if name not in self._cells:
            self._cells |= self._read([name])
        codes, values = self._cells[name]
        column = self._with_anchors(codes[self._is_word], values)
        if name != "form" and BLANK in values:
            column.values[values.index(BLANK)] = None
        return column

    def _derived(self, of_tree: Callable[[Tree, list[str]], Sequence[str]]) -> Column:
        seen: dict[str, int] = {}
        pairs = zip(self.trees, self._kinds, strict=True)
        codes = [seen.setdefault(value, len(seen)) for pair in pairs for value in of_tree(*pair)]
        return self._with_anchors(np.array(codes, np.int32), list(seen))

    @cached_property
    def _kinds(self) -> list[list[str]]:
        return [kinds(tree) for tree in self.trees]

    def _item(self, feature: str) -> Column:
        """Each word's value of an item of FEATS or MISC."""
        name = item_name(feature)
        codes = np.zeros(self.size, np.int32)
        values: list[str | None] = [None]
        for cell in map(self.column, reversed(cells_of(feature))):
            in_cell = [item_value(written, name) for written in cell.values]
            has = np.array([value is not None for value in in_cell])[cell.codes]
            codes = np.where(has, cell.codes + len(values), codes)
            values += in_cell
        return Column(codes, values)

    def column(self, feature: str) -> Column:
        if feature not in self._columns:
            if feature in (*COLUMNS, "feats", "misc"):
                column = self._written(feature)
            elif feature == "kind":
                column = self._derived(lambda _, found: found)
            elif feature == "syntactic":
                column = self._derived(lambda *pair: ["no" if out else "yes" for out in non_syntactic(*pair)])
            else:
                column = self._item(feature)
            self._columns[feature] = column
        return self._columns[feature]

    def passes(self, test: Test) -> Mask:
        """As in Grew, `<>` asks for another value, so a word without the feature fails it."""
        if test not in self._masks:
            codes, values = self.column(test.feature)
            present = np.array([value is not None for value in values])
            if test.regex is not None:
                fits = (matches_regex(values, test.regex) != test.negated) & present
            elif test.values:
                fits = (np.array([value in test.values for value in values]) != test.negated) & present
            else:
                fits = present != test.negated
            self._masks[test] = fits.take(codes)
        return self._masks[test]
