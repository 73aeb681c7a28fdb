"""The parser of Bhat et al. 2017: a perceptron over the BiLSTM vectors of a few words of an arc-eager configuration."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from treecreeper.parser.batching import Indices, padded
from treecreeper.parser.encoders.character_encoder import CharacterEncoder
from treecreeper.parser.encoders.encoder import Features
from treecreeper.parser.graph.scores import IMPOSSIBLE
from treecreeper.parser.recipe import ArcEagerSettings
from treecreeper.parser.transitions.arc_eager import FEATURES, SHIFT, Configurations, action_count
from treecreeper.parser.transitions.examples import Paths, TransitionExample


class FeatureParser(nn.Module):
    def __init__(self, encoder: CharacterEncoder, settings: ArcEagerSettings, relations: int) -> None:
        super().__init__()
        self.encoder, self.relations = encoder, relations
        # The vectors of a missing word and of the root.
        self.stand_ins = nn.Parameter(torch.randn(2, encoder.width))
        self.dropout = nn.Dropout(settings.dropout)
        self.hidden = nn.Linear(encoder.width, FEATURES * settings.hidden)
        self.output = nn.Linear(settings.hidden, action_count(relations))

    def read(self, batch: Sequence[Features], auxiliary: Sequence[bool]) -> Tensor:
        """What each word adds to the hidden layer as each feature: [sentences, 2 + words, FEATURES, hidden]."""
        words = torch.cat([self.stand_ins.expand(len(batch), -1, -1), self.encoder(batch, auxiliary)], 1)
        parts: Tensor = self.hidden(self.dropout(words))
        return parts.view(*parts.shape[:2], FEATURES, -1)

    def decide(self, parts: Tensor, sentences: Indices, features: Indices, allowed: NDArray[np.bool_]) -> Tensor:
        """The logits of some configurations, each given by its sentence and its features."""
        rows = (sentences[:, None] * parts.shape[1] + features + 1) * FEATURES + np.arange(FEATURES)
        chosen = parts.flatten(0, 2).index_select(0, torch.from_numpy(rows.ravel()).to(parts.device))
        logits: Tensor = self.output(self.dropout(chosen.view(*rows.shape, -1).sum(1).relu())).float()
        return logits + torch.from_numpy(~allowed * np.float32(IMPOSSIBLE)).to(logits.device)

    def loss(self, batch: list[TransitionExample]) -> Tensor:
        paths, state = Paths.draw(batch, SHIFT), Configurations([example.words for example in batch], self.relations)
        features, allowed = [], []
        for actions in paths.actions:
            features.append(state.features())
            allowed.append(state.allowed())
            state.apply(actions)
        parts = self.read([example.features for example in batch], [example.auxiliary for example in batch])
        at = padded(paths.places)
        return paths.loss(self.decide(parts, at % len(batch), np.vstack(features)[at], np.vstack(allowed)[at]))


class FeatureWalk:
    """One batch, while some of these parsers parse it together."""

    def __init__(
        self, parsers: Sequence[FeatureParser], batch: Sequence[Features], auxiliary: Sequence[bool], single_root: bool
    ) -> None:
        self.state = Configurations([*map(len, batch)], parsers[0].relations, single_root=single_root)
        self.word_parts = [(parser, parser.read(batch, auxiliary)) for parser in parsers]

    def logits(self) -> list[Tensor]:
        seen = self.state.rows, self.state.features(), self.state.allowed()
        return [parser.decide(parts, *seen) for parser, parts in self.word_parts]

    def take(self, actions: Indices) -> None:
        self.state.apply(actions)
