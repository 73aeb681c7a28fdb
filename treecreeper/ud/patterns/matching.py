"""Finds a request's matches by joining one variable after another, in bounded memory and time."""

import time
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from treecreeper.errors import UserError
from treecreeper.ud.patterns import conditions
from treecreeper.ud.patterns.columns import Mask, Rows
from treecreeper.ud.patterns.conditions import Matches
from treecreeper.ud.patterns.request import HIDDEN, Clause, Link, Request, Term
from treecreeper.ud.patterns.table import WordTable

# The id of each variable's word, empty node or edge.
Match = dict[str, int | str]
SECONDS_ALLOWED = 10
_MOST_AT_ONCE = 500_000
# In a filter: which of the pattern's matches is being extended.
_ORIGIN = f"{HIDDEN}origin"


class Deadline:
    def __init__(self, seconds: float = SECONDS_ALLOWED) -> None:
        self.seconds, self.end = seconds, time.monotonic() + seconds

    def check(self) -> None:
        if time.monotonic() > self.end:
            raise UserError(
                f"The pattern was stopped after {self.seconds:g} seconds. Link its nodes, or give them features."
            )


def any_rows(matches: Matches) -> Rows:
    """Those of one variable. All the variables of a match are in the same tree."""
    return next(iter(matches.values()))


def _select(matches: Matches, chosen: Mask | Rows) -> Matches:
    return {variable: rows[chosen] for variable, rows in matches.items()}


class _Join:
    def __init__(self, table: WordTable, request: Request, clause: Clause, deadline: Deadline) -> None:
        self.table, self.request, self.clause, self.deadline = table, request, clause, deadline
        self.fits: dict[str, Mask] = {}

    def _is_edge(self, variable: str) -> bool:
        return variable in self.clause.edges or variable in self.request.pattern.edges

    def _candidates(self, variable: str) -> Mask:
        table = self.table
        fits = table.passing(self.clause.tests[variable])
        if self.request.enhanced and not self._is_edge(variable):
            fits &= table.is_node
        for node, end, tests in self.clause.open_edges:
            if node == variable:
                has_edge = np.zeros(table.size, np.bool_)
                has_edge[getattr(table, end)[table.passing(tests)]] = True
                fits &= has_edge
        return fits

    def run(self, given: Matches) -> Iterator[Matches]:
        """Every way to give the clause's other variables a row."""
        for variable in self.clause.tests:
            fits = self.fits[variable] = self._candidates(variable)
            if not np.count_nonzero(fits):
                return
            if variable in given:
                given = _select(given, fits[given[variable]])
        yield from self._extend(self._filter(given, None))

    def _extend(self, matches: Matches) -> Iterator[Matches]:
        if matches and not len(any_rows(matches)):
            return
        if not (free := [variable for variable in self.clause.tests if variable not in matches]):
            yield matches
            return
        # A join by a step gives a row one partner, or a few.
        steps = (link for link in self.clause.links if link.kind in conditions.STEPS)
        if link := next((link for link in steps if (link.left in free) != (link.right in free)), None):
            new = link.left if link.left in free else link.right
        else:
            new = min(free, key=lambda variable: np.count_nonzero(self.fits[variable]))
        for grown in self._partners(matches, new, link):
            self.deadline.check()
            yield from self._extend(self._filter(grown, new, link))

    def _partners(self, matches: Matches, new: str, link: Link | None) -> Iterator[Matches]:
        table, fits = self.table, self.fits[new]
        if not matches:
            yield {new: np.flatnonzero(fits)}
        elif not link:
            yield from self._sharing(matches, table.tree[any_rows(matches)], new, table.tree)
        else:
            source, leads_to, goal = conditions.step(table, link)
            if new == goal:
                rows = leads_to[matches[source]]
                yield _select(matches | {new: rows}, (rows >= 0) & fits[rows])
            else:
                yield from self._sharing(matches, matches[goal], new, leads_to)

    def _sharing(self, matches: Matches, keys: Rows, new: str, key_of: Rows) -> Iterator[Matches]:
        """Each match with each candidate that has its key."""
        candidates = np.flatnonzero(self.fits[new] & (key_of >= 0))
        candidates = candidates[key_of[candidates].argsort(kind="stable")]
        sizes = np.bincount(key_of[candidates], minlength=self.table.size)
        firsts, counts = (sizes.cumsum() - sizes)[keys], sizes[keys]
        cuts = np.flatnonzero(np.diff(counts.cumsum() // _MOST_AT_ONCE)) + 1
        for start, end in pairwise([0, *cuts.tolist(), len(keys)]):
            some = counts[start:end]
            owners = np.repeat(np.arange(start, end), some)
            places = firsts[owners] + np.arange(len(owners)) - np.repeat(some.cumsum() - some, some)
            yield _select(matches, owners) | {new: candidates[places]}

    def _is_distinct(self, variable: str) -> bool:
        """Nodes are different words, unless a name ends in $."""
        return not (variable[0] == HIDDEN or variable[-1] == "$" or self._is_edge(variable))

    def _filter(self, matches: Matches, new: str | None, joined_by: Link | None = None) -> Matches:
        """Apply the conditions that the new variable completes; without one, all that are complete."""
        table, clause, checks = self.table, self.clause, []

        def is_due(*variables: str) -> bool:
            return all(each in matches for each in variables) and new in (None, *variables)

        if new and self._is_distinct(new):
            checks += [matches[each] != matches[new] for each in matches if each != new and self._is_distinct(each)]
        for link in clause.links:
            if link is not joined_by and is_due(link.left, link.right):
                checks.append(conditions.link_holds(table, link, matches))
        for comparison in clause.comparisons:
            terms = [term for term in (comparison.left, comparison.right) if isinstance(term, Term)]
            if is_due(*(variable for term in terms for variable in term.variables)):
                checks.append(conditions.comparison_holds(table, comparison, matches))
        if clause.look_ups and is_due(*(each.field.variable for each in clause.look_ups)):
            checks.append(conditions.in_lexicons(table, clause.look_ups, self.request.lexicons, matches))
        return _select(matches, np.logical_and.reduce(checks)) if checks else matches


def find(table: WordTable, request: Request, deadline: Deadline) -> Iterator[Matches]:
    """The matches, some at a time and in no particular order. The table comes from `enhanced.table_for`."""
    for matches in _Join(table, request, request.pattern, deadline).run({}):
        for wanted, clause in request.filters:
            extended = np.zeros(len(any_rows(matches)), np.bool_)
            for found in _Join(table, request, clause, deadline).run(matches | {_ORIGIN: np.arange(len(extended))}):
                extended[found[_ORIGIN]] = True
            matches = _select(matches, extended == wanted)
        yield matches


def by_tree(table: WordTable, matches: Matches) -> Iterator[tuple[int, Match]]:
    """Each match with its tree's index, in the order of the text."""
    trees = table.tree[any_rows(matches)]
    named = {variable: rows for variable, rows in matches.items() if variable[0] != HIDDEN}
    for index in np.lexsort([*(table.place[rows] for rows in reversed(named.values())), trees]):
        yield int(trees[index]), {variable: table.id_of(rows[index]) for variable, rows in named.items()}
