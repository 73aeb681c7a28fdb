"""From the logits of a MISC attribute to its values. Spans always come out well-formed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.attribute_labels import AttributeLabels
from treecreeper.parser.lemmas import folded
from treecreeper.ud.attributes import INSIDE, OUTSIDE
from treecreeper.ud.tree import Tree

Logits = NDArray[np.float32]
# Finite, so that a tree whose given values are ill-formed still has a best path.
_RULED_OUT, _AGAINST_GIVEN = -1e4, -1e6


def transitions(labels: Sequence[str]) -> Logits:
    """[label before, label]: `I-PER` follows only `B-PER` and `I-PER`."""
    allowed = [[not label.startswith(INSIDE) or before[2:] == label[2:] for label in labels] for before in labels]
    return np.where(allowed, 0, _RULED_OUT).astype(np.float32)


def best_path(logits: Logits, steps: Logits) -> list[int]:
    """Viterbi's algorithm over [words, labels]. The word before the first has label 0."""
    totals, pointers = steps[0] + logits[0], []
    for row in logits[1:]:
        ways = totals[:, None] + steps
        pointers.append(ways.argmax(0))
        totals = ways.max(0) + row
    path = [int(totals.argmax())]
    for pointer in reversed(pointers):
        path.append(int(pointer[path[-1]]))
    return path[::-1]


def _well_formed(known: AttributeLabels, tree: Tree, logits: Logits, steps: Logits) -> list[int]:
    """Argmax first, and Viterbi only where that breaks a span. The spans that the tree has are held fixed."""
    name = known.attribute.name
    if any(name in word.misc for word in tree.words):
        logits = logits.copy()
        for row, word, label in zip(logits, tree.words, known.of_words(tree), strict=True):
            if word.misc_value(name) is not None:
                row[:] = _AGAINST_GIVEN
                row[known.labels.index(label) if label in known.labels else 0] = 0
    best: list[int] = logits.argmax(-1).tolist()
    return best_path(logits, steps) if steps[[0, *best[:-1]], best].any() else best


def fill_attribute(known: AttributeLabels, trees: Sequence[Tree], logits: Logits) -> None:
    """Give values to the words that have none, from logits [sentences, words, labels]."""
    name, kind = known.attribute.name, known.attribute.kind
    steps = transitions(known.labels) if kind == "spans" else None
    for tree, padded in zip(trees, logits, strict=True):
        rows = padded[: len(tree.words)]
        chosen = rows.argmax(-1).tolist() if steps is None else _well_formed(known, tree, rows, steps)
        for word, index in zip(tree.words, chosen, strict=True):
            if not index:
                value = OUTSIDE if known.outside else None
            else:
                value = known.texts.get(folded(word.form)) if kind == "text" else known.labels[index]
            if value and word.misc_value(name) is None:
                known.attribute.set_value(word, value)
