"""Parsers that share one configuration and average their probabilities. A single parser is an ensemble of one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from treecreeper.parser.batching import Indices, batches
from treecreeper.parser.character_encoder import CharacterEncoder
from treecreeper.parser.encoders import Features
from treecreeper.parser.transitions.arc_hybrid import Configurations
from treecreeper.parser.transitions.stack_lstm import Reading, StackLSTM
from treecreeper.parser.transitions.wiring import Wiring

Probabilities = NDArray[np.float32]
# From the probabilities [sentences, actions] of one step to the action that each sentence takes.
Policy = Callable[[Probabilities], Indices]


def likeliest(probabilities: Probabilities) -> Indices:
    actions: Indices = probabilities.argmax(-1)
    return actions


class Ensemble(nn.Module):
    def __init__(self, members: Iterable[StackLSTM]) -> None:
        super().__init__()
        self.parsers = nn.ModuleList(members)

    @property
    def members(self) -> list[StackLSTM]:
        return cast(list[StackLSTM], list(self.parsers))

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
    ) -> Configurations:
        """Take the policy's actions until every sentence has its tree."""
        state = Configurations([*map(len, batch)], self.members[0].relations, single_root=single_root)
        wiring, readings = Wiring(state), [Reading(member, batch, auxiliary, state.steps) for member in self.members]
        for _ in range(state.steps):
            view, allowed = wiring.view(), state.allowed()
            votes = torch.stack([reading.logits(view, allowed).softmax(-1) for reading in readings])
            step = wiring.apply(policy(votes.mean(0).cpu().numpy()))
            for reading in readings:
                reading.follow(step)
        return state
