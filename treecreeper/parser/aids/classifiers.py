"""What the aids' networks share: words in, and a class out for each word or each sentence."""

import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from treecreeper.parser import hardware
from treecreeper.parser.batching import batches
from treecreeper.parser.encoders.encoder import Encoder, Features, RecurrentEncoder
from treecreeper.parser.optimization.loop import Course, Trainer
from treecreeper.parser.progress import Report
from treecreeper.parser.recipe import Schedule

# The class of a word that teaches nothing.
UNKNOWN = -100


@dataclass(slots=True)
class Case:
    features: Features
    size: int
    classes: Sequence[int]
    auxiliary: bool

    @property
    def words(self) -> int:
        return len(self.features)


class Classifier(nn.Module, ABC):
    # What a sentence's first decision counts for in learning, beside each of the others.
    first_weight = 1

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    @abstractmethod
    def forward(self, batch: Sequence[Features], auxiliary: Sequence[bool] = ()) -> Tensor:
        """[sentences, decisions, classes], for sentences of one size."""

    def cases(
        self, sentences: Sequence[Sequence[str]], classes: Sequence[Sequence[int]], *, auxiliary: bool = False
    ) -> list[Case]:
        rows = zip(self.encoder.prepare(sentences), classes, strict=True)
        return [Case(features, self.encoder.size(features), own, auxiliary) for features, own in rows]

    def loss(self, batch: list[Case]) -> Tensor:
        logits = self([case.features for case in batch], [case.auxiliary for case in batch]).float()
        rows = [[*case.classes, *[UNKNOWN] * (logits.shape[1] - len(case.classes))] for case in batch]
        wanted = torch.tensor(rows, device=logits.device)
        losses = nn.functional.cross_entropy(logits.mT, wanted, ignore_index=UNKNOWN, reduction="none")
        return self.first_weight * losses[:, 0].sum() + losses[:, 1:].sum()

    def fit(self, stage: str, course: Course[Case], schedule: Schedule, seed: int, report: Report) -> None:
        """No checkpoint is kept."""
        with tempfile.TemporaryDirectory() as workshop, hardware.threads(self.encoder.threads):
            Trainer(Path(workshop), seed, report).fit(stage, self, self.loss, course, schedule, dict)
        self.settled()

    def settled(self) -> Self:
        """On the device and in the precision in which it runs best."""
        if isinstance(self.encoder, RecurrentEncoder):
            return self.to("cpu", torch.float32)
        return self.to(hardware.device(), hardware.precision())

    @torch.inference_mode()
    def probabilities(self, sentences: Sequence[Sequence[str]]) -> list[NDArray[np.float32]]:
        """For each sentence, [decisions, classes]."""
        return [each.numpy() for each in in_batches(self.encoder, sentences, lambda batch: self(batch).softmax(-1))]


def in_batches(
    encoder: Encoder, sentences: Sequence[Sequence[str]], read: Callable[[list[Features]], Tensor]
) -> list[Tensor]:
    """Each sentence's row of what `read` gives for its batch, on the CPU and with any padding."""
    features, found = encoder.prepare(sentences) if sentences else [], dict[int, Tensor]()
    with hardware.threads(encoder.threads):
        for batch in batches([*map(encoder.size, features)], encoder.batch_budget):
            found.update(zip(batch, read([features[i] for i in batch]).cpu(), strict=True))
    return [found[index] for index in range(len(features))]


@hardware.threads(1)
def minimise(module: nn.Module, loss: Callable[[], Tensor], steps: int) -> None:
    """For a model so small that each step can see all of the data."""
    optimiser = torch.optim.LBFGS(module.parameters(), max_iter=steps, history_size=10, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimiser.zero_grad()
        torch.autograd.backward(value := loss())
        return value.detach()

    optimiser.step(step)  # type: ignore[no-untyped-call]
