"""Parsers that share one configuration and average their probabilities. A single parser is an ensemble of one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from treecreeper.parser.batching import Indices, batches
from treecreeper.parser.encoders.character_encoder import CharacterEncoder
from treecreeper.parser.encoders.encoder import Features
from treecreeper.parser.transitions import arc_eager, arc_hybrid
from treecreeper.parser.transitions.feature_parser import FeatureParser, FeatureWalk
from treecreeper.parser.transitions.stack_lstm import StackLSTM, StackWalk

Member = StackLSTM | FeatureParser
Probabilities = NDArray[np.float32]
# From the probabilities [sentences, actions] of one step to the action that each sentence takes.
Policy = Callable[[Probabilities], Indices]


def likeliest(probabilities: Probabilities) -> Indices:
    actions: Indices = probabilities.argmax(-1)
    return actions


class Ensemble(nn.Module):
    def __init__(self, members: Iterable[Member]) -> None:
        super().__init__()
        self.parsers = nn.ModuleList(members)

    @property
    def members(self) -> list[Member]:
        return cast(list[Member], list(self.parsers))

    @property
    def encoder(self) -> CharacterEncoder:
        """All members read the same features, so the first one's encoder prepares them."""
        return self.members[0].encoder

    def batches(self, sentences: Sequence[Features]) -> Iterator[list[int]]:
        encoder = self.encoder
        return batches([encoder.size(features) for features in sentences], encoder.batch_budget)

    @torch.inference_mode()
    def walk(
        self, batch: Sequence[Features], policy: Policy, auxiliary: Sequence[bool] = (), *, single_root: bool = False
    ) -> arc_eager.Configurations | arc_hybrid.Configurations:
        """Take the policy's actions until every sentence has its tree."""
        kind = FeatureWalk if isinstance(self.members[0], FeatureParser) else StackWalk
        walk = kind(cast(list[Any], self.members), batch, auxiliary, single_root)
        for _ in range(walk.state.steps):
            votes = torch.stack([logits.softmax(-1) for logits in walk.logits()])
            walk.take(policy(votes.mean(0).cpu().numpy()))
        return walk.state
