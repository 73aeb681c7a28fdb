"""What the library's `parse` makes of its inputs: texts, lists of tokens, and blanks."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from treecreeper.errors import UserError
from treecreeper.parser import streaming
from treecreeper.parser.graph.confidence import RatedTree
from treecreeper.ud.readable import ReadableTree
from treecreeper.ud.text import is_storable, one_line
from treecreeper.ud.tree import Tree, Word

if TYPE_CHECKING:
    from treecreeper.parser.pipeline import Pipeline

Input = str | Iterable[str] | float | None


def checked(number: int, given: Input) -> tuple[int, str | list[str]]:
    """In a form that can be sent to another process."""
    if given is None or isinstance(given, str):
        return number, given or ""
    # So a data frame holds an empty cell.
    if isinstance(given, float) and math.isnan(given):
        return number, ""
    if isinstance(given, bytes | dict) or not isinstance(given, Iterable):
        raise UserError(f"Post {number} is of the type {type(given).__name__}. Give a text, or a list of tokens.")
    tokens = list(given)
    for place, token in enumerate(tokens, 1):
        if not (isinstance(token, str) and token.strip() and is_storable(token)):
            raise UserError(f"Token {place} of post {number} is {token!r}. A token is a text that is not blank.")
    return number, tokens


def _of_tokens(number: int, tokens: list[str]) -> Tree:
    tree = Tree([Word(one_line(token)) for token in tokens], [f"# sent_id = {number}"])
    tree.set_comment("text", tree.spelling())
    return tree


def parse_inputs(model: "Pipeline", inputs: list[tuple[int, str | list[str]]]) -> list[ReadableTree]:
    """One tree for each. That of a blank has no words."""
    posts = {number: given for number, given in inputs if isinstance(given, str) and given.strip()}
    tokenized = dict(zip(posts, streaming.tokenize_posts(model, posts.items()), strict=True))
    trees, texts = [], []
    for number, given in inputs:
        tokens = [] if isinstance(given, str) else given
        tree = tokenized.get(number) or _of_tokens(number, tokens)
        trees.append(RatedTree(tree.words, tree.comments, tree.multiwords))
        texts.append(posts.get(number) or " ".join(tokens))
    model.annotate([tree for tree in trees if tree.words])
    return [ReadableTree.of(tree, text, tree.confidences()) for tree, text in zip(trees, texts, strict=True)]
