"""The model's probabilities for one tree. They are stored with it, so that suggestions need no torch."""

import json
import sys
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treecreeper.ud.tree import Word

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

RELATION_CHOICES = 3
# Only a word's likeliest heads are stored, so that storage grows with the words and not with their square.
KEPT_HEADS = 6
# Of a word's lemma rules and bundles of features.
KEPT_LABELS = {"lemma": 3, "feats": 6}
# Less likely tags and labels are all stored alike, which packs well.
_LEAST_KEPT = 3e-4
_BYTE = 255
# A byte holds the root of a probability's negative logarithm: fine steps near 1, and a reach down to 1e-7.
_LOG_SCALE = 64
_FORMAT = 4
# The first format held every arc, and did not name its arrays.
_FIRST_FORMAT = {"arcs": "<f2", "tags": "<f2", "relation_ids": "<u2", "relations": "u1", "tag_given_relation": "u1"}

# What most headers say, given to zlib beforehand. Stored probabilities need it byte for byte, so it never changes.
_USUAL_LABELS = """
    NOUN PUNCT VERB PRON ADP DET PROPN ADJ AUX ADV CCONJ PART NUM SCONJ X INTJ SYM root punct case nsubj det advmod
    obj obl amod compound mark nmod conj cc aux cop nmod:poss advcl xcomp nummod ccomp acl:relcl flat parataxis acl
    appos aux:pass nsubj:pass discourse compound:prt obl:unmarked nmod:unmarked fixed expl iobj list vocative csubj
    obl:tmod obl:npmod nmod:tmod nmod:npmod obl:agent det:predet goeswith cc:preconj reparandum orphan dep dislocated
    flat:foreign csubj:pass nsubj:outer csubj:outer advcl:relcl nmod:desc
"""
_USUAL_HEADER = (
    '","'.join(_USUAL_LABELS.split()) + '{"heads":"u1","arcs":"u1","tags":"u1","relation_ids":"u1","relations":"u1",'
    '"tag_given_relation":"u1","lemma_ids":"u1","lemma":"u1","feats_ids":"<u2","feats":"u1"},'
).encode()


class Shortlist(NamedTuple):
    """[..., a few]: the places of the likeliest labels in the model's vocabulary, and their probabilities."""

    ids: NDArray[np.int64]
    shares: NDArray[np.float32]


def likeliest(shares: NDArray[np.float32], count: int) -> Shortlist:
    """Along the last axis. Several times as quick as sorting, for so few. It overwrites `shares`."""
    rows = np.ascontiguousarray(shares).reshape(-1, shares.shape[-1])
    flat, firsts = rows.reshape(-1), np.arange(0, rows.size, rows.shape[1])
    ids, kept = np.empty((len(rows), count), np.int64), np.empty((len(rows), count), np.float32)
    for rank in range(count):
        ids[:, rank] = best = rows.argmax(-1)
        kept[:, rank] = flat[places := firsts + best]
        flat[places] = 0
    return Shortlist(ids.reshape(*shares.shape[:-1], count), kept.reshape(*shares.shape[:-1], count))


def likeliest_heads(arcs: NDArray[np.float32]) -> NDArray[np.int64]:
    """[..., words, words + 1] to [..., words, KEPT_HEADS or fewer], likeliest first."""
    return np.argsort(-arcs)[..., :KEPT_HEADS]


def _label_sources(heads: NDArray[np.int64]) -> NDArray[np.int64]:
    """For every arc, the place among the word's kept heads whose relations stand for its own.

    An arc that was not kept takes those of the likeliest head on the same side of the word.
    """
    numbers = np.arange(1, heads.shape[-2] + 1)[:, None]
    is_word = (heads > 0) & (heads != numbers)
    left = np.where(heads < numbers, 2 * is_word, is_word).argmax(-1, keepdims=True)
    right = np.where(heads > numbers, 2 * is_word, is_word).argmax(-1, keepdims=True)
    sources: NDArray[np.int64] = np.where(np.arange(len(numbers) + 1) < numbers, left, right)
    np.put_along_axis(sources, heads, np.arange(heads.shape[-1]), -1)
    return sources


def for_every_arc(
    heads: NDArray[np.int64], ids: NDArray[np.int64], shares: NDArray[np.float32]
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Relations and their probabilities, from [..., words, kept heads, choices] to [..., words, words + 1, choices]."""
    firsts = np.arange(0, heads.size, heads.shape[-1]).reshape(*heads.shape[:-1], 1)
    rows = firsts + _label_sources(heads)
    ids = ids.reshape(-1, RELATION_CHOICES).take(rows, axis=0)
    shares = shares.reshape(-1, RELATION_CHOICES).take(rows, axis=0)
    # Relation 0 is the roots'.
    ids[..., 0, :], shares[..., 0, :] = 0, np.eye(RELATION_CHOICES)[0]
    return ids, shares


def _to_log_bytes(shares: NDArray[np.float32]) -> NDArray[np.float32]:
    with np.errstate(divide="ignore"):
        return np.asarray((np.sqrt(np.abs(np.log(shares))) * _LOG_SCALE).round().clip(max=_BYTE))


def _from_log_bytes(codes: NDArray[np.uint8]) -> NDArray[np.float32]:
    return np.asarray(np.exp(-np.square(codes / _LOG_SCALE)), np.float32)


@dataclass(eq=False)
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
    # For `lemma` and `feats`, where the model learned them, and the `labels_key` of its vocabulary.
    shortlists: dict[str, Shortlist] = field(default_factory=dict)
    labels_key: int | None = None

    def relation_choices(self, word: int, head: int) -> list[tuple[str, float]]:
        ids, shares = self.relation_ids[word - 1, head].tolist(), self.relations[word - 1, head].tolist()
        return [(self.relation_names[i], share) for i, share in zip(ids, shares, strict=True) if share > 0]

    def attachment(self, word: int, head: int, deprel: str) -> float:
        """The probability that this word has this head and relation."""
        return float(self.arcs[word - 1, head]) * dict(self.relation_choices(word, head)).get(deprel, 0)

    def expected_right(self, words: Sequence[Word]) -> float:
        """The sum of `attachment` over a tree's words."""
        total = 0.0
        for row, word in enumerate(words):
            head = word.head or 0
            for rank in range(RELATION_CHOICES):
                if self.relation_names[self.relation_ids.item(row, head, rank)] == word.deprel:
                    total += self.arcs.item(row, head) * self.relations.item(row, head, rank)
                    break
        return total

    def tag(self, word: int, upos: str) -> float:
        return float(self.tags[word - 1, self.tag_names.index(upos)]) if upos in self.tag_names else 0

    def to_bytes(self) -> bytes:
        return _pack_alike([self])[0]

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Probabilities":
        unpacker = zlib.decompressobj(zdict=_USUAL_HEADER)
        header, _, body = unpacker.decompress(stored).partition(b"\n")
        # In earlier formats nothing follows.
        body += zstd.decompress(unpacker.unused_data) if unpacker.unused_data else b""
        fields: list[Any] = json.loads(header)
        _, tag_names, relation_names, shapes, kinds, labels_key = fields + [None] * (6 - len(fields))
        arrays, offset = dict[str, Any](), 0
        for (name, kind), shape in zip((kinds or _FIRST_FORMAT).items(), shapes, strict=True):
            arrays[name] = np.frombuffer(body, kind, int(np.prod(shape)), offset).reshape(shape)
            offset += arrays[name].nbytes
        ids = arrays["relation_ids"].astype(np.int64)
        shares, fit = (arrays[name].astype(np.float32) / _BYTE for name in ("relations", "tag_given_relation"))
        if "heads" in arrays:
            heads = arrays["heads"].astype(np.int64)
            arcs, tags = np.zeros((len(heads), len(heads) + 1), np.float32), _from_log_bytes(arrays["tags"])
            np.put_along_axis(arcs, heads, _from_log_bytes(arrays["arcs"]), -1)
            ids, shares = for_every_arc(heads, ids, shares)
        else:
            arcs, tags = arrays["arcs"].astype(np.float32), arrays["tags"].astype(np.float32)
        shortlists = {
            column: Shortlist(arrays[f"{column}_ids"].T.astype(np.int64), _from_log_bytes(arrays[column].T))
            for column in KEPT_LABELS
            if column in arrays
        }
        return cls(tag_names, relation_names, arcs, tags, ids, shares, fit, shortlists, labels_key)


def _stored_arrays(alike: Sequence[Probabilities]) -> dict[str, NDArray[Any]]:
    """Each with the trees on its first axis."""
    arcs, tags = np.array([each.arcs for each in alike]), np.array([each.tags for each in alike])
    heads = likeliest_heads(arcs)
    # Where the kept arcs are among those of all the trees.
    kept = heads + np.arange(0, arcs.size, arcs.shape[-1]).reshape(*arcs.shape[:-1], 1)
    relation_ids = np.array([each.relation_ids for each in alike]).reshape(-1, RELATION_CHOICES)
    relations = np.array([each.relations for each in alike]).reshape(-1, RELATION_CHOICES)
    arrays: dict[str, NDArray[Any]] = {
        "heads": heads,
        "arcs": _to_log_bytes(arcs.take(kept)),
        "tags": _to_log_bytes(tags * (tags >= _LEAST_KEPT)),
        "relation_ids": relation_ids.take(kept, axis=0),
        "relations": np.round(relations.take(kept, axis=0) * _BYTE),
    }
    for column in alike[0].shortlists:
        # Rank by rank, as the later ones are mostly zeros.
        ids = np.array([each.shortlists[column].ids for each in alike]).swapaxes(1, 2)
        shares = np.array([each.shortlists[column].shares for each in alike]).swapaxes(1, 2)
        is_kept = shares >= _LEAST_KEPT
        arrays |= {f"{column}_ids": ids * is_kept, column: _to_log_bytes(shares * is_kept)}
    return arrays


def _pack_alike(alike: Sequence[Probabilities]) -> list[bytes]:
    """For trees with the same number of words and the same labels. What they share is compressed once."""
    first, arrays = alike[0], _stored_arrays(alike)
    fits = np.round(first.tag_given_relation * _BYTE).astype("u1")
    kinds = {name: "<u2" if array.max(initial=0) > _BYTE else "u1" for name, array in arrays.items()}
    shapes = [fits.shape, *(array.shape[1:] for array in arrays.values())]
    fields = _FORMAT, first.tag_names, first.relation_names, shapes, {"tag_given_relation": "u1"} | kinds
    header = json.dumps([*fields, first.labels_key], separators=(",", ":"))
    parts = [np.ascontiguousarray(array, kinds[name]).reshape(len(alike), -1) for name, array in arrays.items()]
    packer = zlib.compressobj(zdict=_USUAL_HEADER)
    shared = packer.compress(header.encode() + b"\n" + fits.tobytes()) + packer.flush()
    # Zstandard is five times as quick as zlib on each tree's own part.
    quick = zstd.ZstdCompressor()
    bodies = np.concatenate([part.view("u1") for part in parts], axis=1)
    return [shared + quick.compress(body.tobytes(), quick.FLUSH_FRAME) for body in bodies]


def pack_all(found: Sequence[Probabilities | None]) -> list[bytes | None]:
    """Like `to_bytes` of each, and several times as quick."""
    groups = defaultdict[object, dict[int, Probabilities]](dict)
    for index, each in enumerate(found):
        if each:
            # A model's trees share these objects, unless a rule has changed a tree's.
            labels = id(each.tag_names), id(each.relation_names), id(each.tag_given_relation), each.labels_key
            groups[len(each.arcs), labels, *each.shortlists][index] = each
    packed = dict[int, bytes]()
    for group in groups.values():
        packed.update(zip(group, _pack_alike(list(group.values())), strict=True))
    return [packed.get(index) for index in range(len(found))]
