"""Carries an attribute's spans from one tokenization of a text to another, and finds where analyses of it differ."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from treecreeper.ud.attributes import Attribute, Span
from treecreeper.ud.text import is_punctuation
from treecreeper.ud.tree import Tree, squeeze

Extent = tuple[Fraction | int, Fraction | int]


class Stretch(NamedTuple):
    """Words over which several analyses differ, and each one's spans there."""

    first: int
    last: int
    answers: list[tuple[Span, ...]]


def _extents(tree: Tree) -> list[Extent]:
    """Where each word is in the text. The words of a multiword token share it out by their lengths."""
    found: list[Extent] = []
    for token in tree.tokens():
        if token.first == token.last:
            found.append((token.start, token.end))
            continue
        words = tree.words[token.first - 1 : token.last]
        edges = [*accumulate((len(squeeze(word.form)) for word in words), initial=0)]
        scale = Fraction(token.end - token.start, edges[-1] or 1)
        found += pairwise(token.start + edge * scale for edge in edges)
    return found


def projected(attribute: Attribute, source: Tree, target: Tree) -> list[Span]:
    """The source's spans over the target's words. A word that two spans reach goes to the one that covers more."""
    spans = attribute.spans(source)
    if not spans or source.anchors() == target.anchors():
        return spans
    extents = _extents(source)
    ranges = [(extents[span.first - 1][0], extents[span.last - 1][1], span) for span in spans]
    owners = []
    for start, end in _extents(target):
        covers = {span: min(end, high) - max(start, low) for low, high, span in ranges if low < end and start < high}
        owners.append(max(covers, key=covers.__getitem__) if covers else None)
    found = []
    for owner, group in groupby(range(1, len(owners) + 1), lambda number: owners[number - 1]):
        if owner:
            numbers = list(group)
            found += attribute.over(numbers[0], numbers[-1], owner.label)
    return found


def _without(span: Span, numbers: set[int]) -> Span | None:
    """Without these words at its ends."""
    kept = [number for number in range(span.first, span.last + 1) if number not in numbers]
    return Span(kept[0], kept[-1], span.label) if kept else None


def follow_tokens(attributes: Iterable[Attribute], before: Tree, after: Tree) -> None:
    """After words were split or merged: the parts of a word stay in its span, but for punctuation at the span's ends.

    Free text belongs to one word, and stays where the split or merge has put it.
    """
    if before.anchors() == after.anchors():
        return
    old = set(_extents(before))
    cut_off = {
        number
        for number, (word, extent) in enumerate(zip(after.words, _extents(after), strict=True), 1)
        if extent not in old and is_punctuation(word.form) and len(after.words) > len(before.words)
    }
    for attribute in attributes:
        if attribute.kind == "text":
            continue
        labels_all_words = attribute.kind == "labels" and all(map(attribute.value, before.words))
        spans = []
        for span in projected(attribute, before, after):
            shorter = span if labels_all_words else _without(span, cut_off)
            # A span of nothing but punctuation was meant to be one.
            spans += [shorter] if shorter else [span] if attribute.kind == "spans" else []
        attribute.write(after, spans, outside=attribute.writes_outside(before))


def mend(attributes: Iterable[Attribute], tree: Tree) -> None:
    """After words were taken out or put in: what is left of a span begins with `B-`."""
    for attribute in attributes:
        attribute.write(tree, attribute.spans(tree))


def _differences(analyses: Sequence[Sequence[Span]]) -> list[Stretch]:
    """Spans that overlap are one stretch."""
    shared = set.intersection(*map(set, analyses)) if analyses else set()
    runs: list[list[int]] = []
    for span in sorted({span for spans in analyses for span in spans} - shared):
        if runs and span.first <= runs[-1][1]:
            runs[-1][1] = max(runs[-1][1], span.last)
        else:
            runs.append([span.first, span.last])
    return [
        Stretch(first, last, [tuple(span for span in spans if first <= span.first <= last) for spans in analyses])
        for first, last in runs
    ]


def _joined(stretches: Sequence[Stretch]) -> list[Stretch]:
    """For labels: neighbours that each analysis labels alike are decided at once, as a phrase in another language."""

    def labels(stretch: Stretch) -> list[set[str]]:
        return [{span.label for span in answer} for answer in stretch.answers]

    found: list[Stretch] = []
    for stretch in stretches:
        if found and found[-1].last + 1 == stretch.first and labels(found[-1]) == labels(stretch):
            before = found.pop()
            answers = [one + other for one, other in zip(before.answers, stretch.answers, strict=True)]
            found.append(Stretch(before.first, stretch.last, answers))
        else:
            found.append(stretch)
    return found


def contested(attribute: Attribute, tree: Tree, others: Sequence[Tree]) -> list[Stretch]:
    """Where these analyses of the tree's text differ, in the tree's words."""
    found = _differences([projected(attribute, other, tree) for other in others])
    return _joined(found) if attribute.kind == "labels" else found
