"""Cuts each verb's projection into blocks of words, and says which of them may change places."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from treecreeper.parser.transitions.projective import projective
from treecreeper.ud.analysis.word_order import Clause, clauses, dependents
from treecreeper.ud.conventions.scheme import Clauses
from treecreeper.ud.synthetic import is_synthetic
from treecreeper.ud.text import is_punctuation
from treecreeper.ud.tree import Tree, Word, universal


class Block(NamedTuple):
    words: range
    moves: bool
    # Those of S, O and V that are in it.
    roles: str = ""

    def joined(self, following: "Block", *, moves: bool) -> "Block":
        return Block(range(self.words.start, following.words.stop), moves, self.roles + following.roles)


# The blocks of one verb, in their order in the sentence.
Projection = Sequence[Block]


def _spans(tree: Tree) -> tuple[list[list[int]], list[range]]:
    """Each word's dependents and the words below it, once crossing arcs are lifted."""
    heads = projective([word.head or 0 for word in tree.words])
    # A sentence's last marks stay last, whichever word they hang from.
    tops = Tree([Word(word.form, head=head) for word, head in zip(tree.words, heads, strict=True)])
    roots, is_final = tops.sentence_roots(), True
    for number in range(len(heads), 0, -1):
        is_final = is_final or roots[number - 1] != roots[number]
        is_final &= is_punctuation(tree.words[number - 1].form) and number not in heads and heads[number - 1] != 0
        if is_final:
            heads[number - 1] = tops.words[number - 1].head = roots[number - 1]
    spans = [range(number, number + 1) for number in range(len(heads) + 1)]
    for number in range(1, len(heads) + 1):
        for above in tops.ancestors(number):
            spans[above] = range(min(spans[above].start, number), max(spans[above].stop, number + 1))
    return dependents(heads), spans


class _Cutter:
    def __init__(self, tree: Tree, labels: Clauses) -> None:
        self.tree, self.labels = tree, labels
        self.below, self.spans = _spans(tree)
        # The words that continue a multiword token.
        self.bound = {number for token in tree.multiwords for number in range(token.first + 1, token.last + 1)}

    def cut(self, clause: Clause) -> Projection:
        heads = self.below[clause.verb]
        before = [head for head in heads if head < clause.verb]
        after = [head for head in heads if head > clause.verb]
        verb = Block(range(clause.verb, clause.verb + 1), True, "V")
        while before and self._leans_on_verb(before[-1], self.labels.before_verb):
            verb = self._block(before.pop(), clause).joined(verb, moves=True)
        while after and self._leans_on_verb(after[0], self.labels.after_verb):
            verb = verb.joined(self._block(after.pop(0), clause), moves=True)
        blocks = [*(self._block(head, clause) for head in before), verb, *(self._block(head, clause) for head in after)]
        return self._with_whole_tokens(self._with_marks(blocks))

    def _leans_on_verb(self, number: int, relations: list[str]) -> bool:
        word = self.tree.words[number - 1]
        return universal(word.deprel) in relations or word.upos in self.labels.particles

    def _block(self, number: int, clause: Clause) -> Block:
        word, labels = self.tree.words[number - 1], self.labels
        is_phrase = universal(word.deprel) in labels.subjects + labels.objects + labels.movable
        moves = is_phrase and number not in clause.complements and word.upos not in labels.particles
        # A lifted phrase moves among the phrases of its new head, but has no role there.
        return Block(self.spans[number], moves, clause.roles.get(number, ""))

    def _with_marks(self, blocks: list[Block]) -> list[Block]:
        """Punctuation between two blocks that move goes with the first, or with the second if it opens something."""
        result: list[Block] = []
        waiting = None
        for block, following in zip(blocks, [*blocks[1:], None], strict=True):
            form = self.tree.words[block.words.start - 1].form
            is_mark = len(block.words) == 1 and not block.moves and is_punctuation(form)
            if waiting:
                block, waiting = waiting.joined(block, moves=True), None
            if not (is_mark and result and result[-1].moves and following and following.moves):
                result.append(block)
            elif unicodedata.category(form[0]) in ("Ps", "Pi"):
                waiting = block
            else:
                result[-1] = result[-1].joined(block, moves=True)
        return result

    def _with_whole_tokens(self, blocks: list[Block]) -> list[Block]:
        result = blocks[:1]
        for block in blocks[1:]:
            if block.words.start in self.bound:
                result[-1] = result[-1].joined(block, moves=result[-1].moves and block.moves)
            else:
                result.append(block)
        return [
            block._replace(moves=False) if {block.words.start, block.words.stop} & self.bound else block
            for block in result
        ]


def moving(projection: Projection) -> int:
    return sum(block.moves for block in projection)


def projections(tree: Tree, labels: Clauses) -> list[Projection]:
    """Those with something to permute. A tree that is synthetic or partly annotated has none."""
    if is_synthetic(tree) or not tree.is_complete:
        return []
    cutter = _Cutter(tree, labels)
    return [blocks for clause in clauses(tree, labels) if moving(blocks := cutter.cut(clause)) > 1]


def can_scramble(trees: Iterable[Tree], labels: Clauses) -> bool:
    return any(projections(tree, labels) for tree in trees)


def word_order(length: int, arrangements: Iterable[Projection]) -> list[int]:
    """The old numbers of a sentence's words, with the blocks of some projections in these orders."""
    order = list(range(1, length + 1))
    # Inner projections first: each then still lies within its old stretch of the sentence.
    for blocks in sorted(arrangements, key=lambda blocks: sum(len(block.words) for block in blocks)):
        words = [order[number - 1] for block in blocks for number in block.words]
        start = min(block.words.start for block in blocks) - 1
        order[start : start + len(words)] = words
    return order
