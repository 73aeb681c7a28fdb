"""What people type in a search: a request or plain words, and what to group the matches by."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from lark import Token

from treecreeper.errors import UserError
from treecreeper.ud.patterns.clauses import WHOLE_TREE, read_term
from treecreeper.ud.patterns.features import META, TOKEN
from treecreeper.ud.patterns.grammar import quote
from treecreeper.ud.patterns.request import Field, Request, Term
from treecreeper.ud.patterns.syntax import LONGEST_PATTERN, MOST_NODES, check_text, parse_request

# The terms to group by, each under its text.
Keys = Mapping[str, Term]
_LOOKS_LIKE_A_PATTERN = re.compile(r"\w\s*[{\[]|\w.*(->|<<).*\w", re.DOTALL)
_KEY = re.compile(r"(?P<DISTANCE>(length|delta)\(\s*[\w$]+\s*,\s*[\w$]+\s*\))|(?P<FIELD>[\w$]+\.\w+(/\w+)?)|[^\s,]+")


def _as_pattern(text: str) -> str:
    """Plain words stand for those tokens one after the other."""
    if _LOOKS_LIKE_A_PATTERN.search(text[:LONGEST_PATTERN]):
        return text
    check_text(text)
    if len(words := text.split()) > MOST_NODES:
        raise UserError(f"A query can have {MOST_NODES} words at most.")
    names = ["X", *(f"X{place}" for place in range(2, len(words) + 1))]
    nodes = [f"{name} [{TOKEN}={quote(word)}]" for name, word in zip(names, words, strict=True)]
    order = [f"{left} < {right}" for left, right in pairwise(names)]
    return f"pattern {{ {'; '.join([*nodes, *order])} }}"


def parse_query(text: str) -> Request:
    """A request, or plain words."""
    return parse_request(_as_pattern(text))


def read_keys(text: str, request: Request) -> Keys:
    """Such as `X.upos, e.label, delta(X, Y)`."""
    keys, known = {}, {*request.pattern.tests, WHOLE_TREE}
    for key in _KEY.finditer(text):
        try:
            term = read_term(Token(key.lastgroup, key[0]), request.pattern.edges) if key.lastgroup else None
        except UserError:
            term = None
        if not term or not known.issuperset(term.variables):
            raise UserError(
                f"Cannot group by “{key[0]}”. Name a node or an edge of the pattern and a feature, "
                "such as X.upos or e.label."
            )
        keys[key[0]] = term
    return keys


def features_of(request: Request, keys: Keys) -> list[str]:
    return [*request.features, *(term.feature for term in keys.values() if isinstance(term, Field))]


def reads_comments(request: Request, keys: Keys) -> bool:
    """Other than the text. They may hold a post's source id."""
    return any(feature.startswith(META) and feature != f"{META}text" for feature in features_of(request, keys))


def narrowed(text: str, keys: Keys, values: Sequence[str | None]) -> str:
    """The query for those of its matches that have these values."""
    tests = []
    for (key, term), value in zip(keys.items(), values, strict=False):
        if value is None:
            tests.append(f"!{key}")
        else:
            tests.append(f"{key} = {quote(value) if isinstance(term, Field) else value}")
    return _as_pattern(text) + (f"\nwith {{ {'; '.join(tests)} }}" if tests else "")
