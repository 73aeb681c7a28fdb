"""What a transition parser learns from: a path of actions, and weighted choices at each state along it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from treecreeper.parser.batching import Indices
from treecreeper.parser.encoders.encoder import Features
from treecreeper.parser.graph.network import cross_entropy
from treecreeper.parser.transitions import arc_hybrid
from treecreeper.parser.transitions.projective import projective
from treecreeper.ud.tree import Tree

Oracle = Callable[[Sequence[int], Sequence[int]], list[int] | None]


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
class TransitionExample:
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


class Paths(NamedTuple):
    """A derivation for each example of a batch."""

    derivations: list[Derivation]
    # [steps, sentences], and the places of that grid that are steps of a derivation.
    actions: Indices
    places: Indices

    @classmethod
    def draw(cls, batch: Sequence[TransitionExample], idle: int) -> "Paths":
        """`idle` is the action of a sentence that is finished."""
        derivations = [example.draw() for example in batch]
        counts = [len(derivation.actions) for derivation in derivations]
        places = np.concatenate([np.arange(count) * len(batch) + column for column, count in enumerate(counts)])
        actions = np.full((max(counts), len(batch)), idle)
        actions.put(places, np.concatenate([derivation.actions for derivation in derivations]))
        return cls(derivations, actions, places)

    def loss(self, logits: torch.Tensor) -> torch.Tensor:
        """The logits are at `places`, and then at any padding."""
        choices = torch.from_numpy(np.concatenate([derivation.choices for derivation in self.derivations]))
        weights = torch.from_numpy(np.concatenate([derivation.weights for derivation in self.derivations]))
        return cross_entropy(logits[: len(self.places)], choices.to(logits.device, torch.int64), weights.to(logits))


def gold_actions(tree: Tree, relations: Sequence[str], oracle: Oracle = arc_hybrid.oracle) -> list[int] | None:
    """The oracle's path to the tree, with crossing arcs lifted. None for a tree that is partly annotated."""
    if not tree.is_complete or any(word.head and word.deprel not in relations[1:] for word in tree.words):
        return None
    heads = [word.head or 0 for word in tree.words]
    ids = [relations.index(word.deprel) if word.head else 0 for word in tree.words]
    return oracle(heads, ids) or oracle(projective(heads), ids)
