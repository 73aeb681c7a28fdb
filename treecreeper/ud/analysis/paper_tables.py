"""A treebank's description as tables, with a column for each split, and the figures of each table's chart."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from treecreeper.ud.analysis.description import Description

# A count, a mean or a percentage, or None where there is nothing to divide by.
Figure = int | float | None
Parts = Mapping[str, Description]
ALL, TRAIN = "all", "train"
_LENGTH_STEP, _LONGEST = 5, 50
_MOST_BARS, _LONGEST_LABEL = 18, 24


class Bars(NamedTuple):
    labels: list[str]
    series: dict[str, list[Figure]]
    unit: str


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: dict[str, list[Figure]]
    note: str
    bars: Bars | None = None


def shown(figure: Figure) -> str:
    if figure is None:
        return "-"
    return f"{figure:,}" if isinstance(figure, int) else f"{figure:,.2f}"


def _ratio(part: int, whole: int) -> float | None:
    return round(part / whole, 2) if whole else None


def _percent(part: int, whole: int) -> float | None:
    return _ratio(100 * part, whole)


def _size(part: Description) -> dict[str, Figure]:
    return {
        "Tweets": part.sizes.tweets,
        "Sentences": part.sizes.sentences,
        "Tokens": part.tokens,
        "Multiword tokens": part.multiwords,
        "Words": part.sizes.words,
        "Words per sentence": _ratio(sum(part.lengths.elements()), part.sizes.sentences),
        "Longest sentence": max(part.lengths, default=None),
    }


def _types(part: Description, train: Description | None) -> dict[str, Figure]:
    words = part.sizes.words
    unseen = sum(count for form, count in part.forms.items() if form not in train.forms) if train else None
    return {
        "Word types": len(part.forms),
        "Word types, case ignored": len({form.casefold() for form in part.forms}),
        "Word types seen once": sum(count == 1 for count in part.forms.values()),
        "Lemma types": len(part.lemmas),
        "Word types per 100 words": _percent(len(part.forms), words),
        "% of words not in train": None if unseen is None else _percent(unseen, words),
        "Tags": len(part.tags),
        "Relations": len(part.relations),
        "Feature values": len(part.features),
    }


def _projectivity(part: Description) -> dict[str, Figure]:
    return {
        "Arcs": part.non_projective_arcs,
        "% of words": _percent(part.non_projective_arcs, part.sizes.words),
        "Sentences": part.non_projective_sentences,
        "% of sentences": _percent(part.non_projective_sentences, part.sizes.sentences),
    }


def _length_range(length: int) -> str:
    """With "to", as a spreadsheet takes 1-5 for a date."""
    first = length - (length - 1) % _LENGTH_STEP
    return f"over {_LONGEST}" if length > _LONGEST else f"{first} to {first + _LENGTH_STEP - 1}"


def _length_ranges(part: Description) -> Counter[str]:
    return Counter(map(_length_range, part.lengths.elements()))


def _bars(rows: Mapping[str, Sequence[Figure]], columns: Sequence[str], unit: str) -> Bars | None:
    """The splits side by side, without their sum."""
    drawn = list(rows)[:_MOST_BARS]
    series = {name: [rows[label][place] for label in drawn] for place, name in enumerate(columns[:-1] or columns)}
    has_bars = any(any(figures) for figures in series.values())
    return Bars([label[:_LONGEST_LABEL] for label in drawn], series, unit) if has_bars else None


def _measures(
    title: str, note: str, columns: Parts, measure: Callable[[Description], dict[str, Figure]], unit: str, *drawn: str
) -> Table:
    measured = [measure(part) for part in columns.values()]
    rows = {name: [each[name] for each in measured] for name in measured[0]}
    return Table(
        title, ["Measure", *columns], rows, note, _bars({name: rows[name] for name in drawn}, [*columns], unit)
    )


def _distribution(
    title: str, note: str, heading: str, counts: Mapping[str, Counter[str]], totals: Mapping[str, int], unit: str
) -> Table:
    """The rows are in the order of the last column's counter."""
    rows, shares = dict[str, list[Figure]](), dict[str, list[Figure]]()
    for label in counts[ALL]:
        shares[label] = [_percent(counts[name][label], totals[name]) for name in counts]
        rows[label] = [*(counts[name][label] for name in counts), shares[label][-1]]
    return Table(title, [heading, *counts, unit], rows, note, _bars(shares, [*counts], unit))


def _labels(title: str, heading: str, columns: Parts, counted: Callable[[Description], Counter[str]]) -> Table:
    counts = {name: counted(part) for name, part in columns.items()}
    counts[ALL] = Counter(dict(sorted(counts[ALL].items(), key=lambda item: (-item[1], item[0]))))
    words = {name: part.sizes.words for name, part in columns.items()}
    labels = len(counts[ALL])
    note = f"The table has all {labels:,}, and the chart the {_MOST_BARS} most frequent." if labels > _MOST_BARS else ""
    return _distribution(title, note, heading, counts, words, "% of words")


def _lengths(columns: Parts) -> Table:
    counts = {name: _length_ranges(part) for name, part in columns.items()}
    in_order = map(_length_range, range(1, max(columns[ALL].lengths, default=0) + 1))
    counts[ALL] = Counter({label: counts[ALL][label] for label in in_order})
    sentences = {name: part.sizes.sentences for name, part in columns.items()}
    note = "A sentence is a root and the words below it."
    return _distribution("Sentence lengths", note, "Words", counts, sentences, "% of sentences")


def _token_kinds(whole: Description) -> Table:
    rows: dict[str, list[Figure]] = {name: list(pair) for name, pair in whole.sizes.shares().items()}
    return Table("Tokens of tweets", ["% of words", "Syntactic", "Non-syntactic"], rows, "")


def paper_tables(parts: Parts) -> dict[str, Table]:
    """By the name of each table's files. A split without trees has no column, and neither has the only one."""
    filled = {name: part for name, part in parts.items() if part.sizes.tweets}
    whole = sum(filled.values(), Description())
    columns = (filled if len(filled) > 1 else {}) | {ALL: whole}
    train = filled.get(TRAIN)
    return {
        "kinds": _token_kinds(whole),
        "size": _measures("Size", "", columns, _size, "count", "Tokens", "Words"),
        "types": _measures(
            "Types",
            "A word type is a distinct form, as written.",
            columns,
            lambda part: _types(part, train),
            "types",
            "Word types",
            "Word types seen once",
            "Lemma types",
        ),
        "tags": _labels("Tags", "UPOS", columns, lambda part: part.tags),
        "relations": _labels("Relations", "Relation", columns, lambda part: part.relations),
        "features": _labels("Features", "Feature", columns, lambda part: part.features),
        "lengths": _lengths(columns),
        "projectivity": _measures(
            "Non-projectivity",
            "An arc is non-projective if it passes over a word of its sentence that is not below its head.",
            columns,
            _projectivity,
            "%",
            "% of words",
            "% of sentences",
        ),
    }
