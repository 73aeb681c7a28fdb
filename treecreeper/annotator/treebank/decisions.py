"""What an adjudicator has to decide in one gold tree: the options, and which disputes are still open."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from treecreeper.annotator.treebank import disputes
from treecreeper.annotator.treebank.disputes import ATTRIBUTE, CHANGED, TOKENS, Marking, Opinion
from treecreeper.annotator.treebank.layers import GUIDED_COLUMNS, Draft
from treecreeper.ud.attributes import Attribute
from treecreeper.ud.editing.attribute_spans import contested
from treecreeper.ud.editing.changes import Cell
from treecreeper.ud.editing.numbering import has_enhanced_arcs, only_copies_basic_arcs
from treecreeper.ud.tree import Anchor, Tree

Answer = Opinion | Marking | tuple[str, ...]


@dataclass(frozen=True)
class Dispute:
    """Over a stretch of tokens, over one word's analysis, or over a MISC attribute on a run of words."""

    span: Anchor
    # The word's number. None for tokens and attributes.
    word: int | None
    # Each rival's answer, or None where it lacks the word.
    answers: list[Answer | None]
    current: Answer
    # The unlocked cells that keep it open.
    marks: set[Cell]
    # The attribute's name, and the run's first and last word.
    marked: tuple[str, int, int] | None = None

    @property
    def is_real(self) -> bool:
        """The annotators differ, or gold differs from them in a way that nobody has decided."""
        held = set(self.answers) - {None}
        return len(held) > 1 or bool(self.marks and held - {self.current})

    @property
    def options(self) -> dict[Answer, list[int]]:
        """Each answer with the places of the rivals who gave it. Gold's own is one too, unless it lacks a head."""
        unfinished = isinstance(self.current, Opinion) and self.current.head is None
        given = self.answers if unfinished else [*self.answers, self.current]
        answers = dict.fromkeys(answer for answer in given if answer)
        return {answer: [place for place, other in enumerate(self.answers) if other == answer] for answer in answers}


def _token_marks(draft: Draft, span: Anchor) -> set[Cell]:
    return {cell for cell in draft.unlocked if cell.column == TOKENS and disputes.overlap(cell.word, span)}


def _over_attribute(draft: Draft, rivals: Sequence[Tree], attribute: Attribute) -> Iterator[Dispute]:
    tree, anchors = draft.tree, draft.tree.anchors()
    for first, last, answers in contested(attribute, tree, [*rivals, tree]):
        *theirs, ours = map(Marking, answers)
        span = Anchor(anchors[first - 1].start, anchors[last - 1].end, 0)
        marks = disputes.attribute_cells(tree, attribute, first, last) & draft.unlocked
        yield Dispute(span, None, [*theirs], ours, marks, (attribute.name, first, last))


def disputes_of(draft: Draft, rivals: Sequence[Tree], attributes: Sequence[Attribute]) -> list[Dispute]:
    """Those over tokens come first, and those over attributes last."""
    tree, found = draft.tree, []
    if not rivals:
        return []
    for stretch in disputes.token_disputes([*rivals, tree]):
        span, (*theirs, ours) = stretch.cell.word, stretch.readings
        found.append(Dispute(span, None, [*theirs], ours, _token_marks(draft, span)))
    rows = zip(tree.words, tree.anchors(), disputes.opinions_by_word(tree, rivals, attributes), strict=True)
    for number, (word, anchor, opinions) in enumerate(rows, 1):
        marks = {Cell(anchor, "head"), Cell(anchor, CHANGED)} & draft.unlocked
        found.append(Dispute(anchor, number, [*opinions], Opinion.of(word), marks))
    for attribute in attributes:
        found += _over_attribute(draft, rivals, attribute)
    return [dispute for dispute in found if dispute.is_real]


def is_offered(
    tree: Tree, rivals: Sequence[Tree], attributes: Sequence[Attribute], number: int, column: str, value: str
) -> bool:
    """Whether an annotator has this value for the word. It is then taken as it stands, like their whole tree."""
    opinions = (disputes.opinions(tree, rival, attributes).get(number) for rival in rivals)
    return any(getattr(opinion, column, None) == value for opinion in opinions)


def _heads(tree: Tree) -> dict[Anchor, Anchor | int | None]:
    anchors = tree.anchors()
    return {anchor: word.head and anchors[word.head - 1] for anchor, word in zip(anchors, tree.words, strict=True)}


def _follow_moves(draft: Draft, before: Tree, rivals: Sequence[Tree], attributes: Sequence[Attribute]) -> None:
    tree, were = draft.tree, _heads(before)
    moved = {
        anchor: number
        for number, (anchor, head) in enumerate(_heads(tree).items(), 1)
        if head != were.get(anchor) and all(Cell(anchor, column) in draft.unlocked for column in GUIDED_COLUMNS)
    }
    if not moved:
        return
    old = zip(were, before.words, disputes.opinions_by_word(before, rivals, attributes), strict=True)
    typed_in = {anchor for anchor, word, row in old if Opinion.of(word) not in row}
    rows = disputes.opinions_by_word(tree, rivals, attributes)
    for number in (number for anchor, number in moved.items() if anchor not in typed_in):
        disputes.take_whole_analysis(tree, number, tree.words[number - 1].head, rows[number - 1])


def follow_decision(draft: Draft, before: Tree, rivals: Sequence[Tree], attributes: Sequence[Attribute]) -> None:
    """An open word that an edit of gold has made or moved takes one annotator's whole analysis, and DEPS follow."""
    _follow_moves(draft, before, rivals, attributes)
    if any(test(before) != test(draft.tree) for test in (has_enhanced_arcs, only_copies_basic_arcs)):
        disputes.complete_deps(draft.tree, rivals)


def close_tokens(draft: Draft, start: int, end: int) -> None:
    draft.unlocked -= _token_marks(draft, Anchor(start, end, 0))


def close_all(draft: Draft, rivals: Sequence[Tree], attributes: Sequence[Attribute]) -> None:
    for dispute in disputes_of(draft, rivals, attributes):
        draft.unlocked -= dispute.marks
    draft.unlocked = {cell for cell in draft.unlocked if not cell.column.startswith((CHANGED, TOKENS, ATTRIBUTE))}
