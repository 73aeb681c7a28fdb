"""A CoNLL-U file as word tables, without building a tree for each block."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from treecreeper.ud import conllu
from treecreeper.ud.patterns.table import WordTable

_CHARACTERS = 4_000_000


def _is_sound(table: WordTable) -> bool:
    """Words numbered in order, and heads that lead to the anchor of the same tree, or to none."""
    number, tree, head = table.place[: table.words], table.tree, table.head
    in_order = ((number[1:] == 1) | (np.diff(number) == 1)).all() and np.count_nonzero(number == 1) == len(table.blocks)
    if not in_order or head.max() >= table.size or ((tree[head] != tree) & (head >= 0)).any():
        return False
    above = np.append(head, -1)
    for _ in range(int(number.max()).bit_length() + 1):
        above = above[above]
    return bool((above < 0).all())


def _plain_tables(path: Path, wanted: Sequence[str]) -> Iterator[WordTable]:
    with path.open(encoding="utf-8-sig") as file:
        rest = ""
        while text := file.read(_CHARACTERS):
            *blocks, rest = (rest + text).split("\n\n")
            if blocks:
                yield WordTable([f"{block}\n\n" for block in blocks], wanted)
        if rest.strip():
            yield WordTable([rest.rstrip("\n") + "\n\n"], wanted)


def file_tables(path: Path, wanted: Sequence[str]) -> Iterator[tuple[range, WordTable]]:
    """With each tree's place in the file, from 1. Anything odd is left to the CoNLL-U reader, which explains it."""
    done = 0
    try:
        for table in _plain_tables(path, wanted):
            if not _is_sound(table):
                break
            yield range(done + 1, done + len(table.blocks) + 1), table
            done += len(table.blocks)
        else:
            return
    except (ValueError, IndexError):
        pass
    if trees := conllu.read_file(path)[done:]:
        yield range(done + 1, done + len(trees) + 1), WordTable.of(trees)
