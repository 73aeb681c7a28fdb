"""Reads sentences that need no annotation, from CoNLL-U or from plain text."""

from pathlib import Path

from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.plain_tokens import plain_tree
from treecreeper.ud.text import decode_lines, one_line
from treecreeper.ud.tree import Tree


def read_lines(path: Path) -> list[str]:
    with path.open("rb") as stream:
        lines = list(decode_lines(stream, path.name))
    if not any(map(str.strip, lines)):
        raise UserError(f"{path.name} is empty.")
    return lines


def is_conllu(path: Path) -> bool:
    return path.suffix.lower() in (".conllu", ".conll")


def read_sentences(path: Path) -> list[Tree]:
    """The trees of a .conllu file. Any other file has a sentence or a post on each line."""
    if is_conllu(path):
        return list(conllu.read(read_lines(path), path.name))
    return [plain_tree(text) for line in read_lines(path) if (text := one_line(line))]
