"""What a pattern is, once it is parsed."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

COLUMNS = ("form", "lemma", "upos", "xpos", "deprel")
DERIVED = ("kind", "syntactic")


@dataclass(frozen=True)
class Test:
    """With neither `values` nor `regex`, it asks only whether the word has the feature."""

    feature: str
    values: tuple[str, ...] = ()
    regex: str | None = None
    negated: bool = False


class Field(NamedTuple):
    node: str
    feature: str

    def __str__(self) -> str:
        return f"{self.node}.{self.feature}"


class Link(NamedTuple):
    """`left` is the head (->), an ancestor (->>), the word just before (<) or any word before (<<)."""

    left: str
    kind: str
    right: str


class Comparison(NamedTuple):
    left: Field
    equal: bool
    right: Field


@dataclass
class Clause:
    """One block in braces. Every node that it names has an entry in `tests`."""

    tests: dict[str, list[Test]] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    # Nodes that must have some dependent whose relation passes the test.
    parents: list[tuple[str, Test]] = field(default_factory=list)
    # The dependent of each named edge.
    edges: dict[str, str] = field(default_factory=dict)


class Command(NamedTuple):
    """Changes `node`, which may be a named edge. `value` is a cell, a relation or the expression to split at."""

    action: Literal["set", "attach", "detach", "shift", "split", "merge"]
    node: str
    other: str = ""
    feature: str = ""
    value: str | Field | None = None


@dataclass(frozen=True)
class Request:
    pattern: Clause
    # Each with whether it must match (`with`) or must not (`without`).
    filters: list[tuple[bool, Clause]]
    commands: list[Command]

    @property
    def nodes(self) -> list[str]:
        return list(self.pattern.tests)
