"""Reads word pairs, word counts, and sentences whose words are tagged with their language."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from treecreeper.errors import UserError
from treecreeper.parser.aids.texts import is_conllu, read_lines, read_sentences
from treecreeper.ud.tree import LANGUAGE, Tree, Word

Pairs = Counter[tuple[str, str]]
_JOINERS = dict.fromkeys(map(ord, "\u200c\u200d"))


def standard(word: str) -> str:
    """In lower case and NFC, without joiners, so that words which look the same are equal."""
    return unicodedata.normalize("NFC", word.translate(_JOINERS)).lower() or word


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(read_lines(path), 1):
        cells = line.rstrip().split("\t") if line.strip() else []
        # A lone quotation mark is a word, so quotes count as such only where every cell has them.
        if all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells):
            cells = [cell[1:-1].replace('""', '"') for cell in cells]
        yield number, [cell.strip() for cell in cells]


def _bad_line(path: Path, number: int, cells: list[str], wanted: str) -> UserError:
    return UserError(f"{path.name}, line {number}: expected {wanted}, with tabs between, and found {cells!r:.100}.")


def _roman_share(words: list[str]) -> float:
    return sum(map(str.isascii, words)) / len(words)


def read_pairs(path: Path) -> Pairs:
    pairs = Pairs()
    for number, cells in _rows(path):
        if not cells:
            continue
        typed, meant, count, *rest = [*cells, "1"] if len(cells) == 2 else [*cells, "", ""][: max(3, len(cells))]
        if rest or not (typed and meant and count.isdecimal()) or "|" in meant:
            raise _bad_line(path, number, cells, "a word as typed, its standard spelling and perhaps a count")
        pairs[standard(typed), standard(meant)] += int(count)
    if not (pairs := +pairs):
        raise UserError(f"Every count in {path.name} is 0.")
    if _roman_share([typed for typed, _ in pairs]) < _roman_share([meant for _, meant in pairs]):
        raise UserError(f"{path.name} has the Roman words in its second column. Swap the first two columns.")
    return pairs


def read_counts(path: Path) -> Counter[str]:
    counts = Counter[str]()
    for number, cells in _rows(path):
        if cells and not (len(cells) == 2 and cells[0] and cells[1].isdecimal()):
            raise _bad_line(path, number, cells, "a word and its count in plain digits")
        if cells:
            counts[standard(cells[0])] += int(cells[1])
    return +counts


def read_tagged(path: Path) -> list[Tree]:
    """CoNLL-U with the languages in MISC, or a word and its language on each line and a blank line after a sentence."""
    if is_conllu(path):
        trees = read_sentences(path)
        if not any(word.misc_value(LANGUAGE) for tree in trees for word in tree.words):
            raise UserError(f"No word of {path.name} has {LANGUAGE}= in MISC.")
        return trees

    def word(number: int, cells: list[str]) -> Word:
        if len(cells) != 2 or not cells[0] or not cells[1].replace("-", "").isalnum():
            raise _bad_line(path, number, cells, "a word and its language")
        return Word(cells[0], misc=f"{LANGUAGE}={cells[1].lower()}")

    sentences = groupby(_rows(path), lambda row: bool(row[1]))
    return [Tree([word(*row) for row in rows]) for has_words, rows in sentences if has_words]
