"""Where annotators disagree: on which labels, relations, features and kinds of token.

A word counts once for every two annotators who have it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from treecreeper.errors import UserError
from treecreeper.ud.kinds import KINDS
from treecreeper.ud.scoring.agreement import ASPECTS, Agreement, Mask, Numbers
from treecreeper.ud.scoring.comparison import CODES, lemma_code
from treecreeper.ud.scoring.reliability import Table
from treecreeper.ud.tree import Tree

# Stands for a feature or an attribute that a word lacks.
NONE = "(none)"
_FEATURE, _ATTRIBUTE, _LEMMA = "feats.", "misc.", "lemma"
MOST_LEMMA_CONFUSIONS = 100
# Gives the trees of these annotators in the panels at these places.
Reader = Callable[[Sequence[tuple[int, str]]], list[Tree]]
LabelPairs = Counter[tuple[str, str]]


@dataclass(frozen=True)
class Breakdown:
    """For one relation or kind of token: its words, and its disagreements on tags and on attachments."""

    name: str
    words: int
    tags: int
    attachments: int


@dataclass(frozen=True)
class Confusion:
    one: str
    other: str
    count: int


@dataclass(frozen=True)
class FeatureRow:
    """For the lemma, a feature, XPOS or an attribute: the words that anyone gave it, and the values confused."""

    name: str
    aspect: str
    words: int
    disagreements: int
    confusions: list[Confusion]


class Example(NamedTuple):
    """A word behind a confusion: its panel's place, its number in the tree of `left[0]`, and who gave each label."""

    panel: int
    word: int
    left: list[str]
    right: list[str]


def _code_pairs(agreement: Agreement, column: str) -> tuple[Numbers, Numbers, Numbers]:
    """Each two codes that were given to one word, the smaller first, and how often."""
    rows = agreement.annotated(column)
    size = int(agreement.column[column].max(initial=0)) + 1
    given, times = np.unique(agreement.unit[rows] * size + agreement.column[column][rows], return_counts=True)
    units, codes = np.divmod(given, size)
    cells, weights = [codes * size + codes], [times * (times - 1) // 2]
    for distance in count(1):
        # The labels of one unit lie side by side.
        first = np.flatnonzero(units[distance:] == units[:-distance])
        if not len(first):
            break
        cells.append(codes[first] * size + codes[first + distance])
        weights.append(times[first] * times[first + distance])
    distinct, places = np.unique(np.concatenate(cells), return_inverse=True)
    sums = np.bincount(places, np.concatenate(weights)).astype(np.int64)
    ones, others = np.divmod(distinct[sums > 0], size)
    return ones, others, sums[sums > 0]


def _label_pairs(agreement: Agreement, column: str) -> LabelPairs:
    """How often each two labels were given to one word."""
    labels, rows = list(map(str, CODES)), np.column_stack(_code_pairs(agreement, column)).tolist()
    return Counter({(labels[one], labels[other]): times for one, other, times in rows})


def matrix(agreement: Agreement, aspect: str) -> tuple[list[str], list[list[int]]]:
    """The labels in use, and how often each two were given to one word. Nobody is gold, so it is symmetric."""
    pairs = _label_pairs(agreement, aspect)
    labels = sorted({label for pair in pairs for label in pair})
    return labels, [[pairs[one, other] or pairs[other, one] for other in labels] for one in labels]


def _values(bundle: str) -> dict[str, str]:
    return dict(item.split("=", 1) for item in bundle.split("|") if "=" in item)


def _feature_row(name: str, aspect: str, pairs: LabelPairs) -> FeatureRow:
    merged: LabelPairs = Counter()
    for (one, other), times in pairs.items():
        if one or other:
            first, second = sorted([one or NONE, other or NONE], key=lambda value: (value == NONE, value))
            merged[first, second] += times
    confusions = [Confusion(*pair, times) for pair, times in sorted(merged.items()) if pair[0] != pair[1]]
    confusions.sort(key=lambda confusion: -confusion.count)
    return FeatureRow(name, aspect, merged.total(), sum(each.count for each in confusions), confusions)


def by_feature(agreement: Agreement) -> list[FeatureRow]:
    features: dict[str, LabelPairs] = defaultdict(Counter)
    for bundles, times in _label_pairs(agreement, "feats").items():
        one, other = map(_values, bundles)
        for name in one | other:
            features[name][one.get(name, ""), other.get(name, "")] += times
    rows = [_feature_row(name, _FEATURE + name, pairs) for name, pairs in features.items()]
    columns = {"XPOS": "xpos"} | {each.name: _ATTRIBUTE + each.name for each in agreement.options.attributes}
    rows += [_feature_row(name, column, _label_pairs(agreement, column)) for name, column in columns.items()]
    return sorted((row for row in rows if row.words), key=lambda row: (-row.disagreements, row.name))


def lemmas(agreement: Agreement, read: Reader) -> FeatureRow | None:
    """The commonest confusions. The rows hold no words, so each lemma is read from a tree that has it."""
    ones, others, times = _code_pairs(agreement, _LEMMA)
    if not len(times):
        return None
    differing = np.flatnonzero(ones != others)
    column = agreement.column[_LEMMA]
    # Every lemma of a confusion is in a word whose annotators differ.
    is_split = np.bincount(agreement.unit, column != column[agreement.first_of_unit][agreement.unit]) > 0
    candidates = np.flatnonzero(is_split[agreement.unit])
    codes, firsts = np.unique(column[candidates], return_index=True)
    one_rows, other_rows = (candidates[firsts[np.searchsorted(codes, side[differing])]] for side in (ones, others))
    # Codes differ from run to run, so ties go by the place in the treebank.
    places = np.minimum(one_rows, other_rows), np.maximum(one_rows, other_rows)
    shown = np.lexsort((*places, -times[differing]))[:MOST_LEMMA_CONFUSIONS]
    rows = np.concatenate([one_rows[shown], other_rows[shown]])
    trees = read([(int(agreement.panel_of_tree[tree]), agreement.names[tree]) for tree in agreement.tree[rows]])
    names = [tree.words[number - 1].lemma for tree, number in zip(trees, agreement.column["number"][rows], strict=True)]
    named = zip(names, names[len(shown) :], times[differing][shown].tolist(), strict=False)
    confusions = [Confusion(min(one, other), max(one, other), each) for one, other, each in named]
    return FeatureRow("Lemma", _LEMMA, int(times.sum()), int(times[differing].sum()), confusions)


def _has_label(agreement: Agreement, aspect: str, label: str) -> Mask:
    if aspect == _LEMMA:
        return np.asarray(agreement.annotated(_LEMMA) & (agreement.column[_LEMMA] == lemma_code(label)), np.bool_)
    feature = aspect.removeprefix(_FEATURE) if aspect.startswith(_FEATURE) else None
    column = "feats" if feature else aspect
    attributes = [_ATTRIBUTE + attribute.name for attribute in agreement.options.attributes]
    if not feature and aspect not in (*ASPECTS, "xpos", *attributes):
        raise UserError(f"Nothing called {aspect!r} is compared here.")
    matches = np.array([((_values(str(code)).get(feature) if feature else code) or NONE) == label for code in [*CODES]])
    return np.asarray(agreement.annotated(column) & matches[agreement.column[column]], np.bool_)


def examples(agreement: Agreement, aspect: str, one: str, other: str) -> list[Example]:
    """The words to which one annotator gave `one`, and another `other`."""
    is_one, is_other = (_has_label(agreement, aspect, label) for label in (one, other))
    # On the diagonal, a word needs the label twice.
    fewest = 2 if one == other else 1
    ones, others = (np.bincount(agreement.unit, mask) >= fewest for mask in (is_one, is_other))
    by_unit = defaultdict(list)
    for row in np.flatnonzero((ones & others)[agreement.unit] & (is_one | is_other)).tolist():
        by_unit[int(agreement.unit[row])].append(row)
    found = []
    for _, rows in sorted(by_unit.items()):
        left = rows[:1] if one == other else [row for row in rows if is_one[row]]
        names = (
            [agreement.names[agreement.tree[row]] for row in rows if (row in left) == side] for side in (True, False)
        )
        panel = int(agreement.panel_of_tree[agreement.tree[left[0]]])
        found.append(Example(panel, int(agreement.column["number"][left[0]]), *names))
    return found


def _breakdown(names: Sequence[str], codes: Numbers, words: Table, same_tag: Table, same_arc: Table) -> list[Breakdown]:
    sums = [np.bincount(codes, values, len(names)).round() for values in (words, words - same_tag, words - same_arc)]
    rows = zip(names, np.stack(sums, axis=1).astype(int).tolist(), strict=True)
    found = [Breakdown(name, *row) for name, row in rows if row[0]]
    return sorted(found, key=lambda row: (-row.attachments - row.tags, row.name))


def _same_arc(agreement: Agreement) -> Table:
    return agreement.peers("relation", "head", among=agreement.annotated("head")) / 2


def by_relation(agreement: Agreement) -> list[Breakdown]:
    """A word counts under each relation that it was given."""
    kept = agreement.kept
    # Two annotators with the same relation would else both count the word under it.
    words = agreement.peers(among=kept) - agreement.peers("relation", among=kept) / 2
    same_tag = agreement.peers("tag", among=kept) - agreement.peers("relation", "tag", among=kept) / 2
    return _breakdown(list(map(str, CODES)), agreement.column["relation"], words, same_tag, _same_arc(agreement))


def by_kind(agreement: Agreement) -> list[Breakdown]:
    """A name is a plain word that any annotator tagged PROPN."""
    unit, kept = agreement.unit, agreement.kept
    kind = agreement.column["kind"][agreement.first_of_unit]
    is_name = (kind == KINDS.index("word")) & (np.bincount(unit, agreement.column["tag"] == CODES["PROPN"]) > 0)
    words, same_tag = agreement.peers(among=kept) / 2, agreement.peers("tag", among=kept) / 2
    return _breakdown(
        [*KINDS, "name"], np.where(is_name, len(KINDS), kind)[unit], words, same_tag, _same_arc(agreement)
    )
