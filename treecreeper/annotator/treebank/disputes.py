"""Where the submitted trees of one tweet differ, and the tree that holds all that they agree on."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from treecreeper.annotator.store.tables import Annotation, State, Tweet
from treecreeper.annotator.treebank.layers import GUIDED_COLUMNS, Draft
from treecreeper.parser.suggestions.decoding import best_tree
from treecreeper.parser.suggestions.probabilities import RELATION_CHOICES, Probabilities
from treecreeper.ud.attributes import Attribute, Span
from treecreeper.ud.conventions.cell_fixes import clear_copied_deps, fill_deps
from treecreeper.ud.editing.attribute_spans import contested
from treecreeper.ud.editing.changes import Cell, changed_cells
from treecreeper.ud.editing.edits import UNSPECIFIED_RELATION, write_arc
from treecreeper.ud.editing.numbering import copied_arc, enhanced_arcs, has_enhanced_arcs, set_enhanced_arcs
from treecreeper.ud.tree import BLANK, Anchor, Tree, Word

# Besides its columns, a gold draft's unlocked cells can be a stretch whose tokens are undecided,
# a word that an annotator has changed since the gold tree was made, or a word's undecided MISC attribute.
TOKENS, CHANGED, ATTRIBUTE = "tokens", "changed", "misc:"
_UNVOTED = 1e-4
# Scores in the merge: no majority outweighs an arc that nobody gave, and a tie's winner outweighs no vote.
_NEVER, _TIE_BREAK = -1e5, 1e-5


class Opinion(NamedTuple):
    """One annotator's analysis of a word. `head` is a number in the tree being adjudicated."""

    head: int | None
    deprel: str
    upos: str
    lemma: str
    xpos: str
    feats: str
    misc: str
    deps: str

    @classmethod
    def of(cls, word: Word) -> "Opinion":
        return cls(word.head, word.deprel, word.upos, word.lemma, word.xpos, word.feats, word.misc, word.deps)


class Marking(NamedTuple):
    """One annotator's spans of a MISC attribute over some words of the tree being adjudicated."""

    spans: tuple[Span, ...]


@dataclass(frozen=True)
class TokenDispute:
    start: int
    end: int
    # Each annotator's words there. Those of a multiword token are joined by "+".
    readings: list[tuple[str, ...]]

    @property
    def cell(self) -> Cell:
        return Cell(Anchor(self.start, self.end, 0), TOKENS)


def word_lines(block: str) -> str:
    return "\n".join(line for line in block.split("\n") if not line.startswith("#"))


def mark(db: Session, tweet_ids: Sequence[int]) -> None:
    """Record on each tweet whether its submitted trees differ."""
    versions = defaultdict(set)
    submitted = Annotation.user_id.is_not(None), Annotation.state == State.SUBMITTED, ~Annotation.practice
    query = select(Annotation.tweet_id, Annotation.conllu).where(Annotation.tweet_id.in_(tweet_ids), *submitted)
    for tweet_id, block in db.execute(query):
        versions[tweet_id].add(word_lines(block))
    db.execute(update(Tweet), [{"id": tweet_id, "disputed": len(versions[tweet_id]) > 1} for tweet_id in tweet_ids])


def reading(tree: Tree, start: int, end: int) -> tuple[str, ...]:
    tokens = (token for token in tree.tokens() if token.end > start and token.start < end)
    return tuple("+".join(word.form for word in tree.words[token.first - 1 : token.last]) for token in tokens)


def token_disputes(rivals: Sequence[Tree]) -> list[TokenDispute]:
    if len({(*tree.anchors(), *(word.form for word in tree.words)) for tree in rivals}) < 2:
        return []
    shared = set.intersection(*({token.end for token in tree.tokens()} for tree in rivals))
    stretches = (
        TokenDispute(start, end, [reading(tree, start, end) for tree in rivals])
        for start, end in pairwise([0, *sorted(shared)])
    )
    return [stretch for stretch in stretches if len(set(stretch.readings)) > 1]


def overlap(one: Anchor, other: Anchor) -> bool:
    return one.start < other.end and other.start < one.end


def attribute_cells(tree: Tree, attribute: Attribute, first: int, last: int) -> set[Cell]:
    return {Cell(anchor, ATTRIBUTE + attribute.name) for anchor in tree.anchors()[first - 1 : last]}


def _contested_cells(tree: Tree, others: Sequence[Tree], attributes: Sequence[Attribute]) -> set[Cell]:
    return {
        cell
        for attribute in attributes
        for stretch in contested(attribute, tree, others)
        for cell in attribute_cells(tree, attribute, stretch.first, stretch.last)
    }


def changed_since(gold: Tree, before: Tree, rival: Tree, attributes: Sequence[Attribute] = ()) -> set[Cell]:
    """What to decide again, where an annotator's tree has gone from `before` to something that gold lacks."""
    changed = changed_cells(before, rival) & changed_cells(gold, rival)
    respelled = [cell.word for cell in changed if cell.column == "form"]
    stretches = (dispute.cell for dispute in token_disputes([gold, rival]))
    tokens = {stretch for stretch in stretches if any(overlap(stretch.word, word) for word in respelled)}
    marked = _contested_cells(gold, [before, rival], attributes) & _contested_cells(gold, [gold, rival], attributes)
    return tokens | marked | {Cell(cell.word, CHANGED) for cell in changed}


def _misc_beside(theirs: Word, ours: Word, attributes: Sequence[Attribute]) -> str:
    """Their MISC with our values of the attributes, which are decided apart from the word's analysis."""
    mixed, rest = theirs.copy(), ours.copy()
    for attribute in attributes:
        mixed.set_misc(attribute.name, None)
        rest.set_misc(attribute.name, None)
    if mixed.misc == rest.misc:
        return ours.misc
    for attribute in attributes:
        attribute.set_value(mixed, ours.misc_value(attribute.name))
    return mixed.misc


def _own_deps(word: Word, renumber: Callable[[int], int]) -> str | None:
    """What DEPS says beyond the basic arc, if anything, with the numbers of another tree."""
    if word.deps in (BLANK, copied_arc(word.head, word.deprel)):
        return None
    moved = word.copy()
    # An empty node's id starts with the number of the word before it.
    arcs = [(*head.partition("."), label) for head, label in enhanced_arcs(word)]
    if any(renumber(int(number)) != int(number) for number, *_ in arcs):
        set_enhanced_arcs(moved, [(f"{renumber(int(n))}{dot}{index}", label) for n, dot, index, label in arcs])
    return moved.deps


def opinions(tree: Tree, rival: Tree, attributes: Sequence[Attribute] = ()) -> dict[int, Opinion]:
    """The rival's analysis of each word of `tree` that it has too.

    Blank DEPS and a copy of the basic arc say the same, and both are written as `tree` would write them.
    """
    ours, theirs = tree.anchors(), rival.anchors()
    numbers = {anchor: number for number, anchor in enumerate(ours, 1)}

    def nearest(anchor: Anchor) -> int:
        return numbers.get(anchor) or next(n for n, other in enumerate(ours, 1) if other.end > anchor.start)

    def renumber(their_number: int) -> int:
        return nearest(theirs[their_number - 1]) if 0 < their_number <= len(theirs) else their_number

    found, is_enhanced = {}, has_enhanced_arcs(tree)
    for their_number, (anchor, word) in enumerate(zip(theirs, rival.words, strict=True), 1):
        if number := numbers.get(anchor):
            head = next((n for above in rival.ancestors(their_number) if (n := renumber(above)) != number), 0)
            deps = _own_deps(word, renumber) or (copied_arc(head, word.deprel) if is_enhanced else BLANK)
            misc = _misc_beside(word, tree.words[number - 1], attributes) if attributes else word.misc
            found[number] = Opinion(head, word.deprel, word.upos, word.lemma, word.xpos, word.feats, misc, deps)
    return found


def opinions_by_word(
    tree: Tree, rivals: Sequence[Tree], attributes: Sequence[Attribute] = ()
) -> list[list[Opinion | None]]:
    each = [opinions(tree, rival, attributes) for rival in rivals]
    return [[found.get(number) for found in each] for number in range(1, len(tree.words) + 1)]


def votes(tree: Tree, rivals: Sequence[Tree], root_relation: str) -> Probabilities:
    """The annotators' choices in the shape of a model's probabilities, so that one decoder serves both."""
    by_word = [[opinion for opinion in row if opinion] for row in opinions_by_word(tree, rivals)]
    relations = [root_relation, UNSPECIFIED_RELATION, *sorted({opinion.deprel for row in by_word for opinion in row})]
    tags = sorted({opinion.upos for row in by_word for opinion in row} | {word.upos for word in tree.words})
    count = len(by_word)
    arcs = np.full((count, count + 1), _UNVOTED, np.float32)
    tag_shares = np.zeros((count, len(tags)), np.float32)
    # An arc that nobody chose has the unspecified relation, or to the root the root's.
    ids = np.full((count, count + 1, RELATION_CHOICES), relations.index(UNSPECIFIED_RELATION), np.int64)
    ids[:, 0] = relations.index(root_relation)
    shares = np.zeros(ids.shape, np.float32)
    shares[..., 0] = 1
    for index, row in enumerate(by_word):
        tag_shares[index, tags.index(tree.words[index].upos)] = _UNVOTED
        for opinion in row:
            arcs[index, opinion.head] += 1 / len(row)
            tag_shares[index, tags.index(opinion.upos)] += 1 / len(row)
            labels = Counter(other.deprel for other in row if other.head == opinion.head)
            for place, (deprel, times) in enumerate(labels.most_common(RELATION_CHOICES)):
                ids[index, opinion.head, place] = relations.index(deprel)
                shares[index, opinion.head, place] = times / labels.total()
    return Probabilities(
        tags, relations, arcs, tag_shares, ids, shares, np.ones((len(relations), len(tags)), np.float32)
    )


def disputed_cells(tree: Tree, rivals: Sequence[Tree], attributes: Sequence[Attribute] = ()) -> set[Cell]:
    """A word that the annotators do not analyse alike is open as a whole."""
    return _contested_cells(tree, rivals, attributes) | {
        Cell(anchor, column)
        for anchor, row in zip(tree.anchors(), opinions_by_word(tree, rivals, attributes), strict=True)
        if len(set(row) - {None}) > 1
        for column in GUIDED_COLUMNS
    }


def _most_shared(candidates: Sequence[Opinion], row: Sequence[Opinion]) -> Opinion:
    """The first of those whose cells have the most votes."""
    cell_votes = Counter(cell for opinion in row for cell in enumerate(opinion))
    return max(candidates, key=lambda opinion: sum(cell_votes[cell] for cell in enumerate(opinion)))


def take_whole_analysis(tree: Tree, number: int, head: int | None, row: Sequence[Opinion | None]) -> None:
    """Of one annotator who gave the word this head. Votes cell by cell could give an analysis that nobody chose."""
    held = [opinion for opinion in row if opinion]
    if candidates := [opinion for opinion in held if opinion.head == head]:
        for column, cell in _most_shared(candidates, held)._asdict().items():
            setattr(tree.words[number - 1], column, cell)


def complete_deps(tree: Tree, rivals: Sequence[Tree]) -> None:
    """One enhanced arc needs DEPS on every word. Mere copies of the basic arcs stay if all annotators have DEPS."""
    if has_enhanced_arcs(tree):
        fill_deps(tree)
        if not all(map(has_enhanced_arcs, rivals)):
            clear_copied_deps(tree)


def _voted_heads(tree: Tree, rivals: Sequence[Tree], root_relation: str, *, single_root: bool) -> list[int]:
    """Ties go to the heads that `tree` has."""
    shares = votes(tree, rivals, root_relation).arcs.astype(np.float64)
    scores = np.where(shares > np.float32(_UNVOTED), np.log(shares), _NEVER)
    scores[np.arange(len(scores)), [word.head or 0 for word in tree.words]] += _TIE_BREAK
    return best_tree(scores, single_root=single_root and all(len(rival.roots) == 1 for rival in rivals))


def merge(
    rivals: Sequence[Tree], attributes: Sequence[Attribute] = (), *, single_root: bool, root_relation: str
) -> Draft:
    """A tree in which each word has the analysis that most annotators share. What is disputed is left unlocked."""
    tokenizations = Counter(tuple(tree.anchors()) for tree in rivals)
    # All ties go to the first, so that phrases are not mixed either. Only its empty nodes reach gold.
    rivals = sorted(rivals, key=lambda rival: (-tokenizations[tuple(rival.anchors())], not rival.empty_nodes))
    tree = rivals[0].copy()
    unlocked = disputed_cells(tree, rivals, attributes) | {dispute.cell for dispute in token_disputes(rivals)}
    if unlocked:
        heads = _voted_heads(tree, rivals, root_relation, single_root=single_root)
        for number, (head, row) in enumerate(zip(heads, opinions_by_word(tree, rivals, attributes), strict=True), 1):
            # This stays only where the annotators' arcs make no tree, as in partial ones that were imported.
            write_arc(tree, number, head, UNSPECIFIED_RELATION if head else root_relation)
            take_whole_analysis(tree, number, head, row)
    if len(rivals) > 1:
        complete_deps(tree, rivals)
    for attribute in attributes:
        for first, last, answers in contested(attribute, tree, rivals):
            attribute.replace(tree, first, last, Counter(answers).most_common(1)[0][0])
    return Draft(tree, unlocked)
