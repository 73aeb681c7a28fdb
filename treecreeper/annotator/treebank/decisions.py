"""What an adjudicator has to decide in one gold tree: the options, and which disputes are still open."""

from collections.abc import Sequence
from dataclasses import dataclass

from treecreeper.annotator.treebank import disputes
from treecreeper.annotator.treebank.disputes import CHANGED, TOKENS, Opinion
from treecreeper.annotator.treebank.layers import Draft
from treecreeper.ud.editing.changes import Cell
from treecreeper.ud.tree import Anchor, Tree


@dataclass(frozen=True)
class Dispute:
    """Over a stretch of tokens, or over one word's analysis."""

    span: Anchor
    # The word's number. None for tokens.
    word: int | None
    # Each rival's answer, or None where it lacks the word.
    answers: list[Opinion | tuple[str, ...] | None]
    current: Opinion | tuple[str, ...]
    # The unlocked cells that keep it open.
    marks: set[Cell]

    @property
    def is_real(self) -> bool:
        """The annotators differ, or gold differs from them in a way that nobody has decided."""
        held = set(self.answers) - {None}
        return len(held) > 1 or bool(self.marks and held - {self.current})

    @property
    def options(self) -> dict[Opinion | tuple[str, ...], list[int]]:
        """Each answer with the places of the rivals who gave it. Gold's own is one too, unless it lacks a head."""
        unfinished = isinstance(self.current, Opinion) and self.current.head is None
        given = self.answers if unfinished else [*self.answers, self.current]
        answers = dict.fromkeys(answer for answer in given if answer)
        return {answer: [place for place, other in enumerate(self.answers) if other == answer] for answer in answers}


def _token_marks(draft: Draft, span: Anchor) -> set[Cell]:
    return {cell for cell in draft.unlocked if cell.column == TOKENS and disputes.overlap(cell.word, span)}


def disputes_of(draft: Draft, rivals: Sequence[Tree]) -> list[Dispute]:
    """Those over tokens come first."""
    tree, found = draft.tree, []
    if not rivals:
        return []
    for stretch in disputes.token_disputes([*rivals, tree]):
        span, (*theirs, ours) = stretch.cell.word, stretch.readings
        found.append(Dispute(span, None, [*theirs], ours, _token_marks(draft, span)))
    rows = zip(tree.words, tree.anchors(), disputes.opinions_by_word(tree, rivals), strict=True)
    for number, (word, anchor, opinions) in enumerate(rows, 1):
        current = Opinion(*(getattr(word, column) for column in Opinion._fields))
        marks = {Cell(anchor, "head"), Cell(anchor, CHANGED)} & draft.unlocked
        found.append(Dispute(anchor, number, [*opinions], current, marks))
    return [dispute for dispute in found if dispute.is_real]


def is_offered(tree: Tree, rivals: Sequence[Tree], number: int, column: str, value: str) -> bool:
    """Whether an annotator has this value for the word. It is then taken as it stands, like their whole tree."""
    opinions = (disputes.opinions(tree, rival).get(number) for rival in rivals)
    return any(getattr(opinion, column, None) == value for opinion in opinions)


def close_tokens(draft: Draft, start: int, end: int) -> None:
    draft.unlocked -= _token_marks(draft, Anchor(start, end, 0))


def close_all(draft: Draft, rivals: Sequence[Tree]) -> None:
    for dispute in disputes_of(draft, rivals):
        draft.unlocked -= dispute.marks
    draft.unlocked = {cell for cell in draft.unlocked if cell.column not in (CHANGED, TOKENS)}
