"""Counts, groups and pages the matches of a request over a whole corpus."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

from treecreeper.errors import UserError
from treecreeper.ud.patterns.matching import Deadline, Matches, by_tree, find
from treecreeper.ud.patterns.request import Field, Request
from treecreeper.ud.patterns.syntax import is_feature
from treecreeper.ud.patterns.table import WordTable
from treecreeper.ud.tree import Tree

Key = TypeVar("Key")
Group = tuple[str | None, ...]
_MATCHES_KEPT = 50


@dataclass
class Hit(Generic[Key]):
    key: Key
    tree: Tree
    matches: list[dict[str, int]]

    @property
    def words(self) -> list[int]:
        return sorted({number for match in self.matches for number in match.values() if number})


@dataclass
class Results(Generic[Key]):
    searched: int = 0
    trees: int = 0
    matches: int = 0
    groups: Counter[Group] = field(default_factory=Counter)
    hits: list[Hit[Key]] = field(default_factory=list)


def read_fields(text: str, request: Request) -> list[Field]:
    """What to group by, such as `X.upos, Y.lemma`."""
    fields = [Field(*item.partition(".")[::2]) for item in text.replace(",", " ").split()]
    for each in fields:
        if each.node not in request.nodes or not is_feature(each.feature):
            example = f"{request.nodes[0]}.upos"
            raise UserError(f"Cannot group by “{each}”. Name a node of the pattern and a feature, such as {example}.")
    return fields


def _groups(table: WordTable, matches: Matches, fields: Sequence[Field]) -> Iterable[tuple[Group, int]]:
    columns = [(table.column(each.feature), matches[each.node]) for each in fields]
    keys = np.zeros(len(columns[0][1]), np.int64)
    for column, rows in columns:
        # Numbered afresh each time, so that the keys cannot overflow.
        combined = keys * len(column.values) + column.codes[rows]
        _, firsts, keys, counts = np.unique(combined, return_index=True, return_inverse=True, return_counts=True)
    values = [column.at(rows[firsts]).tolist() for column, rows in columns]
    return zip(zip(*values, strict=True), counts.tolist(), strict=True)


def _hits(
    keys: Sequence[Key], table: WordTable, request: Request, wanted: list[int], until: Deadline
) -> list[Hit[Key]]:
    few = WordTable([table.blocks[index] for index in wanted])
    hits = [Hit(keys[index], tree, []) for index, tree in zip(wanted, few.trees, strict=True)]
    for matches in find(few, request, until):
        for place, match in by_tree(few, matches):
            until.check()
            if len(hits[place].matches) < _MATCHES_KEPT:
                hits[place].matches.append(match)
    return hits


def search(
    parts: Iterable[tuple[Sequence[Key], WordTable]], request: Request, fields: Sequence[Field], shown: range
) -> Results[Key]:
    """`parts` are the corpus, with a key for each tree. `shown` says which of the matching trees to return."""
    results = Results[Key]()
    for keys, table in parts:
        has_match, deadline = np.zeros(len(keys), np.bool_), Deadline()
        for matches in find(table, request, deadline):
            rows = matches[request.nodes[0]]
            has_match[table.tree[rows]] = True
            results.matches += len(rows)
            for group, count in _groups(table, matches, fields) if fields else ():
                results.groups[group] += count
        found = np.flatnonzero(has_match)
        if wanted := found[max(0, shown.start - results.trees) : max(0, shown.stop - results.trees)].tolist():
            results.hits += _hits(keys, table, request, wanted, deadline)
        results.trees += len(found)
        results.searched += len(keys)
    return results
