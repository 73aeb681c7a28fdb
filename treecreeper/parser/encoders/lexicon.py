"""What a model knows of words from unlabelled text: their Brown clusters and their vectors. Both are optional."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors.numpy import load_file, save

from treecreeper.parser.card import LEXICON, VECTORS
from treecreeper.parser.encoders.lexicon_files import read_clusters, read_vectors
from treecreeper.parser.encoders.pieces import normalise, unstretched
from treecreeper.parser.optimization.checkpoints import cache_key

# How the Twitter clusters and Twitter GloVe write our stand-ins.
_ALIASES = {"@user": ("<@MENTION>", "<user>"), "URL": ("<URL-t.co>", "<url>")}


class _Words(BaseModel):
    clusters: dict[str, str]
    vectors: list[str]


def _spellings(form: str) -> Iterator[str]:
    """What to look a word up as, from the most exact."""
    form = normalise(form)
    yield from _ALIASES.get(form, ())
    yield form
    yield (lower := form.lower())
    yield unstretched(lower)
    yield lower.strip("#'-.*")


@dataclass(frozen=True, eq=False)
class Lexicon:
    clusters: dict[str, str] = field(default_factory=dict)
    words: list[str] = field(default_factory=list)
    # [1 + words, width]: row 0 is for unknown words.
    vectors: NDArray[np.float16] = field(default_factory=lambda: np.zeros((1, 0), np.float16))

    def with_files(self, clusters: Path | None, vectors: Path | None) -> "Lexicon":
        """This lexicon, with the part replaced for which a file is named."""
        words, table = self.words, self.vectors
        if vectors:
            words, read = read_vectors(vectors)
            # Tools differ in the scale of their vectors, and one learning rate must suit them all.
            table = np.pad(read / (read.std() or 1), ((1, 0), (0, 0))).astype(np.float16)
        return Lexicon(read_clusters(clusters) if clusters else self.clusters, words, table)

    @classmethod
    def load(cls, folder: Path) -> "Lexicon":
        stored = _Words.model_validate_json((folder / LEXICON).read_bytes())
        table = load_file(folder / VECTORS).get("vectors")
        if table is None or table.shape[:-1] != (len(stored.vectors) + 1,):
            raise ValueError(f"{VECTORS} does not match {LEXICON}")
        return cls(stored.clusters, stored.vectors, table)

    def save(self, folder: Path) -> None:
        stored = _Words(clusters=self.clusters, vectors=self.words)
        (folder / LEXICON).write_text(stored.model_dump_json(), encoding="utf-8")
        (folder / VECTORS).write_bytes(save({"vectors": self.vectors}))

    @cached_property
    def fingerprint(self) -> str:
        return cache_key(self.clusters, self.words, self.vectors.tobytes())

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words, 1)}

    def cluster(self, form: str) -> str:
        """The word's bit path, or an empty string."""
        return next(filter(None, map(self.clusters.get, _spellings(form))), "")

    def vector_row(self, form: str) -> int:
        return next(filter(None, map(self._rows.get, _spellings(form))), 0)
