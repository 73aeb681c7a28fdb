"""Records lifted arcs in the labels, and lowers them again: the head+path scheme of Nivre and Nilsson 2005."""

from collections import deque
from collections.abc import Sequence

from treecreeper.parser.transitions.projective import projective
from treecreeper.ud.analysis.word_order import dependents
from treecreeper.ud.tree import Tree, Word

# `obj↑xcomp` was lifted from a head whose relation is xcomp. `xcomp↓` is on the way down to such a head.
_LIFTED, _ON_PATH = "↑", "↓"


def encode(tree: Tree) -> Tree:
    """A projective tree of the same forms. One that is partly annotated stays as it is."""
    heads = [word.head or 0 for word in tree.words]
    if not tree.is_complete or (lifted := projective(heads)) == heads:
        return tree
    result = Tree(
        [Word(word.form, head=head, deprel=word.deprel) for word, head in zip(tree.words, lifted, strict=True)]
    )
    on_path = set()
    for word, old in zip(result.words, heads, strict=True):
        # Roots have one relation, so a lift to the top cannot be recorded.
        if word.head and word.head != old:
            word.deprel += _LIFTED + tree.words[old - 1].deprel
            above = [*result.ancestors(old)]
            on_path.update(above[: above.index(word.head)] if word.head in above else [])
    for number in on_path:
        result.words[number - 1].deprel += _ON_PATH
    return result


def _search(word: int, wanted: str, heads: list[int], relations: list[str], passable: Sequence[bool]) -> int | None:
    """Breadth first, below the word's head and never below the word itself."""
    below = dependents(heads)
    queue = deque(below[heads[word - 1]])
    while queue:
        if (candidate := queue.popleft()) != word and passable[candidate - 1]:
            if relations[candidate - 1] == wanted:
                return candidate
            queue += below[candidate]
    return None


def recover(heads: Sequence[int], labels: Sequence[str]) -> tuple[list[int], list[str]]:
    """The heads and plain relations. Where no marked path leads to a fitting head, any path will do."""
    lowered, on_path = list(heads), [label.endswith(_ON_PATH) for label in labels]
    parts = [label.removesuffix(_ON_PATH).partition(_LIFTED) for label in labels]
    relations = [relation for relation, _, _ in parts]
    for word, (_, _, wanted) in enumerate(parts, 1):
        if wanted:
            found = (_search(word, wanted, lowered, relations, way) for way in (on_path, [True] * len(heads)))
            lowered[word - 1] = next(filter(None, found), lowered[word - 1])
    return lowered, relations
