"""What a pattern is, once it is parsed.

Its variables are nodes and edges. Both stand for rows of a `WordTable`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from treecreeper.ud.patterns.lexicons import Lexicon

# Starts the names of variables that the user did not name.
HIDDEN = ":"


@dataclass(frozen=True)
class Test:
    """With neither `values` nor `regex`, it asks only whether the word has the feature."""

    feature: str
    values: tuple[str, ...] = ()
    regex: str | None = None
    negated: bool = False


@dataclass(frozen=True)
class Either:
    """All the tests of one of these options."""

    options: tuple[tuple[Test, ...], ...]


class Field(NamedTuple):
    variable: str
    feature: str

    @property
    def variables(self) -> tuple[str, ...]:
        return (self.variable,)


class Distance(NamedTuple):
    """How many places `right` is after `left`. A `length` has no sign."""

    kind: str
    left: str
    right: str

    @property
    def variables(self) -> tuple[str, ...]:
        return self.left, self.right


Term = Field | Distance


class Link(NamedTuple):
    """What `left` is to `right`. For "next", `token` is the text that starts at `left`, if it may be several words."""

    left: str
    kind: Literal["head", "edge to", "next", "before", "ancestor", "inside", "covered", "crosses", "apart"]
    right: str
    token: str | None = None


class Comparison(NamedTuple):
    left: Term
    operator: str
    right: Term | float


class LookUp(NamedTuple):
    """The value of `field` is, or is not, that in a `column` of one row of the lexicon."""

    field: Field
    equal: bool
    lexicon: str
    column: str


class OpenEdge(NamedTuple):
    """The node is this end of some edge that passes the tests."""

    node: str
    end: Literal["head", "target"]
    tests: list[Test | Either]


@dataclass
class Clause:
    """One block in braces. Every variable that it names has an entry in `tests`."""

    tests: dict[str, list[Test | Either]] = field(default_factory=dict)
    # The variables that are edges.
    edges: set[str] = field(default_factory=set)
    links: list[Link] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    open_edges: list[OpenEdge] = field(default_factory=list)
    # A filter has the pattern's too, as one row must suit them all.
    look_ups: list[LookUp] = field(default_factory=list)

    def tests_of(self, variable: str) -> list[Test | Either]:
        return self.tests.setdefault(variable, [])

    def plain_tests(self) -> Iterator[Test]:
        for tests in [*self.tests.values(), *(edge.tests for edge in self.open_edges)]:
            for test in tests:
                if isinstance(test, Test):
                    yield test
                else:
                    yield from (each for option in test.options for each in option)


class Command(NamedTuple):
    """Changes `node`, which may be a named edge. `value` is the parts of a cell or a relation, or a regex to split at.

    A part that is a `Field` may name a lexicon and its column.
    """

    action: Literal["set", "attach", "detach", "shift", "split", "merge", "multiword"]
    node: str
    other: str = ""
    feature: str = ""
    value: tuple[str | Field, ...] = ()


@dataclass(frozen=True)
class Request:
    pattern: Clause
    # Each with whether it must match (`with`) or must not (`without`).
    filters: list[tuple[bool, Clause]]
    commands: list[Command]
    lexicons: dict[str, Lexicon]
    # Whether it is about the graph with its empty nodes and enhanced arcs, or only the basic tree.
    enhanced: bool

    @property
    def nodes(self) -> list[str]:
        return [name for name in self.pattern.tests if name not in self.pattern.edges and name[0] != HIDDEN]

    @property
    def clauses(self) -> list[Clause]:
        return [self.pattern, *(clause for _, clause in self.filters)]

    @property
    def features(self) -> list[str]:
        """All that matching reads."""
        found = []
        for clause in self.clauses:
            terms = [term for each in clause.comparisons for term in (each.left, each.right)]
            found += [test.feature for test in clause.plain_tests()]
            found += [term.feature for term in terms if isinstance(term, Field)]
            found += [each.field.feature for each in clause.look_ups]
        return found
