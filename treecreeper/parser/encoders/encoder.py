"""Encoders give each word of a sentence a vector in context.

They read pieces: a word's form, or its standard spelling if it has one, with a space before it where the text has one.
"""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from zlib import crc32

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from treecreeper.parser.batching import batches
from treecreeper.parser.lemmas import APOSTROPHES
from treecreeper.parser.recipe import CharacterSettings, HashedSettings
from treecreeper.ud.text import addresses
from treecreeper.ud.tree import Tree

Features = NDArray[np.int32]
_STAND_INS = {"handle": "@user", "url": "URL", "email": "user@mail.com"}
_PLAIN_QUOTES = str.maketrans(f"“”‘{APOSTROPHES}", '""\'' + "'" * len(APOSTROPHES), "\u200b\u00ad\ufe0f\u200e\u200f")


def pieces_of(tree: Tree) -> list[str]:
    spaced = [True, *(word.space_after for word in tree.words)]
    for token in tree.multiwords:
        spaced[token.first : token.last + 1] = [*[False] * (token.last - token.first), token.cells.space_after]
    return [" " + word.reading if space else word.reading for word, space in zip(tree.words, spaced, strict=False)]


def normalise(form: str) -> str:
    """One stand-in for all handles and one for all URLs, real or pseudonymised."""
    if form.isalpha() and form.isascii():
        return form
    address = next(addresses(form), None)
    if address and address.text == form:
        return _STAND_INS[address.kind]
    return unicodedata.normalize("NFKC", form.translate(_PLAIN_QUOTES)).strip() or form


class Encoder(nn.Module, ABC):
    width: int
    # How many units of `size` a batch holds when parsing.
    batch_budget: int
    # How many threads it gains from. None is all.
    threads: int | None = None

    def __init__(self, input_width: int) -> None:
        super().__init__()
        # Marks sentences of other treebanks, so that their conventions are not taken for the main one's.
        self.auxiliary = nn.Parameter(torch.zeros(input_width))

    def mark(self, inputs: Tensor, auxiliary: Sequence[bool]) -> Tensor:
        return inputs + torch.tensor(auxiliary).to(inputs)[:, None, None] * self.auxiliary if auxiliary else inputs

    @abstractmethod
    def prepare(self, sentences: Sequence[Sequence[str]]) -> list[Features]:
        """For each sentence, a row of numbers for each word."""

    @abstractmethod
    def size(self, features: Features) -> int:
        """Sentences of the same size can share a batch."""

    @abstractmethod
    def forward(self, batch: Sequence[Features], auxiliary: Sequence[bool] = ()) -> Tensor:
        """[sentences, words, width]"""

    def in_batches(self, sentences: Sequence[Sequence[str]], read: Callable[[list[Features]], Tensor]) -> list[Tensor]:
        """Each sentence's row of what `read` gives for its batch, with any padding."""
        features = self.prepare(sentences) if sentences else []
        found = dict[int, Tensor]()
        for batch in batches([*map(self.size, features)], self.batch_budget):
            found.update(zip(batch, read([features[i] for i in batch]), strict=True))
        return [found[index] for index in range(len(features))]


def number_types(sentences: Sequence[Sequence[str]]) -> tuple[list[str], list[int], list[tuple[int, int]]]:
    """The distinct pieces, each word's place among them, and each sentence's range of words."""
    types: dict[str, int] = {}
    places = [types.setdefault(piece, len(types)) for sentence in sentences for piece in sentence]
    return list(types), places, list(pairwise(accumulate(map(len, sentences), initial=0)))


_SHAPES = bytes.maketrans(bytes([*range(48, 58), *range(65, 91), *range(97, 123)]), b"0" * 10 + b"A" * 26 + b"a" * 26)
_STRETCHED = re.compile(r"(.)\1\1+")
_WORD_FEATURES = 2


def unstretched(word: str) -> str:
    """`sooooo` is `soo`."""
    return _STRETCHED.sub(r"\1\1", word) if _STRETCHED.search(word) else word


def shape_of(form: str) -> bytes:
    shape = form[:3] + form[3:][-1:] if form.isascii() else re.sub(r"[^\W\d]", _case_of, form[:3])
    return shape.encode().translate(_SHAPES)


def _hash_piece(piece: str) -> tuple[int, ...]:
    """The word twice, so that no two words collide in both, then its shape, prefixes and suffixes."""
    form = normalise(piece.lstrip(" "))
    word = unstretched(form.lower())
    whole = crc32(word.encode())
    return (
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


class RecurrentEncoder(Encoder, ABC):
    """A vector for each word by itself, under residual BiLSTM layers."""

    batch_budget, threads = 2048, 1

    def __init__(self, settings: HashedSettings | CharacterSettings) -> None:
        super().__init__(settings.embedding)
        widths = [settings.embedding, *[2 * settings.hidden] * settings.layers]
        self.width = widths[-1]
        self.norms = nn.ModuleList(nn.LayerNorm(width) for width in widths)
        self.layers = nn.ModuleList(
            nn.LSTM(width, settings.hidden, batch_first=True, bidirectional=True) for width in widths[:-1]
        )
        self.dropout = nn.Dropout1d(settings.dropout)

    def size(self, features: Features) -> int:
        return len(features)

    def in_context(self, words: Tensor, auxiliary: Sequence[bool]) -> Tensor:
        states = self.mark(words, auxiliary)
        for depth, (norm, layer) in enumerate(zip(self.norms, self.layers, strict=False)):
            inputs = norm(states)
            output = layer(self.dropout(inputs.mT).mT if self.training else inputs)[0]
            states = states + output if depth else output
        encoded: Tensor = self.norms[-1](states)
        return encoded


class HashedEncoder(RecurrentEncoder):
    """Reads each word as a sum of hashed embeddings."""

    def __init__(self, settings: HashedSettings) -> None:
        super().__init__(settings)
        self.settings = settings
        self.embedding = nn.EmbeddingBag(settings.rows, settings.embedding, mode="sum")
        nn.init.normal_(self.embedding.weight, std=0.02)

    def prepare(self, sentences: Sequence[Sequence[str]]) -> list[Features]:
        types, places, ranges = number_types(sentences)
        rows = (np.array([_hash_piece(piece) for piece in types]) % self.settings.rows).astype(np.int32)[places]
        return [rows[start:end] for start, end in ranges]

    def forward(self, batch: Sequence[Features], auxiliary: Sequence[bool] = ()) -> Tensor:
        ids = torch.from_numpy(np.concatenate(batch)).to(self.auxiliary.device)
        weights = None
        if self.training:
            # Hiding the word itself teaches the network to read unknown words by their parts.
            weights = (torch.rand(ids.shape) > self.settings.word_dropout / 2).to(self.auxiliary)
            weights[:, :_WORD_FEATURES] = (torch.rand(len(ids), 1) > self.settings.word_dropout).to(weights)
        words = self.embedding(ids, per_sample_weights=weights)
        return self.in_context(words.view(len(batch), len(batch[0]), -1), auxiliary)
