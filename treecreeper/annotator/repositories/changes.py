"""What is to change in a repository's files, and the writing of it. Every other byte stays."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import Literal

Kind = Literal["changed", "added", "removed"]
_BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class Change:
    kind: Kind
    file: str
    # Where the tree begins that is changed or removed, or that the new one follows. None is the file's end.
    line: int | None
    # Tells this change from any other, also after the file has moved on.
    key: str
    # None for a tree that was taken down.
    tweet_id: int | None = None
    sent_id: str | None = None
    authors: Sequence[str] = ()
    block: str = ""
    # The ids of the revision that is written, and of the last one that came from a file or was pushed.
    revision_id: int | None = None
    base_id: int | None = None


@dataclass(frozen=True)
class Held:
    """A tree that is new or has changed here, and that is not written."""

    file: str
    tweet_id: int
    sent_id: str | None
    reason: str


def summary(changes: Iterable[Change]) -> str:
    """Such as "2 trees changed, 1 added"."""
    counts = Counter(change.kind for change in changes)
    kinds: tuple[Kind, ...] = ("changed", "added", "removed")
    parts = [(counts[kind], kind) for kind in kinds if counts[kind]] or [(0, "changed")]
    (count, kind), *others = parts
    first = f"{count:,} {'tree' if count == 1 else 'trees'} {kind}"
    return ", ".join([first, *(f"{count:,} {kind}" for count, kind in others)])


def listing(changes: Iterable[Change]) -> Iterator[str]:
    """By file, each tree with its authors."""
    for file, group in groupby(sorted(changes, key=lambda change: change.file), lambda change: change.file):
        yield f"{file}:"
        for change in group:
            name = change.sent_id or f"the tree at line {change.line}"
            yield f"  {change.kind} {name}" + (f" ({', '.join(change.authors)})" if change.authors else "")


def _paragraphs(lines: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    """Each block's first line number, its text, and the empty lines after it."""
    start, block = 0, ""
    for is_blank, group in groupby(enumerate(lines, 1), lambda item: item[1].isspace()):
        numbers, texts = zip(*group, strict=True)
        if is_blank:
            yield start, block, "".join(texts)
            block = ""
        else:
            start, block = numbers[0], "".join(texts)
    if block:
        yield start, block, ""


def _patched(lines: Iterator[str], changes: Sequence[Change]) -> Iterator[str]:
    first = next(lines, "")
    if first.startswith(_BYTE_ORDER_MARK):
        yield _BYTE_ORDER_MARK
        first = first.removeprefix(_BYTE_ORDER_MARK)
    ending = first[len(first.rstrip("\r\n")) :] or "\n"
    replaced = {change.line: change.block for change in changes if change.kind != "added"}
    added = defaultdict[int | None, list[str]](list)
    for change in changes:
        if change.kind == "added":
            added[change.line].append(change.block.replace("\n", ending))
    # What the file's last block lacks of its line end and its empty line.
    unclosed = ""
    for line, block, gap in _paragraphs(chain([first] if first else [], lines)):
        if line in replaced:
            block = replaced[line].removesuffix("\n").replace("\n", ending)
        unclosed = ""
        if block or line not in replaced:
            yield block + gap
            unclosed = "" if (block + gap).endswith(("\r", "\n")) else ending
            unclosed += "" if gap else ending
        if line in added:
            yield from (unclosed, *added[line])
            unclosed = ""
    if None in added:
        yield from (unclosed, *added[None])


def write(changes: Sequence[Change], folder: Path, names: Sequence[str], out: Path) -> list[str]:
    """Reads the files `names` in `folder`, and writes to `out` those that change or are new. Gives their names."""
    written = sorted({change.file for change in changes})
    for name in written:
        own = [change for change in changes if change.file == name]
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        with (out / name).open("w", encoding="utf-8", newline="") as target:
            if name in names:
                with (folder / name).open(encoding="utf-8", newline="") as source:
                    target.writelines(_patched(source, own))
            else:
                target.writelines(change.block for change in own)
    return written
