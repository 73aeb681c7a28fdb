"""Fills in the blank cells of tokenized trees from a network's logits. No torch."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property, partial

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.card import Card
from treecreeper.parser.graph.attributes import fill_attribute
from treecreeper.parser.graph.beliefs import Beliefs, JoinedBeliefs
from treecreeper.parser.graph.confidence import rate_words
from treecreeper.parser.graph.morphology import BatchInflector
from treecreeper.parser.graph.scores import Logits, Scores
from treecreeper.parser.suggestions.decoding import are_trees, best_tree
from treecreeper.parser.suggestions.mending import Mender, needs_mending, open_cells
from treecreeper.parser.suggestions.morphology import Morphology
from treecreeper.parser.suggestions.probabilities import (
    RELATION_CHOICES,
    Probabilities,
    Shortlist,
    for_every_arc,
    likeliest,
    likeliest_heads,
)
from treecreeper.parser.vocabulary import Vocabulary
from treecreeper.ud.conventions.grammar import Grammar
from treecreeper.ud.editing.edits import JOINING_RELATION, UNSPECIFIED_RELATION
from treecreeper.ud.tree import BLANK, Tree

# Arc scores grow with the square of the length, so longer posts are parsed in windows.
WINDOW = 300
_SENTENCE_ENDS = frozenset(".!?…।")


def _windows(tree: Tree) -> list[tuple[int, int]]:
    edges = [0]
    while len(tree.words) - edges[-1] > WINDOW:
        ends = range(edges[-1] + WINDOW, edges[-1] + WINDOW // 2, -1)
        edges.append(next((end for end in ends if tree.words[end - 1].form[-1] in _SENTENCE_ENDS), ends[0]))
    return list(zip(edges, [*edges[1:], len(tree.words)], strict=True))


class Predictor(ABC):
    def __init__(self, vocabulary: Vocabulary, card: Card) -> None:
        self.vocabulary, self.card = vocabulary, card
        self._morphology = cache(partial(Morphology, vocabulary))

    @abstractmethod
    def scored(self, trees: Sequence[Tree]) -> Iterator[tuple[list[int], Scores]]:
        """Each batch's places among the trees, and its logits."""

    def fill(
        self,
        trees: Sequence[Tree],
        *,
        single_root: bool,
        grammar: Grammar | None = None,
        with_probabilities: bool = False,
        unwanted: Collection[str] = (),
    ) -> list[Probabilities | None]:
        """Annotate the trees in place, around the cells that they have. A tree past `WINDOW` has no probabilities.

        No time need be spent on the `unwanted` columns.
        """
        found: list[Probabilities | None] = [None] * len(trees)
        short = [index for index, tree in enumerate(trees) if len(tree.words) <= WINDOW]
        for batch, scores in self.scored([trees[index] for index in short]):
            members = [trees[short[i]] for i in batch]
            free = [*map(open_cells, members)] if grammar else []
            beliefs = self._beliefs(members, scores, single_root=single_root)
            inflector = BatchInflector(self._morphology(grammar), scores, unwanted)
            self._write(members, beliefs, inflector, single_root=single_root)
            for known in self.vocabulary.attributes:
                fill_attribute(known, members, scores.tags(known.column))
            # Most trees break no rule, and so need no probabilities.
            broken = [row for row, tree in enumerate(members) if needs_mending(tree, grammar)] if grammar else []
            if with_probabilities:
                weighed = dict(enumerate(self._probabilities(beliefs, inflector.shortlists(self.card.temperatures))))
                for row, probabilities in weighed.items():
                    found[short[batch[row]]] = probabilities
            elif broken:
                few = self._beliefs([members[row] for row in broken], scores.only(broken), single_root=single_root)
                weighed = dict(zip(broken, self._probabilities(few, {}), strict=True))
            for row in broken:
                assert grammar
                inflect = partial(inflector.inflect, row)
                Mender(members[row], weighed[row], free[row], grammar, single_root, inflect).mend()
            rate_words(members, beliefs, self.vocabulary)
        for tree in trees:
            if len(tree.words) > WINDOW:
                self._fill_long(tree, grammar, single_root=single_root)
        return found

    def _fill_long(self, tree: Tree, grammar: Grammar | None, *, single_root: bool) -> None:
        windows, free = _windows(tree), open_cells(tree)
        parts = [Tree(tree.words[start:end]).without_annotation() for start, end in windows]
        self.fill(parts, single_root=single_root, grammar=grammar)
        for (start, _), part in zip(windows, parts, strict=True):
            for number, guess in enumerate(part.words, start + 1):
                word = tree.words[number - 1]
                for column in ("lemma", "upos", "xpos", "feats"):
                    if getattr(word, column) == BLANK:
                        setattr(word, column, getattr(guess, column))
                # The guess began with the word's MISC, and has gained the attributes.
                word.misc = guess.misc
                if word.head is None:
                    head = start + guess.head if guess.head else 0
                    word.head = 0 if number in tree.ancestors(head) else head
                if word.deprel == BLANK and not word.head:
                    word.deprel = self.vocabulary.deprel[0]
                elif word.deprel == BLANK:
                    word.deprel = guess.deprel if guess.head else UNSPECIFIED_RELATION
        if single_root:
            first, *others = tree.roots
            for number in others:
                tree.words[number - 1].head, tree.words[number - 1].deprel = first, JOINING_RELATION
        if grammar:
            Mender(tree, None, free, grammar, single_root).mend()

    def _beliefs(self, trees: Sequence[Tree], scores: Scores, *, single_root: bool) -> Beliefs:
        relations = self.vocabulary.deprel
        if single_root and not self.card.single_root and JOINING_RELATION in relations:
            return JoinedBeliefs(trees, scores, self.card.temperatures, relations.index(JOINING_RELATION))
        return Beliefs(trees, scores, self.card.temperatures)

    def _write(self, trees: list[Tree], beliefs: Beliefs, inflector: BatchInflector, *, single_root: bool) -> None:
        names, scores = self.vocabulary, beliefs.scores
        words = [word for tree in trees for word in tree.words]
        is_word = np.arange(beliefs.arcs.shape[1]) < np.array(scores.lengths)[:, None]
        heads = _decode(trees, beliefs.arcs, is_word, single_root=single_root)

        def best(logits: Logits, labels: list[str]) -> list[str]:
            chosen: list[str] = np.array(labels, object)[logits.argmax(-1)[is_word]].tolist()
            return chosen

        relations = best(beliefs.relation_ranks(heads[..., None])[:, :, 0], names.deprel)
        blanks = [BLANK] * len(words)
        guesses = best(scores.tags("upos"), names.upos) if names.upos else blanks
        tags = [guess if word.upos == BLANK else word.upos for word, guess in zip(words, guesses, strict=True)]
        own_tags = best(scores.tags("xpos"), names.xpos) if names.xpos else blanks
        columns = heads[is_word].tolist(), relations, tags, own_tags, *inflector.inflect_all(words, tags, is_word)
        for word, head, deprel, upos, xpos, lemma, feats in zip(words, *columns, strict=True):
            word.head = head
            if word.deprel == BLANK:
                word.deprel = deprel
            # Beside a given tag, a blank FEATS means that the word has none.
            if word.upos == BLANK and word.feats == BLANK:
                word.feats = feats
            word.upos = upos
            if word.lemma == BLANK:
                word.lemma = lemma
            if word.xpos == BLANK:
                word.xpos = xpos

    @cached_property
    def _labels_key(self) -> int:
        return self.vocabulary.labels_key()

    @cached_property
    def _tag_given_relation(self) -> NDArray[np.float32]:
        names = self.vocabulary
        counts = np.array(
            [[names.tags_by_relation.get(deprel, {}).get(tag, 0) for tag in names.upos] for deprel in names.deprel],
            np.float32,
        )
        shares: NDArray[np.float32] = counts / counts.sum(axis=1, keepdims=True).clip(1)
        return shares

    def _probabilities(self, beliefs: Beliefs, shortlists: dict[str, Shortlist]) -> list[Probabilities]:
        names, scores, heads = self.vocabulary, beliefs.scores, beliefs.heads()
        kept = likeliest_heads(heads)
        relations = beliefs.relations(kept)
        ids, shares = for_every_arc(kept, *likeliest(relations, RELATION_CHOICES))
        tag_shares = beliefs.tags() if names.upos else heads[..., :0]
        return [
            Probabilities(
                names.upos,
                names.deprel,
                heads[i, :n, : n + 1],
                tag_shares[i, :n],
                ids[i, :n, : n + 1],
                shares[i, :n, : n + 1],
                self._tag_given_relation,
                {column: Shortlist(each.ids[i, :n], each.shares[i, :n]) for column, each in shortlists.items()},
                self._labels_key,
            )
            for i, n in enumerate(scores.lengths)
        ]


def _decode(trees: list[Tree], arcs: Logits, is_word: NDArray[np.bool_], *, single_root: bool) -> NDArray[np.int64]:
    """Each word's best head, and the tree algorithm only where those are no tree or some heads are given."""
    heads: NDArray[np.int64] = np.where(is_word, arcs.argmax(-1), 1)
    is_open = ~are_trees(heads, single_root=single_root)
    is_open[[row for row, tree in enumerate(trees) for word in tree.words if word.head is not None]] = True
    for row in np.flatnonzero(is_open).tolist():
        words = trees[row].words
        given = {number: word.head for number, word in enumerate(words, 1) if word.head is not None}
        count = len(words)
        heads[row, :count] = best_tree(arcs[row, :count, : count + 1], single_root=single_root, fixed=given)
    return heads
