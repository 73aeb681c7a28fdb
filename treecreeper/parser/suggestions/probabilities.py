"""The model's probabilities for one tree. They are stored with it, so that suggestions need no torch."""

import json
import zlib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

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
_FORMAT = 3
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
    ids, kept = [], []
    for _ in range(count):
        ids.append(best := shares.argmax(-1, keepdims=True))
        kept.append(np.take_along_axis(shares, best, -1))
        np.put_along_axis(shares, best, 0, -1)
    return Shortlist(np.concatenate(ids, -1), np.concatenate(kept, -1))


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

    def tag(self, word: int, upos: str) -> float:
        return float(self.tags[word - 1, self.tag_names.index(upos)]) if upos in self.tag_names else 0

    def to_bytes(self) -> bytes:
        heads = likeliest_heads(self.arcs)
        kept = np.arange(len(heads))[:, None], heads
        arrays: dict[str, NDArray[Any]] = {
            "heads": heads,
            "arcs": _to_log_bytes(self.arcs[kept]),
            "tags": _to_log_bytes(self.tags * (self.tags >= _LEAST_KEPT)),
            "relation_ids": self.relation_ids[kept],
            "relations": np.round(self.relations[kept] * _BYTE),
            "tag_given_relation": np.round(self.tag_given_relation * _BYTE),
        }
        for column, (ids, shares) in self.shortlists.items():
            is_kept = shares >= _LEAST_KEPT
            # Rank by rank, as the later ones are mostly zeros.
            arrays |= {f"{column}_ids": (ids * is_kept).T, column: _to_log_bytes(shares * is_kept).T}
        kinds = {name: "<u2" if array.max(initial=0) > _BYTE else "u1" for name, array in arrays.items()}
        shapes = [array.shape for array in arrays.values()]
        fields = [_FORMAT, self.tag_names, self.relation_names, shapes, kinds, self.labels_key]
        header = json.dumps(fields, separators=(",", ":"))
        body = (array.astype(kinds[name]).tobytes() for name, array in arrays.items())
        packer = zlib.compressobj(4, zdict=_USUAL_HEADER)
        return packer.compress(b"".join([header.encode(), b"\n", *body])) + packer.flush()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Probabilities":
        header, _, body = zlib.decompressobj(zdict=_USUAL_HEADER).decompress(stored).partition(b"\n")
        _, tag_names, relation_names, shapes, kinds, labels_key, *_ = [*json.loads(header), None, None]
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
