"""Proposes attributes from what trees have in MISC, and writes declarations into a scheme's TOML."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import tomlkit
from pydantic import ValidationError

from treecreeper.ud.attributes import BEGIN, INSIDE, OUTSIDE, Attribute
from treecreeper.ud.tree import Tree

# With more different values than this, or with few repeats, an attribute looks like free text.
_MOST_LABELS, _LEAST_USES_OF_A_LABEL = 40, 2


class Proposal(NamedTuple):
    attribute: Attribute
    words: int


def _declaration(name: str, counts: Counter[str]) -> Attribute:
    values = [value for value, _ in counts.most_common()]
    inside = [value for value in values if value != OUTSIDE]
    if inside and all(value.startswith((BEGIN, INSIDE)) for value in inside):
        return Attribute(name=name, kind="spans", values=list(dict.fromkeys(value[2:] for value in inside)))
    few = len(values) <= min(_MOST_LABELS, counts.total() / _LEAST_USES_OF_A_LABEL)
    if few and not any(" " in value for value in values):
        return Attribute(name=name, values=values)
    return Attribute(name=name, kind="text")


def propose(trees: Iterable[Tree]) -> list[Proposal]:
    """The commonest first, and so are their values."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for item in (item for tree in trees for word in tree.words for item in word.misc.split("|")):
        name, _, value = item.partition("=")
        if value:
            found[name][value] += 1
    proposals = []
    for name, counts in found.items():
        try:
            proposals.append(Proposal(_declaration(name, counts), counts.total()))
        except ValidationError:
            # Such as SpaceAfter, which cannot be declared.
            continue
    return sorted(proposals, key=lambda proposal: -proposal.words)


def with_declaration(source: str, name: str, attribute: Attribute | None) -> str:
    """The scheme with this attribute added, replaced or (with None) removed. The rest stays as it was written."""
    document = tomlkit.parse(source)
    tables = document.setdefault("attributes", tomlkit.aot())
    place = next((place for place, table in enumerate(tables) if table["name"] == name), None)
    fields = attribute.model_dump(exclude_defaults=True) if attribute else {}
    if place is None and fields:
        tables.append(fields)
    elif place is not None and fields:
        for unused in tables[place].keys() - fields.keys():
            del tables[place][unused]
        tables[place].update(fields)
    elif place is not None:
        del tables[place]
    if not tables:
        del document["attributes"]
    return tomlkit.dumps(document)
