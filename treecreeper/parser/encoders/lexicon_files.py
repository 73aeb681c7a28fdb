"""Reads Brown clusters and word vectors from the text files that their tools write, plain or gzipped."""

import gzip
import re
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, cast

import numpy as np
from numpy.typing import NDArray

from treecreeper.errors import UserError
from treecreeper.ud.text import decode_lines

# Vector files list frequent words first, and their tail would make a model of gigabytes.
MOST_VECTORS = 250_000
_CLUSTER = re.compile(r"([01]+)[ \t]+([^\t]+?)(?:[ \t]+\d+)?")
_WORD2VEC_HEADER = re.compile(r"(\d+)[ \t]+(\d+)")
_GAP = re.compile(r"[ \t]+")


def _lines(path: Path, name: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            for number, line in enumerate(decode_lines(cast(IO[bytes], file), name), 1):
                if not line.isspace():
                    yield number, line.strip(" \t\n")
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"{name} could not be read: {getattr(error, 'strerror', None) or error}.") from None


def read_clusters(path: Path, name: str | None = None) -> dict[str, str]:
    """Each word's bit path, from lines of path, word and count."""
    name, clusters = name or path.name, dict[str, str]()
    for number, line in _lines(path, name):
        if not (found := _CLUSTER.fullmatch(line)):
            raise UserError(
                f"{name}, line {number}: a cluster file has a path of 0s and 1s, a word and a count on each line, "
                f"with tabs between them. This line reads {line[:60]!r}."
            )
        clusters.setdefault(found[2], found[1])
    if not clusters:
        raise UserError(f"{name} holds no clusters.")
    return clusters


def read_vectors(path: Path, name: str | None = None) -> tuple[list[str], NDArray[np.float32]]:
    """The words and their vectors, from a GloVe file or a word2vec text file with its header."""
    name = name or path.name
    lines = _lines(path, name)
    start = list(islice(lines, 1))
    header = _WORD2VEC_HEADER.fullmatch(start[0][1]) if start else None
    width, vectors, count = int(header[2]) if header else 0, dict[str, NDArray[np.float32]](), 0
    for number, line in islice(lines if header else chain(start, lines), MOST_VECTORS):
        word, *cells = _GAP.split(line)
        width, count = width or len(cells), count + 1
        # GloVe's files have a few words with spaces in them, such as ". . .". No token is one of these.
        if len(cells) > width and _numbers(cells[-width - 1 :]) is None and _numbers(cells[-width:]) is not None:
            continue
        if not cells or len(cells) != width or (vector := _numbers(cells)) is None:
            raise UserError(
                f"{name}, line {number}: expected a word and {width or 'its'} finite numbers, with spaces between "
                f"them and a point for decimals. This line reads {line[:60]!r}."
            )
        vectors.setdefault(word, vector)
    if not vectors:
        raise UserError(f"{name} holds no vectors.")
    if header and count < min(int(header[1]), MOST_VECTORS):
        raise UserError(f"{name} is cut short: its first line promises {header[1]} vectors, and it has {count}.")
    return list(vectors), np.stack(list(vectors.values()))


def _numbers(cells: list[str]) -> NDArray[np.float32] | None:
    try:
        numbers = np.array(cells, np.float32)
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None
