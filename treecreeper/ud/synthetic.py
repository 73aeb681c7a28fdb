"""Trees that a program made from others carry a mark, so that they are only ever trained on."""

from collections.abc import Iterable

from treecreeper.errors import UserError
from treecreeper.ud.tree import Tree

_MARK, _ORIGINAL = "synthetic", "original_text"


def mark(tree: Tree, original: Tree, method: str) -> None:
    tree.set_comment(_MARK, method)
    tree.set_comment(_ORIGINAL, original.text)


def is_synthetic(tree: Tree) -> bool:
    return tree.comment(_MARK) is not None


def original_text(tree: Tree) -> str:
    """The text that a person wrote. A variant of a dev tweet leaks as much as the tweet."""
    return tree.comment(_ORIGINAL) or tree.text


def refuse_synthetic(name: str, trees: Iterable[Tree], use: str) -> None:
    if count := sum(map(is_synthetic, trees)):
        raise UserError(f"{name} has {count:,} synthetic trees, which cannot be used {use}.")
