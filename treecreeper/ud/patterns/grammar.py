"""The grammar of Grew's requests, as far as it is supported, and the values of its tokens."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Protocol

from lark import Lark, Token, UnexpectedInput

from treecreeper.errors import UserError
from treecreeper.ud.patterns.regexes import in_re2, problem_of

_GRAMMAR = r"""
start: (_part | rule | LEXICON)*
rule: RULE NAME "{" _part* "}"
_part: block | globals | commands
block: (PATTERN | WITHOUT | WITH) "{" (_clause ";"?)* "}"
globals: "global" "{" (global ";"?)* "}"
global: NAME [IS (values | REGEX | ANY)]

_clause: node | edge | link | comparison | present | absent
node: NAME features ("|" features)*
features: "[" (_test ("," _test)* ","?)? "]"
_test: test | lacks
test: NAME [IS (_wanted | FIELD)]
lacks: "!" NAME
_wanted: values | REGEX | ANY
values: _value ("|" _value)*
_value: VALUE | STRING
edge: [NAME ":"] _end ["-[" label "]"] "->" _end
_end: NAME | ANY
label: [NOT] (_wanted | _label_test ("," _label_test)*)
_label_test: part | lacks_part
part: PART _wanted
lacks_part: "!" VALUE
link: NAME OPERATOR NAME
comparison: _term OPERATOR (_term | _wanted)
_term: FIELD | DISTANCE
present: FIELD
absent: "!" FIELD

commands: "commands" "{" (_command ";"?)* "}"
_command: assign | del_feat | add_edge | del_edge | shift | split | merge | multiword
assign: FIELD "=" (_value | FIELD) ("+" (_value | FIELD))*
del_feat: "del_feat" FIELD
add_edge: "add_edge" NAME ["-[" (VALUE | STRING) "]"] "->" NAME
del_edge: "del_edge" NAME ["-[" (VALUE | STRING) "]" "->" NAME]
shift: "shift_out" NAME "==>" NAME
split: "split" NAME "before" REGEX "as" NAME
merge: "merge" NAME NAME
multiword: "multiword" NAME NAME

RULE: "rule"
PATTERN: "pattern"
WITHOUT: "without"
WITH: "with"
IS: "=" | "<>"
OPERATOR: "->>" | "<<" | ">>" | "><" | "<>" | "<=" | ">=" | "<" | ">" | "="
ANY: "*"
NOT: "^"
LEXICON: /#BEGIN[ \t]+\w+[ \t]*\r?\n(.*\n)*?[ \t]*#END/
PART.3: /\w+\s*(=|<>)/
REGEX.3: /re"(\\.|[^"\\])*"/ | /\/(?!\*)(\\.|[^\/\\\n])+\/i?/
DISTANCE.3: /(length|delta)\s*\(\s*\w+\$?\s*,\s*\w+\$?\s*\)/
FIELD.2: /[A-Za-z_]\w*\$?\.\w+(\/\w+)?/
NAME: /[A-Za-z_]\w*\$?/
VALUE: /-?\d+\.\d+|-\d+|\w[\w:'@\/-]*/
STRING: /"(\\.|[^"\\])*"/
%ignore /\s+|%[^\n]*|\/\*(.|\n)*?\*\//
"""


class Item(Protocol):
    """What a rule of the grammar matched. Its children are tokens, items, and None for an option left out."""

    data: str
    children: list[Any]

    def scan_values(self, pred: Callable[[Any], bool]) -> Iterator[Any]: ...


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def refusal(place: Token | UnexpectedInput, cause: str) -> UserError:
    return UserError(f"The pattern, line {place.line}, column {place.column}: {cause}")


def parse(text: str) -> Item:
    try:
        return _parser().parse(text)
    except UnexpectedInput as error:
        if getattr(getattr(error, "token", None), "type", "") == "$END":
            raise refusal(error, "it ends too early.") from None
        found = text[error.pos_in_stream or 0 :].split(None, 1)[0][:20]
        raise refusal(error, f"“{found}” cannot stand here, or is outside the subset of Grew.") from None


def quote(value: str) -> str:
    """The value as a pattern writes it."""
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


def value_of(token: Token) -> str:
    return re.sub(r'\\([\\"])', r"\1", token[1:-1]) if token.type == "STRING" else str(token)


def regex_of(token: Token) -> str:
    """Of `re"…"`, `/…/` or `/…/i`."""
    if token.startswith("re"):
        regex = in_re2(token[3:-1])
    else:
        regex = ("(?i)" if token.endswith("i") else "") + token[1 : token.rindex("/")]
    if problem := problem_of(regex):
        raise refusal(token, f"{problem}. Regular expressions follow RE2.")
    return regex
