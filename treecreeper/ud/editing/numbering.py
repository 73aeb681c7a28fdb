"""Changes the words of a tree while every reference follows: HEAD, DEPS, CopyOf, ranges and empty nodes."""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from treecreeper.ud.tree import BLANK, Multiword, Tree, Word

_NODE_ID = re.compile(r"\d+(\.\d+)?")
_ENHANCED_ARC = re.compile(r"(\d{1,9}(?:\.\d{1,9})?):(.+)")
Arc = tuple[str, str]


def enhanced_arcs(word: Word) -> list[Arc]:
    """The heads and relations in DEPS. Anything else there, such as Tweebank's notes, is no arc."""
    matches = [_ENHANCED_ARC.fullmatch(item) for item in word.deps.split("|")]
    return [(match[1], match[2]) for match in matches if match] if all(matches) else []


def set_enhanced_arcs(word: Word, arcs: list[Arc]) -> None:
    ordered = sorted(set(arcs), key=lambda arc: ([*map(int, arc[0].split("."))], arc[1]))
    word.deps = "|".join(map(":".join, ordered)) or BLANK


def nodes(tree: Tree) -> Iterator[tuple[str, Word]]:
    """The words and empty nodes with their ids, in order."""
    for after in range(len(tree.words) + 1):
        if after:
            yield str(after), tree.words[after - 1]
        for index, node in enumerate(tree.empty_nodes.get(after, []), 1):
            yield f"{after}.{index}", node


def has_enhanced_arcs(tree: Tree) -> bool:
    lines = chain(tree.words, *tree.empty_nodes.values())
    return any(line.deps != BLANK and enhanced_arcs(line) for line in lines)


def copied_arc(head: int | None, deprel: str) -> str:
    """DEPS that say no more than the basic arc does."""
    return BLANK if head is None or deprel == BLANK else f"{head}:{deprel}"


def only_copies_basic_arcs(tree: Tree) -> bool:
    copies = (word.deps in (BLANK, copied_arc(word.head, word.deprel)) for word in tree.words)
    return not any(tree.empty_nodes.values()) and all(copies)


def redirect(tree: Tree, new_id: Callable[[str], str | None]) -> None:
    """Point the references in DEPS and CopyOf, which still hold old ids, at new ones. None drops a reference."""
    for own_id, node in nodes(tree):
        arcs = enhanced_arcs(node)
        moved = [(head, deprel) for old, deprel in arcs if (head := new_id(old)) not in (None, own_id) and head]
        if moved != arcs:
            set_enhanced_arcs(node, moved)
        if (original := node.misc_value("CopyOf")) and _NODE_ID.fullmatch(original):
            node.set_misc("CopyOf", new_id(original))


def splice(tree: Tree, first: int, last: int, words: list[Word], heirs: list[int]) -> None:
    """Put `words` in place of the words `first` to `last`; with `last` before `first`, insert them.

    `heirs` gives each removed word's successor by its new number. The new words' own references use the old
    numbers. A multiword token that contains the whole stretch grows or shrinks; one inside it goes.
    """
    growth = len(words) - (last - first + 1)

    def follow(old: int) -> int:
        if first <= old <= last:
            return heirs[old - first]
        return old if old < first else old + growth

    tree.words[first - 1 : last] = words
    for word in tree.words:
        word.head = follow(word.head) if word.head else word.head
    ranges = []
    for token in tree.multiwords:
        if token.last < first:
            ranges.append(token)
        elif token.first > last:
            ranges.append(Multiword(token.first + growth, token.last + growth, token.cells))
        elif token.first <= first and last <= token.last and token.last + growth > token.first:
            ranges.append(Multiword(token.first, token.last + growth, token.cells))
    tree.multiwords = ranges

    moved: dict[str, str] = {}
    old_nodes, tree.empty_nodes = sorted(tree.empty_nodes.items()), {}
    for after, group in old_nodes:
        place = after if after < first else max(after, last) + growth
        for index, node in enumerate(group, 1):
            tree.empty_nodes.setdefault(place, []).append(node)
            moved[f"{after}.{index}"] = f"{place}.{len(tree.empty_nodes[place])}"
    redirect(tree, lambda old: moved.get(old, old) if "." in old else str(follow(int(old))))


def _shifted(tree: Tree, by: int, new_id: Callable[[str], str | None]) -> Tree:
    for word in tree.words:
        word.head = word.head + by if word.head else word.head
    for node in chain(tree.words, *tree.empty_nodes.values()):
        if arcs := enhanced_arcs(node):
            set_enhanced_arcs(node, [(head, deprel) for old, deprel in arcs if (head := new_id(old))])
        if (original := node.misc_value("CopyOf")) and _NODE_ID.fullmatch(original):
            node.set_misc("CopyOf", new_id(original))
    tree.multiwords = [Multiword(token.first + by, token.last + by, token.cells) for token in tree.multiwords]
    tree.empty_nodes = {after + by: group for after, group in tree.empty_nodes.items()}
    return tree


def excerpt(tree: Tree, first: int, last: int) -> Tree:
    """A copy of the words `first` to `last` without comments. No basic arc may cross its edges."""
    whole = tree.copy()
    places = range(0 if first == 1 else first, last + 1)

    def new_id(old: str) -> str | None:
        number, dot, index = old.partition(".")
        if old == "0":
            return old
        return f"{int(number) - first + 1}{dot}{index}" if int(number) in places else None

    part = Tree(
        whole.words[first - 1 : last],
        multiwords=[token for token in whole.multiwords if token.first in places],
        empty_nodes={after: group for after, group in whole.empty_nodes.items() if after in places},
    )
    return _shifted(part, 1 - first, new_id)


def concatenate(left: Tree, right: Tree) -> Tree:
    """One tree with the words of both, and the comments of the first."""
    joined, count = left.copy(), len(left.words)
    waiting = len(left.empty_nodes.get(count, []))

    def new_id(old: str) -> str:
        number, dot, index = old.partition(".")
        if number == "0":
            return f"{count}.{int(index) + waiting}" if dot else old
        return f"{int(number) + count}{dot}{index}"

    second = _shifted(right.copy(), count, new_id)
    joined.words += second.words
    joined.multiwords += second.multiwords
    for after, group in second.empty_nodes.items():
        joined.empty_nodes.setdefault(after, []).extend(group)
    return joined
