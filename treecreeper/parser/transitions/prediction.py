"""Runs the tagger and a transition parser over tokenized trees, and fills in their blank cells."""

from collections.abc import Collection, Sequence

import numpy as np

from treecreeper.parser.encoders.character_encoder import Tagging
from treecreeper.parser.encoders.pieces import pieces_of
from treecreeper.parser.suggestions.decoding import best_tree
from treecreeper.parser.suggestions.mending import Mender, open_cells
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.parser.transitions.ensemble import Ensemble, likeliest
from treecreeper.parser.transitions.feature_parser import FeatureParser
from treecreeper.parser.transitions.pseudo_projective import recover
from treecreeper.ud.conventions.grammar import Grammar
from treecreeper.ud.editing.edits import UNSPECIFIED_RELATION
from treecreeper.ud.tree import BLANK, Tree, Word


def fill_tags(trees: Sequence[Tree], tagging: Tagging) -> None:
    untagged = [tree for tree in trees if any(word.upos == BLANK for word in tree.words)]
    for tree, tags in zip(untagged, tagging([pieces_of(tree) for tree in untagged]), strict=True):
        for word, tag in zip(tree.words, tags, strict=True):
            if word.upos == BLANK:
                word.upos = tag


class TransitionPredictor:
    def __init__(self, ensemble: Ensemble, tagging: Tagging, relations: Sequence[str]) -> None:
        self.ensemble, self.tagging, self.relations = ensemble, tagging, relations
        self.lowers_arcs = isinstance(ensemble.members[0], FeatureParser)

    def of_member(self, number: int) -> "TransitionPredictor":
        return TransitionPredictor(Ensemble([self.ensemble.members[number - 1]]), self.tagging, self.relations)

    def fill(
        self,
        trees: Sequence[Tree],
        *,
        single_root: bool,
        grammar: Grammar | None = None,
        with_probabilities: bool = False,
        unwanted: Collection[str] = (),
    ) -> list[Probabilities | None]:
        """Annotate the trees in place, around the cells that they have. A greedy parser has no probabilities."""
        if not trees:
            return []
        free = [*map(open_cells, trees)]
        fill_tags(trees, self.tagging)
        pieces = [pieces_of(tree) for tree in trees]
        features = self.ensemble.encoder.prepare(pieces, [[word.upos for word in tree.words] for tree in trees])
        for batch in self.ensemble.batches(features):
            parsed = self.ensemble.walk([features[i] for i in batch], likeliest, single_root=single_root)
            for index, heads, ids in zip(batch, parsed.heads.tolist(), parsed.relations.tolist(), strict=True):
                words = trees[index].words
                self._write(words, heads[1 : len(words) + 1], ids[1 : len(words) + 1], single_root=single_root)
                if grammar:
                    Mender(trees[index], None, free[index], grammar, single_root).mend()
        return [None] * len(trees)

    def _write(self, words: list[Word], heads: list[int], relations: list[int], *, single_root: bool) -> None:
        labels = [self.relations[relation] for relation in relations]
        heads, labels = recover(heads, labels) if self.lowers_arcs else (heads, labels)
        if given := {number: word.head for number, word in enumerate(words, 1) if word.head is not None}:
            # The tree that keeps the given heads and the most of the parser's.
            votes = np.zeros((len(words), len(words) + 1))
            votes[np.arange(len(words)), heads] = 1
            heads = best_tree(votes, single_root=single_root, fixed=given)
        for word, head, relation, label in zip(words, heads, relations, labels, strict=True):
            word.head = head
            if word.deprel == BLANK:
                word.deprel = (label if relation else UNSPECIFIED_RELATION) if head else self.relations[0]
