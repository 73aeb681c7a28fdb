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
from treecreeper.parser.encoders.encoder import Encoder, Features, RecurrentEncoder
from treecreeper.parser.optimization.loop import Dataset, Trainer
from treecreeper.parser.progress import Report
from treecreeper.parser.recipe import Schedule

# The class of a word that teaches nothing.
UNKNOWN = -100


@dataclass(slots=True)
class ClassifierExample:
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

    def examples(
        self, sentences: Sequence[Sequence[str]], classes: Sequence[Sequence[int]], *, auxiliary: bool = False
    ) -> list[ClassifierExample]:
        rows = zip(self.encoder.prepare(sentences), classes, strict=True)
        return [ClassifierExample(features, self.encoder.size(features), own, auxiliary) for features, own in rows]

    def loss(self, batch: list[ClassifierExample]) -> Tensor:
        logits = self([example.features for example in batch], [example.auxiliary for example in batch]).float()
        rows = [[*example.classes, *[UNKNOWN] * (logits.shape[1] - len(example.classes))] for example in batch]
        wanted = torch.tensor(rows, device=logits.device)
        losses = nn.functional.cross_entropy(logits.mT, wanted, ignore_index=UNKNOWN, reduction="none")
        return self.first_weight * losses[:, 0].sum() + losses[:, 1:].sum()

    def fit(
        self, stage: str, dataset: Dataset[ClassifierExample], schedule: Schedule, seed: int, report: Report
    ) -> None:
        """Train from the start: the checkpoints are temporary, so a run cannot be resumed."""
        with tempfile.TemporaryDirectory() as checkpoints, hardware.threads(self.encoder.threads):
            Trainer(Path(checkpoints), seed, report).fit(stage, self, self.loss, dataset, schedule, dict)
        self.settled()

    def settled(self) -> Self:
        """On the device and in the precision in which it runs best."""
        if isinstance(self.encoder, RecurrentEncoder):
            return self.to("cpu", torch.float32)
        return self.to(hardware.device(), hardware.precision())

    @torch.inference_mode()
    def probabilities(self, sentences: Sequence[Sequence[str]]) -> list[NDArray[np.float32]]:
        """For each sentence, [decisions, classes]."""
        with hardware.threads(self.encoder.threads):
            rows = self.encoder.in_batches(sentences, lambda batch: self(batch).softmax(-1).cpu())
        return [row.numpy() for row in rows]


@hardware.threads(1)
def minimise(module: nn.Module, loss: Callable[[], Tensor], steps: int) -> None:
    """For a model so small that each step can see all of the data."""
    optimiser = torch.optim.LBFGS(module.parameters(), max_iter=steps, history_size=10, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimiser.zero_grad()
        torch.autograd.backward(value := loss())
        return value.detach()

    optimiser.step(step)  # type: ignore[no-untyped-call]
