"""What a transition parser learns from: a path of actions, and weighted choices at each state along it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from treecreeper.parser.encoders import Features
from treecreeper.parser.transitions.arc_hybrid import oracle
from treecreeper.parser.transitions.projective import projective
from treecreeper.ud.tree import Tree


class Derivation(NamedTuple):
    # [steps]
    actions: NDArray[np.int16]
    # [steps, choices]
    choices: NDArray[np.int16]
    weights: NDArray[np.float16]

    @classmethod
    def certain(cls, actions: Sequence[int]) -> "Derivation":
        path = np.array(actions, np.int16)
        return cls(path, path[:, None], np.ones((len(path), 1), np.float16))

    def interpolated(self, alpha: float) -> "Derivation":
        """Equation 1 of Liu et al. 2018: `alpha` of the weight stays with a teacher, and the rest goes to the path."""
        own = np.full((len(self.actions), 1), 1 - alpha, np.float16)
        weights = np.hstack([(alpha * self.weights).astype(np.float16), own])
        return Derivation(self.actions, np.hstack([self.choices, self.actions[:, None]]), weights)


@dataclass(slots=True)
class Lesson:
    features: Features
    derivations: Sequence[Derivation]
    size: int
    auxiliary: bool = False

    @property
    def words(self) -> int:
        return len(self.features)

    def draw(self) -> Derivation:
        """By torch's generator, which the trainer seeds at each step."""
        return self.derivations[int(torch.randint(len(self.derivations), ())) if len(self.derivations) > 1 else 0]


def gold_actions(tree: Tree, relations: Sequence[str]) -> list[int] | None:
    """The oracle's path to the tree, with crossing arcs lifted. None for a tree that is partly annotated."""
    if not tree.is_complete or any(word.head and word.deprel not in relations[1:] for word in tree.words):
        return None
    heads = [word.head or 0 for word in tree.words]
    ids = [relations.index(word.deprel) if word.head else 0 for word in tree.words]
    return oracle(heads, ids) or oracle(projective(heads), ids)
