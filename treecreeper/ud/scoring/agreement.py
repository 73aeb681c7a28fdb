"""Agreement between any number of annotators, who may have tokenized differently.

Each figure is an F1 over words aligned by character, so it is the same whichever annotator is called gold.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treecreeper.errors import UserError
from treecreeper.ud.kinds import KINDS
from treecreeper.ud.scoring.comparison import CODES, FIELDS, UNANNOTATED, Comparison, compare
from treecreeper.ud.scoring.reliability import Table, bootstrap, cohen_kappa, krippendorff_alpha
from treecreeper.ud.synthetic import refuse_synthetic
from treecreeper.ud.tree import Tree, squeeze, universal

MEASURES = {"tokens": "Tokens", "sentences": "Sentences", "upos": "POS", "uas": "UAS", "las": "LAS"}
Aspect = Literal["tag", "relation"]
ASPECTS: tuple[Aspect, ...] = ("tag", "relation")
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Options:
    punctuation: bool = True
    non_syntactic: bool = True
    subtypes: bool = True


class Pairing(NamedTuple):
    tweet: int
    left: str
    right: str
    comparison: Comparison


@dataclass(frozen=True)
class Figure:
    percent: float | None
    interval: tuple[float, float] | None
    # Matches count once for each annotator, and `total` is the sum of both annotators' counts.
    agreed: int
    total: int


@dataclass(frozen=True)
class Summary:
    tweets: int
    figures: dict[str, Figure]
    kappa: dict[Aspect, float | None]
    alpha: dict[Aspect, float | None]


@dataclass(frozen=True)
class Breakdown:
    """For one relation or kind of token: its words, and its disagreements on tags and on attachments."""

    name: str
    words: int
    tags: int
    attachments: int


def pairings(tweet: int, names: Sequence[str], comparisons: list[Comparison]) -> list[Pairing]:
    return [Pairing(tweet, names[each.left], names[each.right], each) for each in comparisons]


class Agreement:
    """All pairings laid together. Two annotators must be in the same order wherever they meet."""

    def __init__(self, pairs: Sequence[Pairing], options: Options) -> None:
        self.pairs = pairs
        rows = np.frombuffer(b"".join(pair.comparison.rows for pair in pairs), np.int32).reshape(-1, len(FIELDS))
        owner = np.repeat(np.arange(len(pairs)), [len(pair.comparison.rows) // (4 * len(FIELDS)) for pair in pairs])
        column = dict(zip(FIELDS, rows.T, strict=True))
        kept = np.ones(len(rows), np.bool_)
        if not options.punctuation:
            kept &= (column["left_tag"] != CODES["PUNCT"]) & (column["right_tag"] != CODES["PUNCT"])
            kept &= column["kind"] != KINDS.index("punctuation")
        if not options.non_syntactic:
            kept &= column["outside"] == 0
        self.owner, self.column = owner[kept], {name: values[kept] for name, values in column.items()}
        if not options.subtypes:
            plain = np.array([CODES[universal(label)] for label in list(CODES)])
            for side in ("left_relation", "right_relation"):
                self.column[side] = plain[self.column[side]]
        self.labels = list(CODES)
        self.aligned = self.column["raters"] > 0
        self.tweets = np.array([pair.tweet for pair in pairs], np.int64)
        left_tag, right_tag = self._sides("tag")
        left_relation, right_relation = self._sides("relation")
        self.same_tag: Mask = left_tag == right_tag
        self.same_attachment: Mask = (self.column["same_head"] > 0) & (left_relation == right_relation)
        # What neither annotator has annotated is neither agreement nor disagreement.
        annotators = np.where(self.aligned, 2, 1)
        tagged = np.where(np.maximum(left_tag, right_tag) > UNANNOTATED, annotators, 0)
        attached = np.where(np.maximum(left_relation, right_relation) > UNANNOTATED, annotators, 0)
        segments = np.array([pair.comparison.segments for pair in pairs], np.float64).reshape(-1, 4)
        hits = [tagged * self.same_tag, attached * self.column["same_head"], attached * self.same_attachment]
        self.hits = np.column_stack([segments[:, ::2], *map(self._by_pairing, hits)])
        self.totals = np.column_stack([segments[:, 1::2], *map(self._by_pairing, (tagged, attached, attached))])

    def _sides(self, aspect: Aspect) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        return self.column[f"left_{aspect}"], self.column[f"right_{aspect}"]

    def _by_pairing(self, values: NDArray[np.integer]) -> Table:
        return np.bincount(self.owner, values, len(self.pairs)).astype(np.float64)

    def groups(self, chosen: Sequence[int] | None = None) -> dict[tuple[str, str], list[int]]:
        """The pairings of each two annotators, among all or the chosen ones."""
        found = defaultdict(list)
        for index in range(len(self.pairs)) if chosen is None else chosen:
            pair = self.pairs[index]
            found[pair.left, pair.right].append(index)
        return dict(sorted(found.items()))

    def figures(self, chosen: Sequence[int], *, intervals: bool = True) -> dict[str, Figure]:
        tweets, places = np.unique(self.tweets[list(chosen)], return_inverse=True)
        hits, totals = np.zeros((2, len(tweets), len(MEASURES)))
        np.add.at(hits, places, self.hits[list(chosen)])
        np.add.at(totals, places, self.totals[list(chosen)])
        bounds = bootstrap(hits, totals) if intervals else [None] * len(MEASURES)
        return {
            measure: Figure(round(100 * agreed / total, 2) if total else None, interval, int(agreed), int(total))
            for measure, agreed, total, interval in zip(
                MEASURES, hits.sum(axis=0).tolist(), totals.sum(axis=0).tolist(), bounds, strict=True
            )
        }

    def _rows(self, chosen: Sequence[int]) -> NDArray[np.int64]:
        starts, ends = np.searchsorted(self.owner, chosen), np.searchsorted(self.owner, chosen, "right")
        lengths = ends - starts
        return np.asarray(np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum()))

    def _confusion(self, aspect: Aspect, rows: NDArray[np.int64], *, weighted: bool = False) -> Table:
        left, right = (side[rows] for side in self._sides(aspect))
        both, size = np.minimum(left, right) > UNANNOTATED, len(self.labels)
        weights = 1 / (self.column["raters"][rows][both] - 1) if weighted else None
        return np.bincount(left[both] * size + right[both], weights, size**2).reshape(size, size).astype(np.float64)

    def summary(self, chosen: Sequence[int]) -> Summary:
        """Over several pairs of annotators, kappa is the mean of theirs, weighted by their words."""
        rows = [self._rows(indices) for indices in self.groups(chosen).values()]
        kappa: dict[Aspect, float | None] = {}
        alpha: dict[Aspect, float | None] = {}
        for aspect in ASPECTS:
            tables = [self._confusion(aspect, each) for each in rows]
            known = [(value, table.sum()) for table in tables if (value := cohen_kappa(table)) is not None]
            kappa[aspect] = float(np.average([v for v, _ in known], weights=[w for _, w in known])) if known else None
            if len(rows) > 1:
                tables = [self._confusion(aspect, np.concatenate(rows), weighted=True)]
            alpha[aspect] = krippendorff_alpha(tables[0] + tables[0].T) if tables else None
        return Summary(len(np.unique(self.tweets[list(chosen)])), self.figures(chosen), kappa, alpha)

    def confusion(self, aspect: Aspect) -> tuple[list[str], list[list[int]]]:
        """The labels in use, and how often each two were given to one word. Nobody is gold, so it is symmetric."""
        table = self._confusion(aspect, np.arange(len(self.owner)))
        table = table + table.T - np.diag(table.diagonal())
        used = sorted(np.flatnonzero(table.sum(axis=0)).tolist(), key=self.labels.__getitem__)
        return [self.labels[code] for code in used], table[np.ix_(used, used)].astype(int).tolist()

    def examples(self, aspect: Aspect, one: str, other: str) -> list[tuple[Pairing, int, str, str]]:
        """The words behind a cell of the confusion matrix: the number in the left tree, and both labels."""
        (left, right), a, b = self._sides(aspect), CODES.get(one, -1), CODES.get(other, -1)
        rows = np.flatnonzero(self.aligned & ((left == a) & (right == b) | (left == b) & (right == a)))
        found = zip(*(values[rows].tolist() for values in (self.owner, self.column["word"], left, right)), strict=True)
        return [(self.pairs[i], word, self.labels[ours], self.labels[theirs]) for i, word, ours, theirs in found]

    def _breakdown(self, names: Sequence[str], codes: NDArray[np.int32], counted: Mask) -> NDArray[np.int64]:
        masks = (counted, counted & ~self.same_tag, counted & ~self.same_attachment)
        return np.stack([np.bincount(codes[mask], minlength=len(names)) for mask in masks], axis=1)

    def by_relation(self) -> list[Breakdown]:
        """A word counts under each relation that it was given."""
        left, right = self._sides("relation")
        counts = self._breakdown(self.labels, left, self.aligned)
        return _listed(self.labels, counts + self._breakdown(self.labels, right, self.aligned & (left != right)))

    def by_kind(self) -> list[Breakdown]:
        """A name is a plain word that either annotator tagged PROPN."""
        names, (left, right), kind = [*KINDS, "name"], self._sides("tag"), self.column["kind"]
        is_name = (kind == KINDS.index("word")) & ((left == CODES["PROPN"]) | (right == CODES["PROPN"]))
        return _listed(names, self._breakdown(names, np.where(is_name, len(KINDS), kind), self.aligned))


def _listed(names: Sequence[str], counts: NDArray[np.int64]) -> list[Breakdown]:
    found = [Breakdown(name, *row) for name, row in zip(names, counts.tolist(), strict=True) if row[0] and name != ""]
    return sorted(found, key=lambda row: (-row.attachments - row.tags, row.name))


def pair_files(files: Mapping[str, Sequence[Tree]]) -> list[Pairing]:
    """Trees are matched in order where that pairs the same texts or ids are lacking, else by id and occurrence."""
    for name, trees in files.items():
        refuse_synthetic(name, trees, "for agreement")
    texts = {tuple(squeeze(tree.spelling()) for tree in trees) for trees in files.values()}
    by_id = len(texts) > 1 and all(tree.source_id for trees in files.values() for tree in trees)
    if not by_id and len({len(trees) for trees in files.values()}) > 1:
        counts = ", ".join(f"{name} has {len(trees)}" for name, trees in files.items())
        raise UserError(f"Files without ids are compared in order, so they need as many trees each: {counts}.")
    tweets: dict[tuple[str, int], dict[str, Tree]] = defaultdict(dict)
    for name, trees in files.items():
        seen: dict[str, int] = defaultdict(int)
        for position, tree in enumerate(trees, 1):
            key = (by_id and tree.source_id) or f"number {position}"
            seen[key] += 1
            tweets[key, seen[key]][name] = tree
    pairs = []
    for index, ((key, _), rivals) in enumerate(tweets.items()):
        if len({squeeze(tree.spelling()) for tree in rivals.values()}) > 1:
            raise UserError(f"The tree {key} does not spell the same text in {' and '.join(rivals)}.")
        pairs += pairings(index, list(rivals), compare(list(rivals.values())))
    return pairs
