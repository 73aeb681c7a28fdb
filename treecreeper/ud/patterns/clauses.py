"""Reads the items of a `pattern`, `with`, `without` or `global` block into a clause."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lark import Token

from treecreeper.ud.patterns import features
from treecreeper.ud.patterns.conditions import OPERATORS
from treecreeper.ud.patterns.features import GLOBAL, META, TOKEN
from treecreeper.ud.patterns.grammar import Item, refusal, regex_of, value_of
from treecreeper.ud.patterns.lexicons import Lexicon
from treecreeper.ud.patterns.request import (
    HIDDEN,
    Clause,
    Comparison,
    Distance,
    Either,
    Field,
    Link,
    LookUp,
    OpenEdge,
    Term,
    Test,
)

# The variable that stands for the tree as a whole. It is bound to the anchor.
WHOLE_TREE = f"{HIDDEN}tree"
IS_ANCHOR = Test(features.PLACE, ("0",))
_IS_EDGE = Test("label")
_MIRRORED = {">": "<", ">>": "<<"}
# By the operator, and by whether an edge stands on its left and on its right.
_LINKS: dict[tuple[str, bool, bool], Any] = {
    ("<", False, False): "next",
    ("<<", False, False): "before",
    ("->>", False, False): "ancestor",
    ("<<", False, True): "inside",
    ("<<", True, True): "covered",
    ("><", True, True): "crosses",
    ("<>", True, True): "apart",
}
_SHAPE = re.compile(rf"is_(not_)?({'|'.join(features.SHAPES)})")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def node_feature(token: Token, name: str) -> str:
    """`ExtPos/upos` is the first where a word has it, and else the second."""
    for each in name.split("/"):
        if not features.is_of_nodes(each):
            known = ", ".join(features.OF_NODES)
            cause = f"there is no feature {each!r}. There are {known}, and the names in FEATS and MISC."
            raise refusal(token, f"{cause} If it is in MISC, write {features.IN_MISC}{each}.")
    return name


def edge_feature(token: Token, name: str, known: Sequence[str] = features.OF_EDGES) -> str:
    if name not in known:
        raise refusal(token, f"an edge has no feature {name!r} here. It has {', '.join(known)}.")
    return name


def read_term(token: Token, edges: Collection[str]) -> Term:
    if token.type == "DISTANCE":
        term = Distance(*re.findall(r"[\w$]+", token))
        if set(term.variables) & set(edges):
            raise refusal(token, f"{term.kind} is between two nodes. An edge has e.{term.kind}.")
        return term
    if token.startswith(META):
        return Field(WHOLE_TREE, str(token))
    name, feature = token.split(".")
    return Field(name, edge_feature(token, feature) if name in edges else node_feature(token, feature))


def lexicon_column(token: Any, lexicons: Mapping[str, Lexicon]) -> Field | None:
    """If the token is such as `lex.noun`."""
    if getattr(token, "type", None) != "FIELD":
        return None
    name, column = token.split(".")
    if name in lexicons and column not in lexicons[name].columns:
        raise refusal(token, f"the lexicon {name} has no column {column}.")
    return Field(name, column) if name in lexicons else None


def _test(feature: str, operator: Token | None, wanted: Any) -> Test:
    negated = operator is not None and operator.endswith("<>")
    if wanted is None or wanted == "*":
        return Test(feature, negated=negated)
    if isinstance(wanted, Token):
        return Test(feature, regex=regex_of(wanted), negated=negated)
    return Test(feature, tuple(map(value_of, wanted.children)), negated=negated)


def _label_test(part: Item) -> Test:
    token, *wanted = part.children
    feature = edge_feature(token, token.rstrip("=<> \t\r\n"), features.LABEL_PARTS)
    return _test(feature, token, wanted[0]) if wanted else Test(feature, negated=True)


def _label_tests(label: Item | None) -> list[Test | Either]:
    if not label:
        return [_IS_EDGE]
    negation, first, *others = label.children
    if isinstance(first, Token) or first.data == "values":
        return [replace(_test("label", None, first), negated=bool(negation)), _IS_EDGE]
    tests = [_label_test(part) for part in (first, *others)]
    if not negation:
        return [*tests, _IS_EDGE]
    if others or tests[0].negated:
        raise refusal(negation, "^ cannot stand before these. Write 1<>obj, or !2.")
    return [Either(((replace(tests[0], negated=True),), (Test(tests[0].feature, negated=True),))), _IS_EDGE]


class ClauseReader:
    def __init__(self, lexicons: Mapping[str, Lexicon], pattern: Clause | None, *, enhanced: bool) -> None:
        """`pattern` is given for a filter, which may name its variables."""
        self.clause, self.lexicons, self.enhanced = Clause(), lexicons, enhanced
        self.pattern = pattern or Clause()
        self.edges = set(self.pattern.edges)

    def read(self, items: Sequence[Item]) -> Clause:
        # An edge may be used before the item that names it.
        for name in (item.children[0] for item in items if item.data == "edge" and item.children[0]):
            if name in self.edges or name in self.pattern.tests:
                raise refusal(name, f"the name {name} is taken.")
            self.edges.add(str(name))
        for item in items:
            getattr(self, f"_{item.data}")(*item.children)
        clause = self.clause
        if clause.look_ups:
            clause.look_ups += self.pattern.look_ups
        clause.links = [self._after_token(link) if link.kind == "next" else link for link in clause.links]
        return clause

    def _after_token(self, link: Link) -> Link:
        tests = [*self.clause.tests[link.left], *self.pattern.tests.get(link.left, [])]
        texts = [test.values[0] for test in tests if isinstance(test, Test) and test.feature == TOKEN]
        return link._replace(token=texts[0]) if texts else link

    def _node_named(self, token: Token) -> str:
        if token in self.edges:
            raise refusal(token, f"{token} is an edge, and only a node can stand here.")
        self.clause.tests_of(str(token))
        return str(token)

    def _term(self, token: Token) -> Term:
        term = read_term(token, self.edges)
        for variable in term.variables:
            self.clause.tests_of(variable)
        return term

    def _look_up(self, field: Field, operator: Token, column: Field) -> None:
        if operator not in ("=", "<>"):
            raise refusal(operator, "a lexicon is compared with = or <>.")
        self.clause.look_ups.append(LookUp(field, operator == "=", *column))
        if operator == "=":
            listed = tuple(row[column.feature] for row in self.lexicons[column.variable].rows)
            self.clause.tests_of(field.variable).append(Test(field.feature, listed))

    def _feature_tests(self, node: str, items: Sequence[Item], *, is_option: bool) -> list[Test]:
        tests = []
        for item in items:
            if item.data == "lacks":
                tests.append(Test(node_feature(item.children[0], str(item.children[0])), negated=True))
                continue
            name, operator, wanted = item.children
            if getattr(wanted, "type", None) == "FIELD":
                if is_option or not (column := lexicon_column(wanted, self.lexicons)):
                    raise refusal(wanted, "only a lexicon's column can stand here, and not in […]|[…].")
                self._look_up(Field(node, node_feature(name, str(name))), operator, column)
            elif name == TOKEN:
                tests.append(_test(TOKEN, operator, wanted))
                if is_option or tests[-1].negated or len(tests[-1].values) != 1:
                    raise refusal(name, f'{TOKEN} takes one text, as in [{TOKEN}="don\'t"].')
            else:
                tests.append(_test(node_feature(name, str(name)), operator, wanted))
        return tests

    def _node(self, name: Token, *options: Item) -> None:
        node = self._node_named(name)
        tests = [self._feature_tests(node, each.children, is_option=len(options) > 1) for each in options]
        self.clause.tests[node] += tests[0] if len(tests) == 1 else [Either(tuple(map(tuple, tests)))]

    def _edge(self, name: Token | None, head: Token, label: Item | None, target: Token) -> None:
        clause, tests = self.clause, _label_tests(label)
        if target == "*" and (head == "*" or name):
            raise refusal(target, "this edge needs a node in place of *.")
        if target == "*":
            clause.open_edges.append(OpenEdge(self._node_named(head), "head", tests))
            return
        if head == "*" and not name:
            clause.open_edges.append(OpenEdge(self._node_named(target), "target", tests))
            return
        source = self._node_named(head) if head != "*" else None
        # In a basic tree, the target's own row is the edge.
        edge = node = self._node_named(target)
        if name or self.enhanced:
            edge = str(name or f"{HIDDEN}edge {head.start_pos}")
            clause.edges.add(edge)
            clause.links.append(Link(edge, "edge to", node))
        clause.tests_of(edge).extend(tests)
        if source:
            clause.links.append(Link(source, "head", edge))

    def _link(self, left: Token, operator: Token, right: Token) -> None:
        sign = str(operator)
        if sign in _MIRRORED:
            left, sign, right = right, _MIRRORED[sign], left
        if not (kind := _LINKS.get((sign, left in self.edges, right in self.edges))):
            one, other = ("edge" if name in self.edges else "node" for name in (left, right))
            raise refusal(operator, f"{operator} cannot stand between the {one} {left} and the {other} {right}.")
        if kind == "ancestor" and self.enhanced:
            raise refusal(operator, "->> follows basic arcs, so it cannot be used with enhanced ones.")
        for name in (left, right):
            self.clause.tests_of(str(name))
        self.clause.links.append(Link(str(left), kind, str(right)))

    def _comparison(self, left: Token, operator: Token, right: Any) -> None:
        if operator not in OPERATORS:
            raise refusal(operator, f"{operator} does not compare values.")
        if lexicon_column(left, self.lexicons):
            left, right = right, left
        if getattr(left, "type", None) not in ("FIELD", "DISTANCE"):
            raise refusal(operator, "a lexicon's column is compared with a feature.")
        term, column = self._term(left), lexicon_column(right, self.lexicons)
        is_order = operator not in ("=", "<>")
        if is_order and isinstance(term, Field) and term.feature in (*features.OF_NODES, "label"):
            raise refusal(operator, f"{operator} compares numbers, and {term.feature} is none.")
        if column and isinstance(term, Field):
            self._look_up(term, operator, column)
        elif getattr(right, "type", None) in ("FIELD", "DISTANCE"):
            self.clause.comparisons.append(Comparison(term, str(operator), self._term(right)))
        elif isinstance(term, Field) and not is_order:
            self.clause.tests[term.variable].append(_test(term.feature, operator, right))
        elif isinstance(right, Token) or len(right.children) > 1 or not _NUMBER.fullmatch(right.children[0]):
            raise refusal(operator, "a number must follow.")
        else:
            self.clause.comparisons.append(Comparison(term, str(operator), float(right.children[0])))

    def _shape(self, token: Token, name: str) -> None:
        if not (shape := _SHAPE.fullmatch(name)):
            known = ", ".join(f"is_{each}" for each in features.SHAPES)
            raise refusal(token, f"there is no property {name}. There are {known}, and each with is_not_.")
        self.clause.tests_of(WHOLE_TREE).append(Test(GLOBAL + shape[2], negated=bool(shape[1])))

    def _present(self, token: Token, *, negated: bool = False) -> None:
        if token.startswith(GLOBAL) and not negated:
            self._shape(token, token.removeprefix(GLOBAL))
        elif isinstance(term := self._term(token), Field):
            self.clause.tests[term.variable].append(Test(term.feature, negated=negated))

    def _absent(self, token: Token) -> None:
        self._present(token, negated=True)

    def _global(self, name: Token, operator: Token | None, wanted: Any) -> None:
        if operator:
            self.clause.tests_of(WHOLE_TREE).append(_test(META + name, operator, wanted))
        else:
            self._shape(name, str(name))
