"""MISC attributes that a scheme declares as annotation: a closed set of labels, free text, or typed spans as BIO.

All three are read and written as spans of words, so that the rest of the product need not tell them apart.
Outside `spans`, each span is one word long.
"""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from treecreeper.errors import UserError
from treecreeper.settings import Settings
from treecreeper.ud.text import is_storable, one_line
from treecreeper.ud.tree import BLANK, Tree, Word

Kind = Literal["labels", "text", "spans"]
BEGIN, INSIDE, OUTSIDE = "B-", "I-", "O"
MOST_VALUES, LONGEST_TEXT = 200, 200
# The product keeps these itself.
_RESERVED = ("SpaceAfter", "SpacesAfter", "SpacesBefore", "Undecided")
# Scores and the editor's cells are keyed by these names and by the attributes' names alike.
_COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_SCORES = ("tokens", "sentences", "words", "lemmas", "ufeats", "uas", "las", "mlas", "blex")


class Span(NamedTuple):
    """The words `first` to `last`, numbered from 1. The label of a BIO span is its type, without `B-`."""

    first: int
    last: int
    label: str


class Attribute(Settings):
    # As it stands in MISC.
    name: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")
    kind: Kind = "labels"
    # The labels, or the types of spans.
    values: list[Annotated[str, Field(pattern=r"^[^\s|]{1,40}$")]] = Field(default=[], max_length=MOST_VALUES)
    guideline: str = ""

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.name in (*_RESERVED, *_COLUMNS, *_SCORES):
            raise ValueError(f"the name {self.name} is in use for something else")
        if self.kind == "text" and self.values:
            raise ValueError(f"{self.name} is free text, which has no values")
        if self.kind != "text" and not self.values:
            raise ValueError(f"{self.name} needs values, unless its kind is text")
        if len(set(self.values)) < len(self.values):
            raise ValueError(f"{self.name} lists a value twice")
        if self.kind == "spans" and any(value == OUTSIDE or value[:2] in (BEGIN, INSIDE) for value in self.values):
            raise ValueError(f"the values of {self.name} are the types alone, such as PER, without B-, I- or O")
        return self

    def value(self, word: Word) -> str | None:
        """The word's value as it is written, such as `B-PER`. Outside a span it has none, with `O` or without."""
        value = word.misc_value(self.name) if self.name in word.misc else None
        return None if not value or (self.kind == "spans" and value == OUTSIDE) else value

    def spans(self, tree: Tree) -> list[Span]:
        """A stray `I-` starts a span, as it does for the CoNLL scorer. So does a bare type."""
        found: list[Span] = []
        for number, word in enumerate(tree.words, 1):
            if (value := self.value(word)) is None:
                continue
            has_prefix = self.kind == "spans" and value[:2] in (BEGIN, INSIDE)
            label = value[2:] if has_prefix else value
            if has_prefix and value[:2] == INSIDE and found and found[-1][1:] == (number - 1, label):
                found[-1] = found[-1]._replace(last=number)
            else:
                found.append(Span(number, number, label))
        return found

    def cells(self, spans: Iterable[Span], length: int) -> list[str | None]:
        """Each word's value under these spans."""
        cells: list[str | None] = [None] * length
        for first, last, label in spans:
            for number in range(first, last + 1):
                prefix = "" if self.kind != "spans" else BEGIN if number == first else INSIDE
                cells[number - 1] = prefix + label
        return cells

    def writes_outside(self, tree: Tree) -> bool:
        """Whether this tree marks the words outside its spans with `O`."""
        return self.kind == "spans" and any(word.misc_value(self.name) == OUTSIDE for word in tree.words)

    def write(self, tree: Tree, spans: Iterable[Span], *, outside: bool = False) -> None:
        """Make these the tree's spans. With `outside`, every other word gets `O`, also one that had nothing."""
        blank = OUTSIDE if outside or self.writes_outside(tree) else None
        for word, cell in zip(tree.words, self.cells(spans, len(tree.words)), strict=True):
            if outside or cell != self.value(word):
                self.set_value(word, cell or blank)

    def set_value(self, word: Word, value: str | None) -> None:
        """A new item goes in by the alphabet, so that MISC is the same in whichever order attributes were set."""
        if value is None or word.misc == BLANK or word.misc_value(self.name) is not None:
            word.set_misc(self.name, value)
            return
        items = word.misc.split("|")
        later = (place for place, item in enumerate(items) if item.partition("=")[0].lower() > self.name.lower())
        items.insert(next(later, len(items)), f"{self.name}={value}")
        word.misc = "|".join(items)

    def over(self, first: int, last: int, label: str) -> list[Span]:
        """One label on a run of words: a single span, or for the other kinds one for each word."""
        if self.kind == "spans":
            return [Span(first, last, label)]
        return [Span(number, number, label) for number in range(first, last + 1)]

    def replace(self, tree: Tree, first: int, last: int, spans: Sequence[Span]) -> None:
        """Put these in the place of every span that reaches into a run of words."""
        edges = [first, *(edge for span in sorted(spans) for edge in (span.first, span.last + 1)), last + 1]
        if edges != sorted(edges) or any(run.first > run.last for run in (Span(first, last, ""), *spans)):
            raise UserError("Spans run from left to right, lie within the marked words, and do not overlap.")
        kept = [span for span in self.spans(tree) if span.last < first or last < span.first]
        self.write(tree, [*kept, *spans])

    def mark(self, tree: Tree, first: int, last: int, label: str | None) -> None:
        """Give a run of words a label, or none."""
        self.replace(tree, first, last, [Span(first, last, self.checked(label))] if label else [])

    def checked(self, label: str) -> str:
        if self.kind != "text" and label not in self.values:
            raise UserError(f"{self.name} has no value “{label}”. It has: {', '.join(self.values)}.")
        text = one_line(label)
        if not text or "|" in text or not is_storable(text) or len(text) > LONGEST_TEXT:
            raise UserError(f"{self.name} takes 1 to {LONGEST_TEXT} characters of plain text, without |.")
        return text


def attribute_named(attributes: Iterable[Attribute], name: str) -> Attribute:
    if not (found := next((attribute for attribute in attributes if attribute.name == name), None)):
        raise UserError(f"The scheme declares no attribute “{name}”.")
    return found
