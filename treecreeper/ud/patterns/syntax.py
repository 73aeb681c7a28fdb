"""Reads a request's text. Whatever is outside the subset of Grew is refused with its position."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from lark import Token

from treecreeper.errors import UserError
from treecreeper.ud.patterns import grammar
from treecreeper.ud.patterns.clauses import IS_ANCHOR, WHOLE_TREE, ClauseReader
from treecreeper.ud.patterns.commands import CommandReader
from treecreeper.ud.patterns.features import EMPTY_FORM, ENHANCED
from treecreeper.ud.patterns.grammar import Item, refusal
from treecreeper.ud.patterns.lexicons import Lexicon, read_lexicon
from treecreeper.ud.patterns.request import HIDDEN, Clause, Request, Test
from treecreeper.ud.text import is_storable

LONGEST_PATTERN = 10_000
MOST_NODES = 20


def check_text(text: str) -> None:
    if not text.strip() or len(text) > LONGEST_PATTERN or not is_storable(text):
        raise UserError(f"A pattern needs 1 to {LONGEST_PATTERN:,} characters of text.")


def _lexicons(parsed: Item) -> dict[str, Lexicon]:
    found = {}
    for token in (each for each in parsed.children if isinstance(each, Token)):
        try:
            name, lexicon = read_lexicon(token)
        except ValueError as error:
            raise refusal(token, str(error)) from None
        found[name] = lexicon
    return found


def _parts(parsed: Item) -> list[Item]:
    """The blocks, inside a `rule` or not."""
    items = [each for each in parsed.children if not isinstance(each, Token)]
    rules = [item for item in items if item.data == "rule"]
    if len(rules) > 1:
        raise refusal(rules[1].children[0], "a request has one rule at most.")
    return [part for item in items for part in (item.children[2:] if item.data == "rule" else [item])]


def _asks_for_enhanced(item: Item) -> bool:
    """Whether it names an enhanced arc or an empty node."""
    tokens: list[Token] = list(item.scan_values(lambda each: isinstance(each, Token)))
    about_label = item.data == "edge" or any(each.type == "FIELD" and each.endswith(".label") for each in tokens)
    return any(
        EMPTY_FORM in each
        or (about_label and ENHANCED in each)
        or (each.type == "PART" and each.startswith("enhanced"))
        or (each.type == "FIELD" and each.endswith(".enhanced"))
        for each in tokens
    )


def _checked(clause: Clause, edges: set[str], keyword: Token | None = None) -> Clause:
    nodes = [name for name in clause.tests if name not in edges and name[0] != HIDDEN]
    if len(nodes) > MOST_NODES:
        cause = f"a block can have {MOST_NODES} nodes at most."
        raise refusal(keyword, cause) if keyword else UserError(f"The pattern is too large: {cause}")
    if WHOLE_TREE in clause.tests or not clause.tests:
        clause.tests_of(WHOLE_TREE).append(IS_ANCHOR)
    return clause


def _filters(
    blocks: Sequence[Item], pattern: Clause, lexicons: dict[str, Lexicon], *, enhanced: bool
) -> list[tuple[bool, Clause]]:
    found = []
    for keyword, *items in (block.children for block in blocks):
        if keyword != "pattern":
            clause = ClauseReader(lexicons, pattern, enhanced=enhanced).read(items)
            found.append((keyword == "with", _checked(clause, pattern.edges | clause.edges, keyword)))
    return found


def _read(text: str) -> Request:
    check_text(text)
    parsed = grammar.parse(text)
    lexicons, parts = _lexicons(parsed), _parts(parsed)
    blocks = [part for part in parts if part.data == "block"]
    enhanced = any(_asks_for_enhanced(item) for block in blocks for item in block.children[1:])
    items = [item for block in blocks if block.children[0] == "pattern" for item in block.children[1:]]
    items += [item for part in parts if part.data == "globals" for item in part.children]
    pattern = ClauseReader(lexicons, None, enhanced=enhanced).read(items)
    _checked(pattern, pattern.edges)
    reader = CommandReader(pattern, lexicons)
    commands = [reader.read(item) for part in parts if part.data == "commands" for item in part.children]
    return Request(pattern, _filters(blocks, pattern, lexicons, enhanced=enhanced), commands, lexicons, enhanced)


@lru_cache(maxsize=256)
def parse_request(text: str) -> Request:
    """As in Grew, any node may be the anchor."""
    return _read(text)


@lru_cache(maxsize=1024)
def parse_rule(text: str) -> Request:
    """A scheme speaks of words: in its rules and conversions, only the head of an arc can be the anchor."""
    request = _read(text)
    for clause in request.clauses:
        bound = () if clause is request.pattern else request.pattern.tests
        heads = {link.left for link in clause.links if link.kind == "head"}
        for name, tests in clause.tests.items():
            # The anchor has no form here.
            tests[:] = [IS_ANCHOR if test == Test("form", negated=True) else test for test in tests]
            has_form = any(isinstance(test, Test) and test.feature == "form" for test in tests)
            if name != WHOLE_TREE and (has_form or not (name in heads or name in bound)):
                tests.append(replace(IS_ANCHOR, negated=True))
    return request
