"""A model that has learned from few trees parses the unannotated posts, and learns from what it is sure of."""

from collections.abc import Sequence

import numpy as np

from treecreeper.parser.encoders.pieces import pieces_of
from treecreeper.parser.graph.targets import TargetWriter
from treecreeper.parser.model import Model
from treecreeper.parser.training.recombination import Sentence
from treecreeper.parser.vocabulary import Treebank

# A head that has half of the probability counts for a sixteenth.
_DOUBT_POWER = 4


def own_labels(model: Model, posts: Sequence[str]) -> list[Sentence]:
    """Its best trees, and not its probabilities, from which it would learn nothing new."""
    trees = model.tokenize(posts)
    found = model.predictor.fill(trees, single_root=model.card.single_root, with_probabilities=True)
    writer, treebank = TargetWriter(model.vocabulary), Treebank("posts", trees)
    sentences = []
    for tree, probabilities in zip(trees, found, strict=True):
        if probabilities:
            targets = writer.certain(tree, treebank)
            sureness = probabilities.arcs[np.arange(len(targets)), targets["head"][:, 0]]
            targets["head_weight"][:, 0] *= sureness.clip(0.1) ** _DOUBT_POWER
            targets["deprel_weight"][:, 0, 0] *= sureness
            sentences.append((pieces_of(tree), targets))
    return sentences
