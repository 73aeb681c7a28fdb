"""Reading and writing CoNLL-U.

Lines and cells are kept as written, since the `conllu` library respaces some comments and MISC items.
The library reads the typed values.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value, parse_int_value

from treecreeper.errors import UserError
from treecreeper.ud import conllu_plus
from treecreeper.ud.text import decode_lines
from treecreeper.ud.tree import BLANK, Multiword, Tree, Word, find_cycle

COLUMNS = conllu_plus.STANDARD
CELLS = tuple(name.lower() for name in COLUMNS)
_SPACELESS = ("UPOS", "FEATS", "DEPREL")
_SPACE = re.compile(r"\s")
_LONGEST_NUMBER = 20

type_id = lru_cache(maxsize=4096)(parse_id_value)
_type_head = lru_cache(maxsize=4096)(parse_int_value)


@dataclass(frozen=True, order=True)
class Problem:
    line: int
    cause: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}"


class MalformedError(UserError):
    """Every bad line of one input."""

    def __init__(self, source: str, problems: list[Problem], most: int | None = None) -> None:
        count = "1 bad line" if len(problems) == 1 else f"{len(problems)} bad lines"
        super().__init__("\n".join([f"{source} has {count}:", *map(str, problems[:most])]))
        self.problems = problems


@lru_cache(maxsize=8192)
def cell_problem(column: str, cell: str) -> str | None:
    """Why a cell cannot stand in this column, if it cannot."""
    if not cell.strip():
        return f"{column} is empty; write _ for no value"
    if column in _SPACELESS and _SPACE.search(cell):
        return f"{column} contains a space: {cell!r}"
    if column == "FEATS":
        # Items without "=" are CoNLL-X's opaque features.
        names = [item.partition("=")[0] for item in cell.split("|") if "=" in item]
        if len(set(names)) < len(names):
            return f"FEATS names a feature twice: {cell!r}"
    return None


def _read_cells(line: str) -> Word:
    cells = line.split("\t")
    if len(cells) != len(COLUMNS):
        raise ParseException(f"expected {len(COLUMNS)} columns separated by tabs, found {len(cells)}")
    _, form, lemma, upos, xpos, feats, head, deprel, deps, misc = cells
    if "" in cells or form.isspace():
        raise ParseException(cell_problem(COLUMNS[[cell.strip() for cell in cells].index("")], ""))
    if cause := cell_problem("UPOS", upos) or cell_problem("FEATS", feats) or cell_problem("DEPREL", deprel):
        raise ParseException(cause)
    try:
        return Word(form, lemma, upos, xpos, feats, _type_head(head[:_LONGEST_NUMBER]), deprel, deps, misc)
    except ParseException:
        raise ParseException(f"HEAD must be a word's number, 0 or _, not {head!r}") from None


class _Block:
    """Builds one tree, and goes on past a bad line so that all of them are reported."""

    def __init__(self, first_line: int) -> None:
        self.first_line = first_line
        self.tree = Tree([])
        self.problems: list[Problem] = []
        self.word_lines: list[int] = []
        self.range_line = 0
        self.in_comments = True

    def add(self, number: int, line: str) -> None:
        if line.startswith("#"):
            if not self.in_comments:
                self.problems.append(Problem(number, "a comment among the words; is an empty line missing?"))
            self.tree.comments.append(line)
            return
        self.in_comments = False
        causes = []
        try:
            word = _read_cells(line)
        except ParseException as error:
            causes.append(str(error))
            word = Word(BLANK)
        if cause := self._place(number, line.split(None, 1)[0] if causes else line[: line.index("\t")], word):
            causes.append(cause)
        if causes:
            self.problems.append(Problem(number, causes[0]))

    def _place(self, number: int, written_id: str, word: Word) -> str | None:
        tree, count = self.tree, len(self.tree.words)
        try:
            typed = type_id(written_id[:_LONGEST_NUMBER])
        except ParseException:
            typed = None
        open_until = tree.multiwords[-1].last if tree.multiwords else 0
        if not isinstance(typed, tuple):
            tree.words.append(word)
            self.word_lines.append(number)
            return None if typed == count + 1 else f"expected ID {count + 1}, found {written_id!r}"
        left, separator, right = typed
        if separator == "-":
            if left != count + 1 or right == left or left <= open_until:
                return f"the range {written_id} must stand before its first word, hold two or more, and overlap none"
            tree.multiwords.append(Multiword(left, right, word))
            self.range_line = number
        else:
            nodes = tree.empty_nodes.setdefault(count, [])
            nodes.append(word)
            if written_id != f"{count}.{len(nodes)}":
                return f"expected the empty node {count}.{len(nodes)}, found {written_id}"
            if tree.multiwords and tree.multiwords[-1].first == count + 1:
                return f"the empty node {written_id} must come before the range line"
        return None if word.head is None else f"HEAD must be _ on the line {written_id}"

    def finish(self) -> list[Problem]:
        words = self.tree.words
        if not words:
            self.problems.append(Problem(self.first_line, "a block without words"))
        if self.tree.multiwords and self.tree.multiwords[-1].last > len(words):
            self.problems.append(Problem(self.range_line, "the range runs past the last word"))
        heads = [word.head for word in words]
        for index, head in enumerate(heads):
            if head and not 0 < head <= len(words):
                self.problems.append(Problem(self.word_lines[index], f"HEAD {head} is not a word of this sentence"))
                heads[index] = None
        while cycle := find_cycle(heads):
            cause = f"the heads form a cycle: {' -> '.join(map(str, [*cycle, cycle[0]]))}"
            self.problems.append(Problem(self.word_lines[cycle[0] - 1], cause))
            heads[cycle[0] - 1] = None
        return sorted(self.problems)


def _blocks(lines: Iterable[str]) -> Iterator[_Block]:
    block = None
    for number, line in conllu_plus.numbered_lines(lines):
        if line and not line.isspace():
            block = block or _Block(number)
            block.add(number, line.removesuffix("\n"))
        elif block:
            yield block
            block = None
    if block:
        yield block


def scan(lines: Iterable[str], problems: list[Problem]) -> Iterator[tuple[int, Tree]]:
    """Stream each sound tree with its first line's number, and add what is wrong with the others to `problems`."""
    for block in _blocks(lines):
        if found := block.finish():
            problems.extend(found)
        else:
            yield block.first_line, block.tree


def read(lines: Iterable[str], source: str = "The CoNLL-U") -> Iterator[Tree]:
    """Stream the trees. After the last one, raise one report of all bad lines."""
    problems: list[Problem] = []
    yield from (tree for _, tree in scan(lines, problems))
    if problems:
        raise MalformedError(source, problems)


def stream_file(path: Path) -> Iterator[Tree]:
    with path.open("rb") as stream:
        yield from read(decode_lines(stream, path.name), path.name)


def read_file(path: Path) -> list[Tree]:
    return list(stream_file(path))


def read_tree(block: str) -> Tree:
    trees = list(read(block.split("\n")))
    if len(trees) != 1:
        raise UserError(f"Expected one tree, found {len(trees)}.")
    return trees[0]


def read_stored(block: str) -> Tree:
    """For a block that `write` made of a sound tree. It is not checked again, which takes two thirds of the time."""
    lines = block.rstrip("\n").split("\n")
    comments = [line for line in lines if line[0] == "#"]
    # With a range or an empty node, there are more lines than the last word's number.
    if not lines[-1].startswith(f"{len(lines) - len(comments)}\t"):
        return read_tree(block)
    rows = (line.split("\t") for line in lines[len(comments) :])
    words = [
        Word(form, lemma, upos, xpos, feats, _type_head(head), deprel, deps, misc)
        for _, form, lemma, upos, xpos, feats, head, deprel, deps, misc in rows
    ]
    return Tree(words, comments)


def _line(written_id: object, word: Word) -> str:
    return (
        f"{written_id}\t{word.form}\t{word.lemma}\t{word.upos}\t{word.xpos}\t{word.feats}\t"
        f"{BLANK if word.head is None else word.head}\t{word.deprel}\t{word.deps}\t{word.misc}"
    )


def write(tree: Tree) -> str:
    """The tree's block, with the empty line that ends it."""
    lines = [_line(number, word) for number, word in enumerate(tree.words, 1)]
    for token in tree.multiwords:
        lines[token.first - 1] = f"{_line(f'{token.first}-{token.last}', token.cells)}\n{lines[token.first - 1]}"
    for after, nodes in tree.empty_nodes.items():
        block = "\n".join(_line(f"{after}.{index}", node) for index, node in enumerate(nodes, 1))
        if after:
            lines[after - 1] += f"\n{block}"
        else:
            lines[0] = f"{block}\n{lines[0]}"
    return "\n".join([*tree.comments, *lines, "\n"])
