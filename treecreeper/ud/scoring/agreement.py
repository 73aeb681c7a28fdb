"""Agreement between any number of annotators, who may have tokenized differently.

Each figure is an F1 over words aligned by character, summed over every two trees of a tweet. So it is the same
whichever annotator is called gold. It is found by counting equal labels, in a time that grows with the trees alone.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treecreeper.ud.attributes import Attribute
from treecreeper.ud.kinds import KINDS
from treecreeper.ud.scoring.comparison import CODES, EMPTY, SEGMENTS, UNANNOTATED, WORD_FIELDS, Coded
from treecreeper.ud.scoring.official import universal_features
from treecreeper.ud.scoring.reliability import Table, bootstrap, cohen_kappa, krippendorff_alpha
from treecreeper.ud.tree import BLANK, Tree, universal

ALWAYS_SHOWN = {"tokens": "Tokens", "sentences": "Sentences", "upos": "POS", "uas": "UAS", "las": "LAS"}
MEASURES = ALWAYS_SHOWN | {"lemmas": "Lemmas", "ufeats": "UFeats", "feats": "All features", "xpos": "XPOS"}
ASPECTS = ("tag", "relation")
# Ten people. More pairs than this are too many to read, and their number grows with the square of the team.
MOST_PAIRS = 45
# With at most so many possible keys for each row, counting them is quicker than sorting.
_DENSE = 8
Mask = NDArray[np.bool_]
Numbers = NDArray[np.integer]


@dataclass(frozen=True)
class Options:
    punctuation: bool = True
    non_syntactic: bool = True
    subtypes: bool = True
    # Those that the trees were coded with.
    attributes: Sequence[Attribute] = ()


class Panel(NamedTuple):
    """The trees of one tweet, by annotator. Two annotators must be in the same order wherever they meet."""

    tweet: int
    trees: Mapping[str, Coded]
    # What they were coded from, unless that is in a database.
    uncoded: Mapping[str, Tree] | None = None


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
    kappa: dict[str, float | None]
    alpha: dict[str, float | None]


def headings(*figures: Mapping[str, Figure]) -> dict[str, str]:
    """The measures that a table of these figures shows, with their names. A column that nobody uses is left out."""
    return {
        measure: MEASURES.get(measure, measure)
        for measure in (figures[0] if figures else ALWAYS_SHOWN)
        if measure in ALWAYS_SHOWN or any(each[measure].total for each in figures)
    }


def _laid_together(parts: Sequence[bytes], width: int) -> tuple[Numbers, Numbers]:
    """The columns of all parts, and for each row the part that it came from."""
    columns = np.frombuffer(b"".join(parts), np.int32).reshape(-1, width).T.copy()
    return columns, np.repeat(np.arange(len(parts)), [len(part) // (4 * width) for part in parts])


def _groups(*keys: Numbers) -> Numbers:
    """A small number for each row, which rows share where all their keys are equal."""
    combined = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        combined = combined * (int(key.max(initial=0)) + 1) + key
    if combined.max(initial=0) > _DENSE * len(combined):
        return np.unique(combined, return_inverse=True)[1]
    return (np.cumsum(np.bincount(combined) > 0) - 1)[combined]


def _others(groups: Numbers, among: Mask) -> Table:
    """For each row, how many other rows of its group are `among`."""
    return np.asarray(np.bincount(groups, among)[groups] - among, np.float64)


def _recoded(codes: Numbers, change: Callable[[str], str]) -> Numbers:
    labels, present = list(CODES), np.flatnonzero(np.bincount(codes))
    table = np.zeros(len(labels), np.int32)
    table[present] = [CODES[change(str(labels[code]))] for code in present]
    return table[codes]


class Agreement:
    """All words of all trees, a row each."""

    def __init__(self, panels: Sequence[Panel], options: Options) -> None:
        self.panels, self.options = panels, options
        self.names = [name for panel in panels for name in panel.trees]
        self._coded = [tree for panel in panels for tree in panel.trees.values()]
        self.panel_of_tree = np.repeat(np.arange(len(panels)), [len(panel.trees) for panel in panels])
        self._rivals = np.bincount(self.panel_of_tree)[self.panel_of_tree] - 1
        fields = [*WORD_FIELDS, *(f"misc.{attribute.name}" for attribute in options.attributes)]
        columns, self.tree = _laid_together([tree.words for tree in self._coded], len(fields))
        self.column: dict[str, Numbers] = dict(zip(fields, columns, strict=True))
        self.unit = _groups(self.panel_of_tree[self.tree], self.column["unit"])
        if not options.subtypes:
            self.column["relation"] = _recoded(self.column["relation"], universal)
        self.kept = np.ones(len(self.unit), np.bool_)
        if not options.punctuation:
            self.kept &= (self.column["tag"] != CODES["PUNCT"]) & (self.column["kind"] != KINDS.index("punctuation"))
        if not options.non_syntactic:
            self.kept &= self.column["outside"] == 0
        self._same: dict[tuple[str, ...], Numbers] = {(): self.unit}

    def annotated(self, *columns: str) -> Mask:
        mask = self.kept
        for name in columns:
            mask = mask & (self.column[name] != UNANNOTATED)
        return mask

    def peers(self, *columns: str, among: Mask) -> Table:
        """For each word `among`, how many other annotators' words `among` align with it and have the same cells."""
        if columns not in self._same:
            self._same[columns] = self._alike([self.column[name] for name in columns])
        return _others(self._same[columns], among) * among

    def _alike(self, columns: Sequence[Numbers]) -> Numbers:
        """Groups the rows of each unit by these cells. Most agree with its first row, and need no sorting."""
        first = self.first_of_unit[self.unit]
        apart = np.flatnonzero(np.any([column != column[first] for column in columns], axis=0))
        groups = self.unit.copy()
        groups[apart] = len(self.first_of_unit) + _groups(self.unit[apart], *(column[apart] for column in columns))
        return groups

    @cached_property
    def first_of_unit(self) -> Numbers:
        """Each unit's first row."""
        rows = np.full(int(self.unit.max(initial=-1)) + 1, len(self.unit))
        np.minimum.at(rows, self.unit, np.arange(len(self.unit)))
        return rows

    @cached_property
    def _aligned(self) -> tuple[Table, Table]:
        """For each word, the rivals who have it among the words that count, and the rivals who lack it."""
        present = _others(self.unit, np.ones(len(self.unit), np.bool_))
        return self.peers(among=self.kept), self._rivals[self.tree] - present

    def _by_tree(self, trees: Numbers, values: Table | Mask) -> Table:
        return np.asarray(np.bincount(trees, values, len(self._coded)), np.float64)

    def _of_rivals(self, by_tree: Table) -> Table:
        return np.asarray(np.bincount(self.panel_of_tree, by_tree)[self.panel_of_tree] - by_tree)

    def _word_counts(self, *columns: str) -> tuple[Table, Table]:
        """Each tree's hits and totals with all its rivals. A word is annotated if the first of the columns is.

        What neither annotator has annotated is neither agreement nor disagreement.
        """
        annotated = self.annotated(columns[0])
        if not annotated.any():
            return np.zeros(len(self._coded)), np.zeros(len(self._coded))
        hits = 2 * self.peers(*columns, among=self.annotated(*columns))
        annotated_peers = _others(self.unit, annotated)
        kept_peers, rivals_without = self._aligned
        aligned = 2 * np.where(annotated, kept_peers, annotated_peers * self.kept)
        lacked_by_rivals = annotated * rivals_without
        lacked = self._of_rivals(self._by_tree(self.tree, annotated)) - self._by_tree(self.tree, annotated_peers)
        return self._by_tree(self.tree, hits), self._by_tree(self.tree, aligned + lacked_by_rivals) + lacked

    def _segment_counts(self) -> dict[str, tuple[Table, Table]]:
        (places, numbers), trees = _laid_together([tree.segments for tree in self._coded], 2)
        shared = _others(_groups(self.panel_of_tree[trees], numbers), np.ones(len(trees), np.bool_))
        counts = {}
        for place, name in enumerate([*SEGMENTS, *(attribute.name for attribute in self.options.attributes)]):
            own = self._by_tree(trees, places == place)
            hits = self._by_tree(trees, 2 * shared * (places == place))
            counts[name] = hits, own * self._rivals + self._of_rivals(own)
        return counts

    @cached_property
    def _counts(self) -> tuple[list[str], Table]:
        """The measures, and for each tree all their hits and then all their totals."""
        feats = self.column["feats"]
        official = _recoded(feats, lambda bundle: bundle if bundle == BLANK else universal_features(bundle))
        # Where a column is not in use, its empty cells are no agreement.
        self.column["universal"] = official * (official > EMPTY).any()
        self.column["whole"] = feats * (feats != official).any()
        cells = {"upos": ["tag"], "uas": ["head"], "las": ["relation", "head"], "lemmas": ["lemma"]}
        cells |= {"ufeats": ["universal"], "feats": ["whole"], "xpos": ["xpos"]}
        counts = self._segment_counts() | {name: self._word_counts(*columns) for name, columns in cells.items()}
        measures = list(MEASURES | dict.fromkeys(counts))
        return measures, np.column_stack([counts[name][side] for side in (0, 1) for name in measures])

    def _figures(self, by_tweet: Table, *, intervals: bool) -> dict[str, Figure]:
        measures, (hits, totals) = self._counts[0], np.hsplit(by_tweet, 2)
        bounds = bootstrap(hits, totals) if intervals else [None] * len(measures)
        sums = hits.sum(axis=0).tolist(), totals.sum(axis=0).tolist()
        return {
            measure: Figure(round(100 * agreed / total, 2) if total else None, interval, int(agreed), int(total))
            for measure, agreed, total, interval in zip(measures, *sums, bounds, strict=True)
        }

    @cached_property
    def _by_panel(self) -> Table:
        table = np.zeros((len(self.panels), self._counts[1].shape[1]))
        # Two trees both hold the counts of their comparison.
        np.add.at(table, self.panel_of_tree, self._counts[1] / 2)
        return table

    def figures(self, chosen: Sequence[int] | None = None, *, intervals: bool = True) -> dict[str, Figure]:
        """Over all panels, or those at these places."""
        return self._figures(self._by_panel if chosen is None else self._by_panel[list(chosen)], intervals=intervals)

    def by_annotator(self) -> dict[str, Summary]:
        """Each annotator against all the others."""
        own, unknown = defaultdict(list), dict.fromkeys(ASPECTS)
        for tree, name in enumerate(self.names):
            own[name].append(tree)
        return {
            name: Summary(len(trees), self._figures(self._counts[1][trees], intervals=True), unknown, unknown)
            for name, trees in sorted(own.items())
        }

    def _split(self, pairs_of: Callable[[list[str]], Sequence[tuple[str, str]]]) -> dict[tuple[str, str], "Agreement"]:
        panels = defaultdict(list)
        for tweet, trees, _ in self.panels:
            for pair in pairs_of(list(trees)):
                panels[pair].append(Panel(tweet, {name: trees[name] for name in pair}))
        return {pair: Agreement(panels[pair], self.options) for pair in sorted(panels)}

    @cached_property
    def pairs(self) -> dict[tuple[str, str], "Agreement"]:
        """Every two annotators who share a tweet. Empty where there are too many such pairs."""
        found: set[tuple[str, str]] = set()
        for panel in self.panels:
            found.update(islice(combinations(panel.trees, 2), MOST_PAIRS + 1))
            if len(found) > MOST_PAIRS:
                return {}
        return {found.pop(): self} if len(found) == 1 else self._split(lambda names: list(combinations(names, 2)))

    def pairs_with(self, name: str) -> dict[tuple[str, str], "Agreement"]:
        def pairs_of(names: list[str]) -> list[tuple[str, str]]:
            if name not in names:
                return []
            place = names.index(name)
            return [(other, name) for other in names[:place]] + [(name, other) for other in names[place + 1 :]]

        return self._split(pairs_of)

    @cached_property
    def _rated(self) -> dict[str, tuple[Mask, Table, Table]]:
        return {aspect: self._rate(aspect) for aspect in ASPECTS}

    def _rate(self, aspect: str) -> tuple[Mask, Table, Table]:
        """The words that two or more have labelled, and for each the others who did, and those with the same label."""
        annotated = self.annotated(aspect)
        others = self.peers(among=annotated)
        return others > 0, others[others > 0], self.peers(aspect, among=annotated)[others > 0]

    def _alpha(self, aspect: str) -> float | None:
        rated, others, same = self._rated[aspect]
        return krippendorff_alpha(float((same / others).sum()), np.bincount(self.column[aspect][rated]))

    def _kappa(self, aspect: str) -> tuple[float | None, int]:
        """Of two annotators, with the number of words that it is over."""
        rated, _, same = self._rated[aspect]
        labels, is_second = self.column[aspect][rated], self.tree[rated] % 2
        margins = np.bincount(labels, 1 - is_second), np.bincount(labels, is_second)
        return cohen_kappa(float(same.sum()) / 2, *margins), len(labels) // 2

    @cached_property
    def summary(self) -> Summary:
        """Over several pairs of annotators, kappa is the mean of theirs, weighted by their words."""
        kappa: dict[str, float | None] = dict.fromkeys(ASPECTS)
        for aspect in ASPECTS:
            known = [found for pair in self.pairs.values() if (found := pair._kappa(aspect))[0] is not None]
            if known:
                kappa[aspect] = sum((value or 0) * words for value, words in known) / sum(words for _, words in known)
        return Summary(len(self.panels), self.figures(), kappa, {aspect: self._alpha(aspect) for aspect in ASPECTS})
