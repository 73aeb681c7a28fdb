"""The model's probabilities for one tree. They are stored with it, so that suggestions need no torch."""

import json
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

RELATION_CHOICES = 3
_FORMAT = 1
_STORED_AS = {"arcs": "<f2", "tags": "<f2", "relation_ids": "<u2", "relations": "u1", "tag_given_relation": "u1"}
_BYTE = 255


@dataclass
class Probabilities:
    tag_names: list[str]
    relation_names: list[str]
    # [words, words + 1]: the probability of each head; column 0 is the root.
    arcs: NDArray[np.float32]
    # [words, tags]
    tags: NDArray[np.float32]
    # [words, words + 1, RELATION_CHOICES]: the likeliest relations of every possible arc, and their probabilities.
    relation_ids: NDArray[np.int64]
    relations: NDArray[np.float32]
    # [relations, tags]: how the two went together in training.
    tag_given_relation: NDArray[np.float32]

    def relation_choices(self, word: int, head: int) -> list[tuple[str, float]]:
        ids, shares = self.relation_ids[word - 1, head].tolist(), self.relations[word - 1, head].tolist()
        return [(self.relation_names[i], share) for i, share in zip(ids, shares, strict=True) if share > 0]

    def attachment(self, word: int, head: int, deprel: str) -> float:
        """The probability that this word has this head and relation."""
        return float(self.arcs[word - 1, head]) * dict(self.relation_choices(word, head)).get(deprel, 0)

    def tag(self, word: int, upos: str) -> float:
        return float(self.tags[word - 1, self.tag_names.index(upos)]) if upos in self.tag_names else 0

    def to_bytes(self) -> bytes:
        arrays = [
            (np.round(getattr(self, name) * _BYTE) if kind == "u1" else getattr(self, name)).astype(kind)
            for name, kind in _STORED_AS.items()
        ]
        header = json.dumps([_FORMAT, self.tag_names, self.relation_names, [array.shape for array in arrays]])
        return zlib.compress(b"".join([header.encode(), b"\n", *(array.tobytes() for array in arrays)]), 1)

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Probabilities":
        header, _, body = zlib.decompress(stored).partition(b"\n")
        _, tag_names, relation_names, shapes = json.loads(header)
        arrays, offset = dict[str, Any](), 0
        for (name, kind), shape in zip(_STORED_AS.items(), shapes, strict=True):
            array = np.frombuffer(body, kind, int(np.prod(shape)), offset).reshape(shape)
            offset += array.nbytes
            arrays[name] = array.astype(np.int64 if kind == "<u2" else np.float32)
            if kind == "u1":
                arrays[name] /= _BYTE
        return cls(tag_names, relation_names, **arrays)
