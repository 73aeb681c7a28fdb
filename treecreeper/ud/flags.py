"""What is wrong with a tree under a scheme."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from treecreeper.ud.scheme import Scheme
from treecreeper.ud.tree import BLANK, Tree


@dataclass(frozen=True)
class Flag:
    word: int
    rule: str
    severity: Literal["error", "hint"]
    message: str


def check(tree: Tree, scheme: Scheme) -> Iterator[Flag]:
    extra_roots = tree.roots[1:] if scheme.single_root else []
    for number, word in enumerate(tree.words, 1):
        name = f"“{word.form}”"
        if word.head is None or word.deprel == BLANK:
            yield Flag(number, "unattached", "error", f"{name} has no {'head' if word.head is None else 'relation'}.")
        elif not scheme.allows_relation(word.deprel):
            yield Flag(number, "unknown-relation", "error", f"The {scheme.name} scheme has no relation {word.deprel}.")
        elif (word.head == 0) != (word.deprel == scheme.root_relation):
            yield Flag(number, "root-relation", "error", f"Roots, and only roots, are labelled {scheme.root_relation}.")
        if word.upos == BLANK:
            yield Flag(number, "untagged", "error", f"{name} has no tag.")
        elif word.upos not in scheme.tags:
            yield Flag(number, "unknown-tag", "error", f"The {scheme.name} scheme has no tag {word.upos}.")
        if number in extra_roots:
            yield Flag(number, "second-root", "error", f"{name} is a second root; the {scheme.name} scheme has one.")
