"""What a word should be given, as weighted choices.

A gold cell is one choice of weight 1, a teacher's opinion is several, and a blank cell has weight 0.
So one loss serves full, partial and distilled annotation.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.glosses import UNLISTED
from treecreeper.parser.suggestions.probabilities import RELATION_CHOICES
from treecreeper.parser.vocabulary import TAG_COLUMNS, Treebank, Vocabulary
from treecreeper.ud.tree import Tree

CHOICES = 3
_SHAPES = {
    "head": (CHOICES,),
    "deprel": (CHOICES, RELATION_CHOICES),
    "upos": (CHOICES,),
    "lemma": (1,),
    "feats": (1,),
    "xpos": (1,),
}
Targets = NDArray[np.void]


@dataclass(slots=True)
class Example:
    features: NDArray[np.int32]
    targets: Targets
    size: int
    auxiliary: bool = False

    @property
    def words(self) -> int:
        return len(self.targets)


class TargetWriter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.ids = {
            column: {label: index for index, label in enumerate(vocabulary.labels(column))}
            for column in ("deprel", *TAG_COLUMNS)
        }
        self.attributes = vocabulary.attributes
        shapes = _SHAPES | {known.column: (1,) for known in self.attributes}
        self.dtype = np.dtype(
            [(column, np.int16, shape) for column, shape in shapes.items()]
            + [(f"{column}_weight", np.float16, shape) for column, shape in shapes.items()]
        )

    def certain(self, tree: Tree, treebank: Treebank) -> Targets:
        """The tree's own cells, each as the only choice."""
        targets = np.zeros(len(tree.words), self.dtype)
        targets["head"][:, 0] = [word.head or 0 for word in tree.words]
        targets["head_weight"][:, 0] = [word.head is not None for word in tree.words]
        for column, ids in self.ids.items():
            labels = (treebank.label(word, column) for word in tree.words)
            found = np.array([ids.get(label, ids.get(UNLISTED, -1)) if label else -1 for label in labels])
            first: tuple[slice | int, ...] = (slice(None), *[0] * len(_SHAPES[column]))
            targets[column][first] = found.clip(0)
            # A root's relation follows from its head, and no other word can have it.
            targets[f"{column}_weight"][first] = (
                (found > 0) & (targets["head"][:, 0] > 0) if column == "deprel" else found >= 0
            )
        for known in self.attributes:
            if treebank.teaches(known.attribute, tree):
                found = np.array([known.labels.index(n) if n in known.labels else -1 for n in known.of_words(tree)])
                targets[known.column][:, 0], targets[f"{known.column}_weight"][:, 0] = found.clip(0), found >= 0
        return targets
