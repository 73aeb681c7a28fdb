"""An encoder under a CRF. With a character CNN and a BiLSTM layer it is the tagger of Ma and Hovy (2016)."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from treecreeper.parser.encoders.character_encoder import CharacterEncoder
from treecreeper.parser.encoders.encoder import Features
from treecreeper.parser.encoders.lexicon import Lexicon
from treecreeper.parser.recipe import NeuralTaggerSettings
from treecreeper.parser.tagging import chains
from treecreeper.parser.tagging.sentences import Tagged


@dataclass(slots=True)
class TaggerExample:
    features: Features
    tags: list[int]
    auxiliary: bool

    @property
    def size(self) -> int:
        return len(self.tags)

    @property
    def words(self) -> int:
        return len(self.tags)


class NeuralTagger(nn.Module):
    def __init__(self, settings: NeuralTaggerSettings, lexicon: Lexicon, tags: Sequence[str]) -> None:
        super().__init__()
        self.tags = list(tags)
        self.encoder = CharacterEncoder(settings.encoder, lexicon)
        self.dropout = nn.Dropout(settings.encoder.dropout)
        width, self.is_crf = settings.perceptron or self.encoder.width, settings.decoding == "crf"
        self.hidden = nn.Sequential(*([nn.Linear(self.encoder.width, width), nn.ReLU()] if settings.perceptron else []))
        self.output = nn.Linear(width, len(tags))
        self.transitions = nn.Parameter(torch.zeros(len(tags), len(tags)), requires_grad=self.is_crf)

    def forward(self, batch: Sequence[Features], auxiliary: Sequence[bool] = ()) -> Tensor:
        """[sentences, words, tags], for sentences of one length."""
        scores: Tensor = self.output(self.hidden(self.dropout(self.encoder(batch, auxiliary))))
        return scores.float()

    def loss(self, batch: list[TaggerExample]) -> Tensor:
        scores = self([example.features for example in batch], [example.auxiliary for example in batch])
        tags = torch.tensor([example.tags for example in batch], device=scores.device)
        if not self.is_crf:
            return nn.functional.cross_entropy(scores.mT, tags, reduction="sum")
        return chains.crf_loss(scores, self.transitions.float(), tags)

    def examples(self, sentences: Sequence[Tagged]) -> list[TaggerExample]:
        prepared = self.encoder.prepare([sentence.pieces for sentence in sentences])
        return [
            TaggerExample(features, [self.tags.index(tag) for tag in sentence.tags], sentence.auxiliary)
            for features, sentence in zip(prepared, sentences, strict=True)
        ]

    @torch.inference_mode()
    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        paths = self.encoder.in_batches(sentences, lambda batch: chains.viterbi(self(batch), self.transitions.float()))
        return [[self.tags[tag] for tag in path.tolist()] for path in paths]
