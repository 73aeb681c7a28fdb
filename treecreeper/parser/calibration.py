"""Makes probabilities mean what they say, with one temperature for each kind of decision (Guo et al. 2017)."""

from collections.abc import Sequence

import torch

from treecreeper.parser.batching import batches
from treecreeper.parser.network import Network, cross_entropy
from treecreeper.parser.targets import Example

_CANDIDATES = [round(0.7 * 1.04**step, 3) for step in range(45)]
_COLUMNS = ("head", "deprel", "upos")
# Fewer words than this say more about chance than about the model.
_FEWEST_WORDS = 200


@torch.inference_mode()
def fit_temperatures(network: Network, held_out: Sequence[Example]) -> dict[str, float]:
    if sum(example.words for example in held_out) < _FEWEST_WORDS:
        return {}
    losses: dict[str, torch.Tensor] = {}
    for batch in batches([example.size for example in held_out], network.encoder.batch_budget):
        for column, (logits, *wanted) in network.outputs([held_out[i] for i in batch]).items():
            if column in _COLUMNS:
                found = torch.stack([cross_entropy(logits / candidate, *wanted) for candidate in _CANDIDATES])
                losses[column] = losses.get(column, 0) + found
    return {column: _CANDIDATES[int(loss.argmin())] for column, loss in losses.items()}
