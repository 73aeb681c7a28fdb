"""CoNLL-U Plus, whose first line names its columns: https://universaldependencies.org/ext-format.html

Inside the product every tree has the usual ten. A further column is an item of MISC, so it follows its word through
any edit, and a comment remembers the file's columns.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from urllib.parse import unquote

from treecreeper.errors import UserError
from treecreeper.ud.tree import BLANK

STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_DECLARED, _REMEMBERED = "global.columns", "source_columns"
DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")
_MEMORY = re.compile(rf"^#\s*{_REMEMBERED}\s*=(.*)\n", re.MULTILINE)
_ESCAPES = str.maketrans({"%": "%25", "|": "%7C", " ": "%20"})


def _key(column: str) -> str:
    return f"Column:{column}="


def _folded(number: int, line: str, columns: list[str]) -> str:
    """A word line with the usual columns."""
    written = line.removesuffix("\n").split("\t")
    if len(written) != len(columns):
        raise UserError(f"Line {number} has {len(written)} columns, but {_DECLARED} names {len(columns)}.")
    cells = dict(zip(columns, written, strict=True))
    items = [] if cells.get("MISC", BLANK) == BLANK else [cells["MISC"]]
    for column, cell in cells.items():
        if column not in STANDARD and cell != BLANK:
            items.append(_key(column) + cell.translate(_ESCAPES))
    cells["MISC"] = "|".join(items) or BLANK
    return "\t".join(cells.get(column, BLANK) for column in STANDARD) + "\n"


def _folded_lines(lines: Iterator[str], declaration: str, columns: list[str]) -> Iterator[tuple[int, str]]:
    memory, starts_block = declaration.replace(_DECLARED, _REMEMBERED, 1), True
    for number, line in enumerate(lines, 2):
        if not line.strip():
            starts_block = True
            yield number, line
        elif line != declaration:
            if starts_block and not _MEMORY.match(line):
                yield number, memory
            starts_block = False
            yield number, line if line.startswith("#") else _folded(number, line, columns)


def _own_columns(first_line: str) -> list[str]:
    """Empty, if the file declares none or the usual ten."""
    columns = declared[1].split() if (declared := DECLARATION.match(first_line)) else []
    return [] if tuple(columns) == STANDARD else columns


def is_plus_file(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return bool(_own_columns(file.readline()))


def numbered_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The lines of CoNLL-U or CoNLL-U Plus as CoNLL-U, each with its number in the file."""
    rest = iter(lines)
    if (first := next(rest, None)) is None:
        return iter(())
    columns = _own_columns(first)
    return _folded_lines(rest, first, columns) if columns else enumerate(chain([first], rest), 1)


def _unfolded(line: str, columns: list[str]) -> str:
    if not line or line.startswith("#"):
        return line
    cells = dict(zip(STANDARD, line.split("\t"), strict=True))
    items = cells["MISC"].split("|")
    for column in columns:
        if column not in STANDARD:
            own = [item for item in items if item.startswith(_key(column))]
            cells[column] = unquote(own[0].removeprefix(_key(column))) if own else BLANK
            items = [item for item in items if item not in own]
    cells["MISC"] = "|".join(items) or BLANK
    return "\t".join(cells[column] for column in columns)


def as_imported(parts: Iterable[str]) -> Iterator[str]:
    """One file, in parts of whole blocks. It is CoNLL-U Plus again if its first tree came from such a file."""
    rest = filter(None, parts)
    if (first := next(rest, None)) is None:
        return
    if not (memory := _MEMORY.search(first.partition("\n\n")[0])):
        yield from chain([first], rest)
        return
    # Annotators may have filled a usual column that the file lacked.
    lacking = [column for column in STANDARD if column not in memory[1].split()]
    columns = [*memory[1].split(), *lacking]
    declaration = " ".join([memory[0].replace(_REMEMBERED, _DECLARED, 1).removesuffix("\n"), *lacking]) + "\n"
    for part in chain([first], rest):
        lines = part.replace(memory[0], "").split("\n")
        yield declaration + "\n".join(_unfolded(line, columns) for line in lines)
        declaration = ""
