"""An ensemble's opinion at every state of a path: the oracle's, its own best, or one that it samples to explore."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import torch
from more_itertools import chunked
from safetensors.numpy import load, save

from treecreeper.parser.batching import Indices
from treecreeper.parser.encoders.encoder import Features
from treecreeper.parser.optimization.checkpoints import made_once
from treecreeper.parser.optimization.loop import Trainer
from treecreeper.parser.progress import Progress
from treecreeper.parser.transitions.arc_hybrid import SHIFT, STEPS_PER_WORD
from treecreeper.parser.transitions.ensemble import Ensemble, Probabilities, likeliest
from treecreeper.parser.transitions.examples import Derivation

# The teacher's likeliest actions at a state. The others hold next to nothing, and would take most of the memory.
CHOICES = 16
_SHARD = 4000


class Question(NamedTuple):
    features: Features
    auxiliary: bool
    # Without a path, the teacher finds its own.
    path: Sequence[int] | None


def sampled(probabilities: Probabilities, chance: np.random.Generator) -> Indices:
    """One action for each row, by its probability. Forbidden actions have none, and are never drawn."""
    bounds = probabilities.cumsum(-1, dtype=np.float64)
    actions: Indices = (bounds <= chance.random((len(bounds), 1)) * bounds[:, -1:]).sum(-1)
    return actions


def answer_batch(teacher: Ensemble, batch: Sequence[Question], chance: np.random.Generator | None) -> list[Derivation]:
    counts = [STEPS_PER_WORD * len(question.features) for question in batch]
    paths, guided = np.full((max(counts), len(batch)), SHIFT), [question.path is not None for question in batch]
    for column, question in enumerate(batch):
        paths[: len(question.path or ()), column] = question.path or ()
    opinions: list[tuple[torch.Tensor, torch.Tensor]] = []

    def policy(probabilities: Probabilities) -> Indices:
        row: Indices = paths[len(opinions)]
        row[:] = np.where(guided, row, sampled(probabilities, chance) if chance else likeliest(probabilities))
        opinions.append(torch.from_numpy(probabilities).topk(min(CHOICES, probabilities.shape[1])))
        return row

    teacher.walk([question.features for question in batch], policy, [question.auxiliary for question in batch])
    shares, choices = (torch.stack(part, 1).numpy() for part in zip(*opinions, strict=True))
    weights = (shares / shares.sum(-1, keepdims=True)).astype(np.float16)
    return [
        Derivation(paths[:count, i].astype(np.int16), choices[i, :count].astype(np.int16), weights[i, :count])
        for i, count in enumerate(counts)
    ]


def answer(teacher: Ensemble, questions: Sequence[Question], trainer: Trainer, *, explore: bool) -> list[Derivation]:
    """Shards are kept with the trainer's checkpoints, so a run that starts again asks nothing twice."""
    # Sorted, so that a shard holds few sizes and so large batches.
    order = sorted(range(len(questions)), key=lambda index: len(questions[index].features))
    found = dict[int, Derivation]()
    for indices in chunked(order, _SHARD):
        start = len(found)
        shard = [questions[index] for index in indices]

        def make(shard: list[Question] = shard, start: int = start) -> bytes:
            chance = np.random.default_rng([trainer.seed, start]) if explore else None
            answers = dict[int, Derivation]()
            for batch in teacher.batches([question.features for question in shard]):
                trainer.report(Progress("teacher", start + len(answers), len(order)))
                answers.update(zip(batch, answer_batch(teacher, [shard[i] for i in batch], chance), strict=True))
            columns = zip(*(answers[i] for i in range(len(shard))), strict=True)
            return save(dict(zip(Derivation._fields, map(np.concatenate, columns), strict=True)))

        stored = load(made_once(trainer.checkpoints / f"answers from {start}.safetensors", make, trainer.report))
        ranges = pairwise(accumulate((STEPS_PER_WORD * len(question.features) for question in shard), initial=0))
        for index, (first, last) in zip(indices, ranges, strict=True):
            found[index] = Derivation(*(stored[name][first:last] for name in Derivation._fields))
    return [found[index] for index in range(len(questions))]
