"""Counts, groups and pages the matches of a request over a whole corpus."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Generic, TypeVar

import numpy as np

from treecreeper.ud.patterns.clauses import WHOLE_TREE
from treecreeper.ud.patterns.conditions import Matches, values_of
from treecreeper.ud.patterns.enhanced import table_for
from treecreeper.ud.patterns.features import TOKEN
from treecreeper.ud.patterns.matching import Deadline, Match, any_rows, by_tree, find
from treecreeper.ud.patterns.queries import Keys
from treecreeper.ud.patterns.request import Request, Test
from treecreeper.ud.patterns.table import WordTable
from treecreeper.ud.tree import Tree

Key = TypeVar("Key")
Group = tuple[str | None, ...]
_MATCHES_KEPT = 50
# The features whose values are few, so that one which no tree has is likely a slip.
_LABELS = {"upos": "tag", "xpos": "XPOS", "deprel": "relation", "label": "relation", "1": "relation", "2": "subtype"}


@dataclass
class Hit(Generic[Key]):
    key: Key
    tree: Tree
    matches: list[Match] = field(default_factory=list)
    # The numbers of the words to highlight.
    words: set[int] = field(default_factory=set)


@dataclass
class Results(Generic[Key]):
    searched: int = 0
    trees: int = 0
    matches: int = 0
    groups: Counter[Group] = field(default_factory=Counter)
    hits: list[Hit[Key]] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)


def _groups(table: WordTable, matches: Matches, keys: Keys) -> Iterable[tuple[Group, int]]:
    # Any row of a tree has its comments.
    columns = [values_of(table, term, matches | {WHOLE_TREE: any_rows(matches)}) for term in keys.values()]
    groups = np.zeros(len(any_rows(matches)), np.int64)
    for column in columns:
        # Numbered afresh each time, so that the numbers cannot overflow.
        combined = groups * len(column.values) + column.codes
        _, firsts, groups, counts = np.unique(combined, return_index=True, return_inverse=True, return_counts=True)
    values = [column.at(firsts).tolist() for column in columns]
    return zip(zip(*values, strict=True), counts.tolist(), strict=True)


def _marked_rows(table: WordTable, request: Request, matches: Matches) -> set[int]:
    rows = set()
    for node in request.nodes:
        rows.update(matches[node].tolist())
        for test in request.pattern.tests[node]:
            if isinstance(test, Test) and test.feature == TOKEN:
                ends = table.token_ends(test.values[0])
                rows.update(row for first in matches[node].tolist() for row in range(first, ends[first] + 1))
    return {row for row in rows if row < table.words}


def _hits(keys: Sequence[Key], blocks: Sequence[str], request: Request, deadline: Deadline) -> list[Hit[Key]]:
    table = table_for(request, WordTable(blocks))
    hits = [Hit(key, tree) for key, tree in zip(keys, table.trees, strict=True)]
    for matches in find(table, request, deadline):
        for row in _marked_rows(table, request, matches):
            hits[table.tree[row]].words.add(int(table.id_of(row)))
        for index, match in by_tree(table, matches):
            deadline.check()
            if len(hits[index].matches) < _MATCHES_KEPT:
                hits[index].matches.append(
                    {name: at for name, at in match.items() if name not in request.pattern.edges}
                )
    return hits


class _Labels:
    """Notes which tags and relations the trees have, to point out those of a request that none has."""

    def __init__(self, request: Request) -> None:
        tests = (test for clause in request.clauses for test in clause.plain_tests())
        self.asked = [(test.feature, value) for test in tests if test.feature in _LABELS for value in test.values]
        self.seen: dict[str, set[str]] = defaultdict(set)

    def note(self, table: WordTable) -> None:
        for feature in {feature for feature, _ in self.asked}:
            self.seen[feature].update(filter(None, table.column(feature).values))

    def hints(self) -> Iterator[str]:
        for feature, value in dict.fromkeys(self.asked):
            seen = {each.lower(): each for each in sorted(self.seen[feature])}
            if seen and value not in self.seen[feature]:
                near = [seen[each] for each in get_close_matches(value.lower(), seen)]
                advice = f" Did you mean {' or '.join(near)}?" if near else ""
                yield f"No tree here has the {_LABELS[feature]} {value}.{advice}"


def search(
    parts: Iterable[tuple[Sequence[Key], WordTable]],
    request: Request,
    keys: Keys,
    shown: range,
    take: Callable[[list[Hit[Key]]], None] | None = None,
) -> Results[Key]:
    """`parts` are the corpus, with a key for each tree. `shown` says which of the matching trees to return.

    With `take`, those are handed to it as they are found, and not kept.
    """
    results, labels = Results[Key](), _Labels(request)
    take = take or results.hits.extend
    for names, basic in parts:
        table = table_for(request, basic)
        has_match, deadline = np.zeros(len(names), np.bool_), Deadline()
        for matches in find(table, request, deadline):
            rows = any_rows(matches)
            has_match[table.tree[rows]] = True
            results.matches += len(rows)
            for group, count in _groups(table, matches, keys) if keys else ():
                results.groups[group] += count
        found = np.flatnonzero(has_match)
        if wanted := found[max(0, shown.start - results.trees) : max(0, shown.stop - results.trees)].tolist():
            blocks = [table.blocks[index] for index in wanted]
            take(_hits([names[index] for index in wanted], blocks, request, deadline))
        results.trees += len(found)
        results.searched += len(names)
        labels.note(table)
    results.hints = list(labels.hints())
    return results
