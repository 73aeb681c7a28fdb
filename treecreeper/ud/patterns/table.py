"""Many trees as columns of numbers, so that a pattern is matched against all of them at once."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from treecreeper.ud import conllu
from treecreeper.ud.patterns import columns, tokens
from treecreeper.ud.patterns.columns import Column, Mask, Rows
from treecreeper.ud.patterns.features import ANCHOR_FORM, OF_EDGES, TOKEN
from treecreeper.ud.patterns.regexes import matches_regex
from treecreeper.ud.patterns.request import Either, Test
from treecreeper.ud.tree import BLANK, Tree

_NAMES = list(conllu.CELLS)
_CELLS = csv.ParseOptions(delimiter="\t", quote_char=False)
_AS_CODES = pa.dictionary(pa.int32(), pa.string())
_READ_FROM = dict.fromkeys(OF_EDGES, "deprel") | {TOKEN: "form"}


class WordTable:
    """A row for each word, and after those one for each tree: its anchor, the head of its roots.

    A word's row also stands for the edge to that word. -1 is no row.
    """

    def __init__(self, blocks: Sequence[str], wanted: Sequence[str] = _NAMES) -> None:
        """`wanted` are the features that will be asked for. Reading the other columns is put off."""
        self.blocks = blocks
        # Comments go here, and the other lines that are no words below.
        self._text = "".join([block if block[0] == "1" else block[block.find("\n1") + 1 :] for block in blocks])
        names = [_READ_FROM.get(feature, feature) for feature in wanted]
        self._cells = self._read(["id", "head", *(name for name in names if name in _NAMES)])
        self._columns: dict[str, Column] = {}
        self._masks: dict[Test, Mask] = {}
        self._token_ends: dict[str, Rows] = {}
        numbers = self._numbers("id")
        self._is_word = numbers > 0
        numbers, heads = numbers[self._is_word], self._numbers("head")[self._is_word]
        self.words, self.size = len(numbers), len(numbers) + len(blocks)
        trees, rows = (numbers == 1).cumsum() - 1, np.arange(self.words)
        anchors = np.arange(len(blocks))
        self.tree: Rows = np.concatenate([trees, anchors])
        self.place: Rows = np.concatenate([numbers, np.zeros_like(anchors)])
        above = np.where(heads > 0, rows - numbers + heads, np.where(heads == 0, self.words + trees, -1))
        self.head: Rows = np.concatenate([above, np.full_like(anchors, -1)])
        self.target: Rows = np.arange(self.size)

    @classmethod
    def of(cls, trees: Sequence[Tree]) -> "WordTable":
        table = WordTable([conllu.write(tree) for tree in trees])
        table.trees = trees
        return table

    @cached_property
    def trees(self) -> Sequence[Tree]:
        return [conllu.read_tree(block) for block in self.blocks]

    def read(self, index: int) -> Tree:
        """One tree, without reading the others."""
        return self.trees[index] if "trees" in vars(self) else conllu.read_tree(self.blocks[index])

    def id_of(self, row: int) -> int | str:
        """As in CoNLL-U. The anchor's is 0."""
        return int(self.place[row])

    @cached_property
    def is_node(self) -> Mask:
        return np.asarray(self.target == np.arange(self.size))

    @cached_property
    def following(self) -> Rows:
        """The next node in the same tree."""
        rows = np.arange(1, self.words + 1)
        firsts = np.flatnonzero(self.place == 1)
        return np.concatenate([np.where(self.place[rows] > 1, rows, -1), firsts])

    def _read(self, names: Sequence[str]) -> dict[str, tuple[NDArray[np.int32], list[str]]]:
        data, names = self._text.encode(), list(dict.fromkeys(names))
        table = csv.read_csv(
            pa.BufferReader(data),  # type: ignore[arg-type, unused-ignore]
            csv.ReadOptions(column_names=_NAMES, use_threads=False, block_size=len(data) + 1),
            _CELLS,
            csv.ConvertOptions(column_types=dict.fromkeys(names, _AS_CODES), include_columns=names, check_utf8=False),
        )
        arrays: dict[str, Any] = {name: table[name].chunk(0) for name in names}
        return {name: (np.asarray(each.indices), np.asarray(each.dictionary).tolist()) for name, each in arrays.items()}

    def _lines(self, name: str) -> tuple[NDArray[np.int32], list[str]]:
        """One cell of every line, as codes and their values."""
        if name not in self._cells:
            self._cells |= self._read([name])
        return self._cells[name]

    def _numbers(self, name: str) -> Rows:
        codes, values = self._lines(name)
        return np.array([int(value) if value.isdecimal() else -1 for value in values])[codes]

    @cached_property
    def multiwords(self) -> list[tuple[int, int, str]]:
        """The first row, the last row and the form of each multiword token."""
        (id_codes, ids), (form_codes, forms) = self._lines("id"), self._lines("form")
        ranges = {code: written.split("-") for code, written in enumerate(ids) if "-" in written}
        lines = np.flatnonzero(np.isin(id_codes, list(ranges)))
        found = []
        for line, row in zip(lines.tolist(), self._is_word.cumsum()[lines].tolist(), strict=True):
            first, last = map(int, ranges[id_codes[line]])
            found.append((row, row + last - first, forms[form_codes[line]]))
        return found

    def written(self, cell: str) -> Column:
        """A column of CoNLL-U."""
        codes, values = self._lines(cell)
        codes = np.concatenate([codes[self._is_word], np.full(len(self.blocks), len(values), np.int32)])
        if cell == "form":
            return Column(codes, [*values, ANCHOR_FORM])
        return Column(codes, [*(None if value == BLANK else value for value in values), None])

    def of_words(self, feature: str) -> Column:
        """What the trees' words have. `column` also knows what follows from the rows' places and edges."""
        return columns.of_words(self, feature)

    def column(self, feature: str) -> Column:
        if feature not in self._columns:
            self._columns[feature] = columns.of_rows(self, feature)
        return self._columns[feature]

    def token_ends(self, text: str) -> Rows:
        """For each row at which this text starts, the row at which it ends."""
        if text not in self._token_ends:
            self._token_ends[text] = tokens.ends(self, text)
        return self._token_ends[text]

    def _passes(self, test: Test) -> Mask:
        """As in Grew, `<>` asks for another value, so a word without the feature fails it."""
        if test.feature == TOKEN:
            return self.token_ends(test.values[0]) >= 0
        codes, values = self.column(test.feature)
        present = np.array([value is not None for value in values])
        if test.regex is not None:
            fits = (matches_regex(values, test.regex) != test.negated) & present
        elif test.values:
            wanted = set(test.values)
            fits = (np.array([value in wanted for value in values]) != test.negated) & present
        else:
            fits = present != test.negated
        return np.asarray(fits.take(codes))

    def passing(self, tests: Iterable[Test | Either]) -> Mask:
        fits = np.ones(self.size, np.bool_)
        for test in tests:
            if isinstance(test, Either):
                fits &= np.logical_or.reduce([self.passing(option) for option in test.options])
            else:
                if test not in self._masks:
                    self._masks[test] = self._passes(test)
                fits &= self._masks[test]
            if not np.count_nonzero(fits):
                break
        return fits
