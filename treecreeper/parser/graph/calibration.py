"""Makes probabilities mean what they say, with one temperature for each kind of decision (Guo et al. 2017)."""

import torch

from treecreeper.parser.graph.network import cross_entropy
from treecreeper.parser.graph.prediction import WINDOW
from treecreeper.parser.graph.targets import TargetWriter
from treecreeper.parser.graph.torch_prediction import TorchPredictor
from treecreeper.parser.vocabulary import Treebank

_CANDIDATES = [round(0.7 * 1.04**step, 3) for step in range(60)]
_COLUMNS = ("head", "deprel", "upos", "lemma", "feats")
# Fewer words than this say more about chance than about the model.
_FEWEST_WORDS = 200


@torch.inference_mode()
def fit_temperatures(predictor: TorchPredictor, held_out: Treebank) -> dict[str, float]:
    trees, writer = [tree for tree in held_out.trees if len(tree.words) <= WINDOW], TargetWriter(predictor.vocabulary)
    if sum(len(tree.words) for tree in trees) < _FEWEST_WORDS:
        return {}
    losses: dict[str, torch.Tensor] = {}
    for batch, scores in predictor.read(trees):
        for column, (logits, *wanted) in scores.against([writer.certain(trees[i], held_out) for i in batch]).items():
            if column in _COLUMNS:
                found = torch.stack([cross_entropy(logits / candidate, *wanted) for candidate in _CANDIDATES])
                losses[column] = losses.get(column, 0) + found
    return {column: _CANDIDATES[int(loss.argmin())] for column, loss in losses.items()}
