"""Annotation in MISC that covers a stretch of text, and must go on covering it when words are merged or split.

That is CorefUD's `Entity` brackets with their links, the times of spoken treebanks, and tags such as `B-ORG`.
"""

import re
from collections.abc import Sequence

from treecreeper.ud.editing.numbering import nodes
from treecreeper.ud.tree import Tree, Word

_ENTITY, _BEGINNING, _END = "Entity", "AlignBegin", "AlignEnd"
_LINKS = ("Bridge", "SplitAnte")
# "(e1-person-2" opens a mention, "e1)" closes it, and "(e1-person-1)" does both.
_BRACKET = re.compile(r"\([^()]+\)?|[^()]+\)")
_USUAL_FIELDS = "eid-etype-head"


def _brackets(word: Word) -> list[str]:
    return _BRACKET.findall(word.misc_value(_ENTITY) or "")


def _entity(bracket: str) -> str:
    return bracket.strip("()").partition("-")[0]


def _set_brackets(word: Word, brackets: Sequence[str]) -> None:
    """In the order that UD's validator asks for."""
    closing = [each for each in brackets if each[0] != "("]
    opening = [each for each in brackets if each[-1] != ")"]
    whole = list(dict.fromkeys(each for each in brackets if each[0] == "(" and each[-1] == ")"))
    ordered = [*closing, *opening, *whole] if opening else [*whole, *closing]
    word.set_misc(_ENTITY, "".join(ordered) or None)


def move_mention_heads(tree: Tree, first: int, last: int, growth: int, keeper: int = 0) -> None:
    """A mention names its head by its place in the mention, which a merge or a split may change.

    Call this before the words `first` to `last` are replaced by others that are `growth` more in number.
    `keeper` is the index, among those, of the one that gets the annotation.
    """
    fields = (tree.comment("global.Entity") or _USUAL_FIELDS).split("-")
    if "head" not in fields or not any(_ENTITY in word.misc for word in tree.words):
        return
    column, ordered = fields.index("head"), list(nodes(tree))
    places = {name: place for place, (name, _) in enumerate(ordered)}
    start, end = places[str(first)], places[str(last)]

    def follow(place: int) -> int:
        if place < start:
            return place
        return start + keeper if place <= end else place + growth

    for place, (_, node) in enumerate(ordered):
        brackets = _brackets(node)
        for index, bracket in enumerate(brackets):
            values = bracket.split("-")
            # The places in a mention of several parts, such as e1[1/2], are counted across the parts.
            if len(values) > column and values[column].isdecimal() and "[" not in values[0] and bracket[-1] != ")":
                values[column] = str(follow(place + int(values[column]) - 1) - follow(place) + 1)
                brackets[index] = "-".join(values)
        if brackets != _brackets(node):
            node.set_misc(_ENTITY, "".join(brackets))


def join(words: Sequence[Word], merged: Word) -> None:
    """Makes `merged` cover all that `words` covered."""

    def values(key: str) -> list[str]:
        return [value for word in words if (value := word.misc_value(key))]

    brackets: list[str] = []
    for bracket in (bracket for word in words for bracket in _brackets(word)):
        unclosed = [i for i, each in enumerate(brackets) if each[-1] != ")" and _entity(each) == _entity(bracket)]
        if bracket[0] != "(" and unclosed:
            brackets[unclosed[-1]] += ")"
        else:
            brackets.append(bracket)
    if brackets:
        _set_brackets(merged, brackets)
    for key in filter(values, _LINKS):
        merged.set_misc(key, ",".join(dict.fromkeys(values(key))))
    for key, edge in ((_BEGINNING, 0), (_END, -1)):
        if values(key):
            merged.set_misc(key, values(key)[edge])
    for key, _, value in (item.partition("=") for item in words[0].misc.split("|")):
        if value.startswith("B-") and merged.misc_value(key) == f"I-{value[2:]}":
            merged.set_misc(key, value)


def spread(first: Word, last: Word) -> None:
    """`first` has the annotation of a word that is now split. What ended with that word now ends with `last`."""
    if end := first.misc_value(_END):
        first.set_misc(_END, None)
        last.set_misc(_END, end)
    if brackets := _brackets(first):
        # The mention that opens last closes first.
        ends = [f"{_entity(each)})" for each in reversed(brackets) if each[0] == "(" and each[-1] == ")"]
        _set_brackets(first, [each.removesuffix(")") for each in brackets if each[0] == "("])
        _set_brackets(last, [*ends, *(each for each in brackets if each[0] != "(")])
