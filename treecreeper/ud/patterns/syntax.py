"""Reads a pattern's text. Whatever is outside the subset is refused with its position."""

import re
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from treecreeper.errors import UserError
from treecreeper.ud.patterns.features import IN_FEATS, IN_MISC, item_name
from treecreeper.ud.patterns.request import (
    COLUMNS,
    DERIVED,
    Clause,
    Command,
    Comparison,
    Field,
    Link,
    Request,
    Test,
)
from treecreeper.ud.patterns.table import check_regex
from treecreeper.ud.text import is_storable

LONGEST_PATTERN = 10_000
MOST_NODES = 20
_GRAMMAR = r"""
start: block+ commands?
block: (PATTERN | WITHOUT | WITH) "{" (_clause ";"?)* "}"
_clause: node | edge | link | constraint | comparison
node: NAME "[" (_test ("," _test)*)? "]"
_test: has | lacks | test
has: NAME (IS ANY)?
lacks: "!" NAME
test: NAME IS _wanted
_wanted: values | REGEX
values: _value ("|" _value)*
_value: VALUE | STRING
edge: [NAME ":"] _end ["-[" label "]"] "->" _end
_end: NAME | ANY
label: [NOT] [PART] _wanted
link: NAME ORDER NAME
constraint: FIELD IS _wanted
comparison: FIELD IS FIELD

commands: "commands" "{" (_command ";"?)* "}"
_command: assign | del_feat | add_edge | del_edge | shift_out | split | merge
assign: FIELD "=" (_value | FIELD)
del_feat: "del_feat" FIELD
add_edge: "add_edge" NAME ["-[" (VALUE | STRING) "]"] "->" NAME
del_edge: "del_edge" NAME ["-[" _value "]" "->" NAME]
shift_out: "shift_out" NAME "==>" NAME
split: "split" NAME "before" REGEX "as" NAME
merge: "merge" NAME NAME

PATTERN: "pattern"
WITHOUT: "without"
WITH: "with"
IS: "=" | "<>"
ORDER: "->>" | "<<" | ">>" | "<" | ">"
ANY: "*"
NOT: "^"
PART.3: /[12]\s*=/
REGEX.3: /re"(\\.|[^"\\])*"/ | /\/(\\.|[^\/\\\n])+\/i?/
FIELD.2: /[A-Za-z_]\w*\$?\.[A-Za-z_]\w*/
NAME: /[A-Za-z_]\w*\$?/
VALUE: /\w[\w:'-]*/
STRING: /"(\\.|[^"\\])*"/
%ignore /\s+|%[^\n]*/
"""
_LOOKS_LIKE_A_PATTERN = re.compile(r"\w\s*[{\[]|\w.*(->|<<).*\w", re.DOTALL)
_MIRRORED = {">": "<", ">>": "<<"}
_ANY_RELATION = Test("deprel")


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def _refusal(place: Token | UnexpectedInput, cause: str) -> UserError:
    return UserError(f"The pattern, line {place.line}, column {place.column}: {cause}")


def quote(value: str) -> str:
    """The value as a pattern writes it."""
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _value(token: Token) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token.type == "STRING" else str(token)


def _regex(token: Token) -> str:
    # The token is re"...", /.../ or /.../i.
    flags = "(?i)" if token.endswith("/i") else ""
    regex = token[3:-1] if token[0] == "r" else flags + token[1 : token.rindex("/")]
    try:
        check_regex(regex)
    except ValueError as error:
        raise _refusal(token, f"{error}. Regular expressions follow RE2.") from None
    return regex


def is_feature(name: str) -> bool:
    return name in COLUMNS + DERIVED or name[:1].isupper() or name.startswith((IN_MISC, IN_FEATS))


def _feature(token: Token, name: str) -> str:
    if not is_feature(name):
        known = ", ".join(COLUMNS + DERIVED)
        raise _refusal(token, f"there is no feature {name!r}. There are {known}, and the names in FEATS and MISC.")
    return name


def _field(token: Token) -> Field:
    node, name = token.split(".")
    return Field(node, _feature(token, name))


def _test(feature: str, wanted: Any, *, negated: bool) -> Test:
    if isinstance(wanted, Token):
        return Test(feature, regex=_regex(wanted), negated=negated)
    return Test(feature, tuple(map(_value, wanted.children)), negated=negated)


def _label(label: Any) -> Test:
    """`1=obl` names the universal part of a relation, and `2=tmod` its subtype."""
    if not label:
        return _ANY_RELATION
    negation, part, wanted = label.children
    test = _test("deprel", wanted, negated=bool(negation))
    if not part:
        return test
    either = f"(?:{test.regex or '|'.join(map(re.escape, test.values))})"
    return Test("deprel", regex=f"{either}(:.*)?" if part[0] == "1" else f"[^:]*:{either}", negated=test.negated)


def _add(clause: Clause, item: Tree[Token]) -> None:
    parts: list[Any] = item.children

    def tests_of(name: str) -> list[Test]:
        return clause.tests.setdefault(str(name), [])

    match item.data:
        case "node":
            tests = tests_of(parts[0])
            for test in parts[1:]:
                name, *rest = test.children
                feature, negated = _feature(name, str(name)), test.data == "lacks" or "<>" in rest
                tests.append(
                    _test(feature, rest[1], negated=negated) if test.data == "test" else Test(feature, negated=negated)
                )
        case "edge":
            name, head, label, dependent = parts
            if dependent == "*" and (head == "*" or name):
                raise _refusal(dependent, "this edge needs a node in place of *.")
            if head != "*":
                tests_of(head)
            if dependent == "*":
                clause.parents.append((str(head), _label(label)))
                return
            tests_of(dependent).append(_label(label))
            clause.links += [Link(str(head), "->", str(dependent))] if head != "*" else []
            clause.edges |= {str(name): str(dependent)} if name else {}
        case "link":
            left, kind, right = map(str, parts)
            clause.tests |= {node: tests_of(node) for node in (left, right)}
            clause.links.append(Link(right, _MIRRORED[kind], left) if kind in _MIRRORED else Link(left, kind, right))
        case "constraint":
            field = _field(parts[0])
            tests_of(field.node).append(_test(field.feature, parts[2], negated=parts[1] == "<>"))
        case _:
            one, other = _field(parts[0]), _field(parts[2])
            clause.tests |= {node: tests_of(node) for node in (one.node, other.node)}
            clause.comparisons.append(Comparison(one, parts[1] == "=", other))


def _command(item: Tree[Token], known: Collection[str], edges: dict[str, str]) -> Command:
    parts: list[Any] = item.children

    def node(token: Token) -> str:
        if (name := token.partition(".")[0]) not in known:
            raise _refusal(token, f"the pattern has no node {name}.")
        return name

    def target(token: Token) -> tuple[str, str]:
        name, feature = token.split(".")
        if feature == "label" and name in edges:
            return name, "deprel"
        if item_name(feature) in ("form", "kind", "SpaceAfter"):
            raise _refusal(token, f"{feature} cannot be changed.")
        return node(token), _feature(token, feature)

    def source(token: Token) -> Field:
        name, feature = token.split(".")
        return (
            Field(name, "deprel") if feature == "label" and name in edges else Field(node(token), _field(token).feature)
        )

    match item.data:
        case "assign":
            name, feature = target(parts[0])
            value = source(parts[1]) if parts[1].type == "FIELD" else _value(parts[1])
            return Command("set", name, feature=feature, value=value)
        case "del_feat":
            name, feature = target(parts[0])
            return Command("set", name, feature=feature)
        case "add_edge":
            return Command("attach", node(parts[2]), node(parts[0]), value=parts[1] and _value(parts[1]))
        case "del_edge" if parts[-1]:
            return Command("detach", node(parts[-1]), node(parts[0]), value=_value(parts[1]))
        case "del_edge":
            if parts[0] not in edges:
                raise _refusal(parts[0], f"the pattern has no edge {parts[0]}.")
            return Command("detach", str(parts[0]))
        case "split":
            return Command("split", node(parts[0]), str(parts[2]), value=_regex(parts[1]))
        case _:
            return Command("merge" if item.data == "merge" else "shift", node(parts[0]), node(parts[1]))


def _check_text(text: str) -> None:
    if not text.strip() or len(text) > LONGEST_PATTERN or not is_storable(text):
        raise UserError(f"A pattern needs 1 to {LONGEST_PATTERN:,} characters of text.")


@lru_cache(maxsize=1024)
def parse_request(text: str) -> Request:
    _check_text(text)
    try:
        blocks: list[Any] = _parser().parse(text).children
    except UnexpectedInput as error:
        ended = getattr(getattr(error, "token", None), "type", "") == "$END"
        found = text[error.pos_in_stream or 0 :].split(None, 1)[0][:20] if not ended else ""
        cause = "it ends too early." if ended else f"“{found}” cannot stand here, or is outside the subset of Grew."
        raise _refusal(error, cause) from None
    request = Request(Clause(), [], [])
    for block in blocks:
        if block.data == "commands":
            known = set(request.nodes)
            for item in block.children:
                request.commands.append(_command(item, known, request.pattern.edges))
                known.add(request.commands[-1].other)
            continue
        keyword, *items = block.children
        clause = request.pattern if keyword == "pattern" else Clause()
        request.filters.extend([(keyword == "with", clause)] if keyword != "pattern" else [])
        for item in items:
            _add(clause, item)
        if len(clause.tests) > MOST_NODES:
            raise _refusal(keyword, f"a block can have {MOST_NODES} nodes at most.")
    if not request.nodes:
        raise _refusal(blocks[0].children[0], "a pattern { … } with at least one node is needed.")
    return request


def _as_pattern(text: str) -> str:
    """Plain words stand for those forms one after the other, in any letter case."""
    if _LOOKS_LIKE_A_PATTERN.search(text[:LONGEST_PATTERN]):
        return text
    _check_text(text)
    if len(words := text.split()) > MOST_NODES:
        raise UserError(f"A query can have {MOST_NODES} words at most.")
    names = ["X", *(f"X{place}" for place in range(2, len(words) + 1))]
    escaped = (re.escape(word).replace("/", r"\/") for word in words)
    nodes = [f"{name} [form=/{word}/i]" for name, word in zip(names, escaped, strict=True)]
    return f"pattern {{ {'; '.join([*nodes, *(f'{a} < {b}' for a, b in pairwise(names))])} }}"


def parse_query(text: str) -> Request:
    """A request, or plain words."""
    return parse_request(_as_pattern(text))


def narrowed(text: str, fields: Sequence[Field], values: Sequence[str | None]) -> str:
    """The query for those of its matches that have these values."""
    tests = [
        f"{node} [{f'!{feature}' if value is None else f'{feature}={quote(value)}'}]"
        for (node, feature), value in zip(fields, values, strict=False)
    ]
    return _as_pattern(text) + (f"\nwith {{ {'; '.join(tests)} }}" if tests else "")
