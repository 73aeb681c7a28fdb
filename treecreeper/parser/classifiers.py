"""What the aids' networks share: hashed words in, and a class out for each word or each sentence."""

import tempfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from treecreeper.parser import hardware
from treecreeper.parser.batching import batches
from treecreeper.parser.encoders import Features, HashedEncoder
from treecreeper.parser.progress import Report
from treecreeper.parser.recipe import HashedSettings, Schedule
from treecreeper.parser.trainer import Course, Trainer

# The class of a word that teaches nothing.
UNKNOWN = -100


@dataclass(slots=True)
class Case:
    features: Features
    classes: Sequence[int]
    auxiliary: bool

    @property
    def words(self) -> int:
        return len(self.features)

    size = words


class Classifier(nn.Module, ABC):
    def __init__(self, settings: HashedSettings) -> None:
        super().__init__()
        self.encoder = HashedEncoder(settings)

    @abstractmethod
    def forward(self, batch: Sequence[Features], auxiliary: Sequence[bool] = ()) -> Tensor:
        """[sentences, decisions, classes], for sentences of one length."""

    def cases(
        self, sentences: Sequence[Sequence[str]], classes: Sequence[Sequence[int]], *, auxiliary: bool = False
    ) -> list[Case]:
        return [Case(*pair, auxiliary) for pair in zip(self.encoder.prepare(sentences), classes, strict=True)]

    def loss(self, batch: list[Case]) -> Tensor:
        logits = self([case.features for case in batch], [case.auxiliary for case in batch]).float()
        wanted = torch.tensor([case.classes for case in batch], device=logits.device)
        return nn.functional.cross_entropy(logits.mT, wanted, ignore_index=UNKNOWN, reduction="sum")

    def fit(self, stage: str, course: Course[Case], schedule: Schedule, seed: int, report: Report) -> None:
        """These train in a minute or so, and keep no checkpoint."""
        with tempfile.TemporaryDirectory() as workshop, hardware.threads(1):
            Trainer(Path(workshop), seed, report).fit(stage, self, self.loss, course, schedule, dict)
        self.to("cpu", torch.float32)

    @torch.inference_mode()
    @hardware.threads(1)
    def probabilities(self, sentences: Sequence[Sequence[str]]) -> list[NDArray[np.float32]]:
        """For each sentence, [decisions, classes]."""
        features, found = self.encoder.prepare(sentences) if sentences else [], dict[int, NDArray[np.float32]]()
        for batch in batches([*map(len, features)], self.encoder.batch_budget):
            found.update(zip(batch, self([features[i] for i in batch]).softmax(-1).numpy(), strict=True))
        return [found[index] for index in range(len(features))]
