"""Trees with their empty nodes and enhanced arcs, for the requests that ask about those."""

from functools import cached_property

import numpy as np

from treecreeper.ud.editing.numbering import enhanced_arcs, nodes
from treecreeper.ud.patterns.columns import Column, Rows
from treecreeper.ud.patterns.features import EMPTY_FORM, ENHANCED
from treecreeper.ud.patterns.request import Request
from treecreeper.ud.patterns.table import WordTable
from treecreeper.ud.tree import BLANK, Tree, Word


class EnhancedTable(WordTable):
    """After the rows of the basic table comes one for each empty node, and one for each arc in DEPS.

    An arc's row is no node. Its `head` and `target` are the arc's ends.
    """

    def __init__(self, basic: WordTable) -> None:
        self.basic, self.blocks, self.trees, self.words = basic, basic.blocks, basic.trees, basic.words
        self._columns, self._masks = {}, {}
        self._ids: list[str] = []
        self._added_cells: list[Word] = []
        tree, place, head, target = (each.tolist() for each in (basic.tree, basic.place, basic.head, basic.target))

        def add(index: int, own_id: str, cells: Word, ends: tuple[int, int] | None = None) -> int:
            row = len(tree)
            source, end = ends or (-1, row)
            tree.append(index)
            place.append(place[end] if ends else 0)
            head.append(source)
            target.append(end)
            self._ids.append(own_id)
            self._added_cells.append(cells)
            return row

        first = 0
        for index, each in enumerate(self.trees):
            rows, named = {"0": basic.words + index}, dict(nodes(each))
            for number, (name, node) in enumerate(named.items(), 1):
                rows[name] = add(index, name, _as_empty(node)) if "." in name else first + int(name) - 1
                place[rows[name]] = number
            for name, node in named.items():
                for source, deprel in enhanced_arcs(node):
                    if source in rows:
                        label = ENHANCED + deprel
                        add(index, f"{source} {name} {label}", Word(BLANK, deprel=label), (rows[source], rows[name]))
            first += len(each.words)
        self.tree, self.place, self.head, self.target = map(np.array, (tree, place, head, target))
        self.size = len(tree)

    def id_of(self, row: int) -> int | str:
        """An enhanced arc's is its head's, its target's and its label, with spaces between them."""
        return self.basic.id_of(row) if row < self.basic.size else self._ids[row - self.basic.size]

    @cached_property
    def following(self) -> Rows:
        rows = np.flatnonzero(self.is_node)
        rows = rows[np.lexsort([self.place[rows], self.tree[rows]])]
        following = np.full(self.size, -1)
        following[rows[:-1]] = np.where(self.place[rows[1:]] > 0, rows[1:], -1)
        return following

    @cached_property
    def _added(self) -> WordTable:
        return WordTable.of([Tree([cells]) for cells in self._added_cells])

    def of_words(self, feature: str) -> Column:
        ours = self.basic.column(feature)
        if not self._added_cells:
            return ours
        added = self._added.column(feature)
        codes = added.codes[: len(self._added_cells)] + len(ours.values)
        return Column(np.concatenate([ours.codes, codes]), [*ours.values, *added.values])

    def token_ends(self, text: str) -> Rows:
        return np.concatenate([self.basic.token_ends(text), np.full(len(self._ids), -1)])


def _as_empty(node: Word) -> Word:
    """Grew marks empty nodes so."""
    marked = node.copy()
    marked.set_misc("wordform", EMPTY_FORM)
    marked.set_misc("textform", BLANK)
    return marked


def table_for(request: Request, table: WordTable) -> WordTable:
    return EnhancedTable(table) if request.enhanced else table
