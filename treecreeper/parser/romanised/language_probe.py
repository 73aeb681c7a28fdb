"""Reads each word's language off the layers of a pretrained model, which stay as they are."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from treecreeper.parser.aids.classifiers import UNKNOWN, minimise
from treecreeper.parser.encoders.encoder import Encoder, Features
from treecreeper.parser.progress import Progress, Report, ignore

_STEPS, _PENALTY = 200, 50
# More would take time and memory, and hardly change the weights.
_MOST_SENTENCES = 4000


class LanguageProbe(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, encoder: Encoder, languages: int) -> None:
        super().__init__()
        self.encoder, self.output = encoder, nn.Linear(encoder.width, languages)
        self.register_buffer("mean", torch.zeros(encoder.width))
        self.register_buffer("spread", torch.ones(encoder.width))
        # Until it has learned, it has no opinion.
        for weights in self.output.parameters():
            nn.init.zeros_(weights)

    @torch.no_grad()
    def _vectors(self, sentences: Sequence[Sequence[str]], report: Report = ignore) -> Tensor:
        """[words of all sentences, width]"""
        done = 0

        def read(batch: list[Features]) -> Tensor:
            nonlocal done
            vectors: Tensor = self.encoder(batch).float().cpu()
            done += len(batch)
            report(Progress("languages", done, len(sentences)))
            return vectors

        rows = self.encoder.in_batches([[f" {word}" for word in each] for each in sentences], read)
        return torch.cat([row[: len(words)] for row, words in zip(rows, sentences, strict=True)])

    @torch.no_grad()
    def logits(self, sentences: Sequence[Sequence[str]]) -> Sequence[Tensor]:
        """For each sentence, [words, languages]."""
        logits: Tensor = self.output((self._vectors(sentences) - self.mean) / self.spread)
        return torch.split(logits, [*map(len, sentences)])

    def fit(self, sentences: Sequence[Sequence[str]], classes: Sequence[Sequence[int]], report: Report) -> None:
        step = -(-len(sentences) // _MOST_SENTENCES)
        vectors = self._vectors(sentences[::step], report)
        wanted = torch.tensor([each for sentence in classes[::step] for each in sentence])
        self.mean[:], self.spread[:] = vectors.mean(0), vectors.std(0, correction=0).clamp(min=0.01)
        scaled = (vectors - self.mean) / self.spread

        def loss() -> Tensor:
            fitted = nn.functional.cross_entropy(self.output(scaled), wanted, ignore_index=UNKNOWN, reduction="sum")
            return (fitted + _PENALTY * self.output.weight.square().sum()) / len(wanted)

        minimise(self.output, loss, _STEPS)
