"""Lets a search name the MISC attributes that a scheme declares as the scheme does."""

import re
from collections.abc import Sequence

from treecreeper.ud.attributes import BEGIN, Attribute
from treecreeper.ud.patterns.features import IN_MISC, is_of_nodes
from treecreeper.ud.patterns.grammar import quote

ANY_VALUE = "*"
# Strings, regular expressions, the labels of arcs and comment lines' names, where a word means something else.
_LEFT_ALONE = r'"(?:\\.|[^"\\])*"|(?<=[=>])\s*/(?:\\.|[^/\\\n])+/|-\[[^\]]*\]|\bmeta\.\w+'


def pattern_for(attribute: Attribute, label: str = ANY_VALUE) -> str:
    """The words with this value. A span is found once, at its first word."""
    prefix = BEGIN if attribute.kind == "spans" else ""
    wanted = f're"{prefix}.+"' if label == ANY_VALUE else quote(prefix + label)
    return f"pattern {{ X [{IN_MISC}{attribute.name}={wanted}] }}"


def qualified(text: str, attributes: Sequence[Attribute]) -> str:
    """`X [ner]` becomes `X [__MISC__ner]`. Other names in lower case stay errors, as they are mostly slips."""
    if not (names := [attribute.name for attribute in attributes if not is_of_nodes(attribute.name)]):
        return text
    feature = rf"(?:(?P<before>[\[,!]\s*|\w\.))(?P<name>{'|'.join(names)})\b(?![.])"
    return re.sub(
        f"{_LEFT_ALONE}|{feature}",
        lambda found: f"{found['before']}{IN_MISC}{found['name']}" if found["name"] else found[0],
        text,
    )


def with_attributes(query: str, attributes: Sequence[Attribute]) -> str:
    """A query may be just `ner=PER`, `Lang=fr` or `CorrectForm=*`."""
    name, _, label = query.strip().partition("=")
    for attribute in attributes:
        if attribute.name == name and label:
            return pattern_for(attribute, label.removeprefix(BEGIN) if attribute.kind == "spans" else label)
    return qualified(query, attributes) if "{" in query else query
