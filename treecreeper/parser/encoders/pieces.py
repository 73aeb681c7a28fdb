"""What encoders read, and the hashed features of it. No torch.

A piece is a word's form, or its standard spelling if it has one, with a space before it where the text has one.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from struct import Struct
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.lemmas import APOSTROPHES
from treecreeper.ud.text import as_address
from treecreeper.ud.tree import BLANK, Tree

_STAND_INS = {"handle": "@user", "url": "URL", "email": "user@mail.com"}
_INVISIBLE = "\u200b\u00ad\ufe0f\u200e\u200f\u2060\ufeff"
_PLAIN_QUOTES = str.maketrans(f"“”‘{APOSTROPHES}", '""\'' + "'" * len(APOSTROPHES), _INVISIBLE)


def pieces_of(tree: Tree) -> list[str]:
    pieces, space = [], " "
    for word in tree.words:
        # Most words have no MISC, which is quicker to see than what it says.
        if word.misc == BLANK:
            pieces.append(space + word.form)
            space = " "
        else:
            pieces.append(space + word.reading)
            space = " " if word.space_after else ""
    for token in tree.multiwords:
        for index, word in enumerate(tree.words[token.first : token.last + 1], token.first):
            pieces[index] = " " + word.reading if index == token.last and token.cells.space_after else word.reading
    return pieces


def normalise(form: str) -> str:
    """One stand-in for all handles and one for all URLs, real or pseudonymised."""
    if form.removeprefix("#").isalpha() and form.isascii():
        return form
    if address := as_address(form):
        return _STAND_INS[address.kind]
    return unicodedata.normalize("NFKC", form.translate(_PLAIN_QUOTES)).strip() or form


def number_types(sentences: Sequence[Sequence[str]]) -> tuple[list[str], list[int], list[tuple[int, int]]]:
    """The distinct pieces, each word's place among them, and each sentence's range of words."""
    types: dict[str, int] = {}
    places = [types.setdefault(piece, len(types)) for sentence in sentences for piece in sentence]
    return list(types), places, list(pairwise(accumulate(map(len, sentences), initial=0)))


_SHAPES = bytes.maketrans(bytes([*range(48, 58), *range(65, 91), *range(97, 123)]), b"0" * 10 + b"A" * 26 + b"a" * 26)
_HASHES = Struct("=8I")
_STRETCHED = re.compile(r"(.)\1\1+")


def unstretched(word: str) -> str:
    """`sooooo` is `soo`."""
    return _STRETCHED.sub(r"\1\1", word) if _STRETCHED.search(word) else word


def shape_of(form: str) -> bytes:
    shape = form[:3] + form[3:][-1:] if form.isascii() else re.sub(r"[^\W\d]", _case_of, form[:3])
    return shape.encode().translate(_SHAPES)


@lru_cache(maxsize=2**16)
def _hash_piece(piece: str) -> bytes:
    """The word twice, so that no two words collide in both, then its shape, prefixes and suffixes."""
    form = normalise(piece.lstrip(" "))
    word = unstretched(form.lower())
    whole = crc32(word.encode())
    return _HASHES.pack(
        whole,
        whole * 2654435761 >> 20 & 0xFFFFFFFF,
        crc32(shape_of(form), 2 if piece[0] == " " else 1),
        crc32(word[:2].encode(), 3),
        crc32(word[:4].encode(), 4),
        crc32(word[-2:].encode(), 5),
        crc32(word[-3:].encode(), 6),
        crc32(word[-4:].encode(), 7),
    )


def _case_of(letter: re.Match[str]) -> str:
    return "A" if letter[0].isupper() else "a"


def hashed_rows(pieces: Sequence[str], rows: int) -> NDArray[np.int32]:
    """[pieces, features]: the rows of an embedding table whose sum stands for each piece."""
    hashes = np.frombuffer(b"".join(map(_hash_piece, pieces)), np.uint32).reshape(len(pieces), -1)
    return (hashes % rows).astype(np.int32)
