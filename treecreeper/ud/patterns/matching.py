"""Finds a request's matches by joining one node after another, in bounded memory and time."""

import time
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from treecreeper.errors import UserError
from treecreeper.ud.patterns.request import Clause, Link, Request
from treecreeper.ud.patterns.table import Mask, Rows, WordTable

# The row of each node, for each of many matches.
Matches = dict[str, Rows]
SECONDS_ALLOWED = 10
_MOST_AT_ONCE = 500_000
_ORIGIN = ""
# A join by these links gives a word one partner, or a few.
_NEAR = ("->", "<")


class Deadline:
    def __init__(self, seconds: float = SECONDS_ALLOWED) -> None:
        self.seconds, self.end = seconds, time.monotonic() + seconds

    def check(self) -> None:
        if time.monotonic() > self.end:
            raise UserError(
                f"The pattern was stopped after {self.seconds:g} seconds. Link its nodes, or give them features."
            )


def _select(matches: Matches, chosen: Mask | Rows) -> Matches:
    return {node: rows[chosen] for node, rows in matches.items()}


def _candidates(table: WordTable, clause: Clause, node: str) -> Mask:
    fits = np.ones(table.size, np.bool_)
    for test in clause.tests[node]:
        fits &= table.passes(test)
        if not np.count_nonzero(fits):
            return fits
    for parent, test in clause.parents:
        if parent == node:
            has = np.zeros(table.size + 1, np.bool_)
            has[table.head[table.passes(test)]] = True
            fits &= has[:-1]
    return fits


def _holds(table: WordTable, link: Link, matches: Matches) -> Mask:
    left, right = matches[link.left], matches[link.right]
    if link.kind == "->>":
        found, above = np.zeros(len(left), np.bool_), table.head[right]
        while (above >= 0).any():
            found |= above == left
            above = np.where(above >= 0, table.head[above], -1)
        return found
    if link.kind == "->":
        return np.asarray(table.head[right] == left)
    gap = table.number[right] - table.number[left]
    return np.asarray(gap == 1 if link.kind == "<" else gap > 0)


class _Join:
    def __init__(self, table: WordTable, clause: Clause, deadline: Deadline) -> None:
        self.table, self.clause, self.deadline = table, clause, deadline
        self.fits: dict[str, Mask] = {}

    def run(self, given: Matches) -> Iterator[Matches]:
        """Every way to give the clause's other nodes a word."""
        for node in self.clause.tests:
            fits = self.fits[node] = _candidates(self.table, self.clause, node)
            if node in given:
                given = _select(given, fits[given[node]])
            # Only the head of an edge can be the anchor.
            elif not any(link[:2] == (node, "->") for link in self.clause.links):
                fits[self.table.words :] = False
            if not np.count_nonzero(fits):
                return
        yield from self._extend(self._filter(given, None))

    def _extend(self, matches: Matches) -> Iterator[Matches]:
        if matches and not len(next(iter(matches.values()))):
            return
        if not (free := [node for node in self.clause.tests if node not in matches]):
            yield matches
            return
        near = (link for link in self.clause.links if link.kind in _NEAR)
        link = next((link for link in near if (link.left in free) != (link.right in free)), None)
        if link:
            node = link.left if link.left in free else link.right
        else:
            node = min(free, key=lambda node: np.count_nonzero(self.fits[node]))
        for grown in self._partners(matches, node, link):
            self.deadline.check()
            yield from self._extend(self._filter(grown, node))

    def _partners(self, matches: Matches, node: str, link: Link | None) -> Iterator[Matches]:
        table, fits = self.table, self.fits[node]
        if not matches:
            yield {node: np.flatnonzero(fits)}
            return
        known = matches[link.right if link.left == node else link.left] if link else next(iter(matches.values()))
        if link and (link.kind == "<" or link.left == node):
            rows = table.head[known] if link.kind == "->" else known + (1 if link.right == node else -1)
            rows = np.where(rows < table.size, rows, -1)
            yield _select(matches | {node: rows}, (rows >= 0) & fits[rows] & (table.tree[rows] == table.tree[known]))
            return
        # Dependents, or all words of the same tree: the candidates are sorted by the key that they must share.
        key_of, keys = (table.head, known) if link else (table.tree, table.tree[known])
        candidates = np.flatnonzero(fits & (key_of >= 0))
        candidates = candidates[key_of[candidates].argsort(kind="stable")]
        sizes = np.bincount(key_of[candidates], minlength=table.size)
        firsts, counts = (sizes.cumsum() - sizes)[keys], sizes[keys]
        cuts = np.flatnonzero(np.diff(counts.cumsum() // _MOST_AT_ONCE)) + 1
        for start, end in pairwise([0, *cuts.tolist(), len(keys)]):
            some = counts[start:end]
            owners = np.repeat(np.arange(start, end), some)
            places = firsts[owners] + np.arange(len(owners)) - np.repeat(some.cumsum() - some, some)
            yield _select(matches, owners) | {node: candidates[places]}

    def _filter(self, matches: Matches, new: str | None) -> Matches:
        """Apply the conditions that the new node completes; without one, all that are complete."""
        table, checks = self.table, []

        def is_due(*nodes: str) -> bool:
            return all(node in matches for node in nodes) and new in (None, *nodes)

        # Nodes are different words, unless a name ends in $.
        if new and not new.endswith("$"):
            others = [node for node in matches if node not in (new, _ORIGIN) and not node.endswith("$")]
            checks += [matches[node] != matches[new] for node in others]
        checks += [_holds(table, link, matches) for link in self.clause.links if is_due(link.left, link.right)]
        for left, equal, right in self.clause.comparisons:
            if is_due(left.node, right.node):
                one, other = (table.column(field.feature).at(matches[field.node]) for field in (left, right))
                checks.append(((one == other) == equal) & (one != None) & (other != None))  # noqa: E711 - by element
        return _select(matches, np.logical_and.reduce(checks)) if checks else matches


def find(table: WordTable, request: Request, deadline: Deadline) -> Iterator[Matches]:
    """The matches, some at a time and in no particular order."""
    for matches in _Join(table, request.pattern, deadline).run({}):
        for wanted, clause in request.filters:
            extended = np.zeros(len(matches[request.nodes[0]]), np.bool_)
            for found in _Join(table, clause, deadline).run(matches | {_ORIGIN: np.arange(len(extended))}):
                extended[found[_ORIGIN]] = True
            matches = _select(matches, extended == wanted)
        yield matches


def by_tree(table: WordTable, matches: Matches) -> Iterator[tuple[int, dict[str, int]]]:
    """Each match as its tree's index and its nodes' word numbers, in the order of the text. The anchor is 0."""
    trees, numbers = table.tree[next(iter(matches.values()))], [table.number[rows] for rows in matches.values()]
    for place in np.lexsort([*reversed(numbers), trees]):
        yield int(trees[place]), {node: int(each[place]) for node, each in zip(matches, numbers, strict=True)}


def features_of(request: Request) -> list[str]:
    clauses = [request.pattern, *(clause for _, clause in request.filters)]
    return [test.feature for clause in clauses for tests in clause.tests.values() for test in tests]
