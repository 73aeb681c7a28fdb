"""Fits `guidance.CUE_WEIGHTS`: how a person's corrections change the odds of the other arcs.

A model is trained on EWT and half of Tweebank train. Its trees of the other half are corrected word by word, and a
conditional logit model learns the gold heads of the words that are still open. No dev data is used.
"""

import random

import numpy as np
import torch

import treecreeper
from benchmarks.parts.harness import CACHE, EWT_TRAIN, TWEEBANK_TRAIN, corpus
from treecreeper.parser.aids.classifiers import minimise
from treecreeper.parser.card import CARD
from treecreeper.parser.recipe import load_recipe
from treecreeper.parser.suggestions.guidance import CUE_WEIGHTS, Guide
from treecreeper.parser.training.plan import Plan
from treecreeper.parser.training.stages import train
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud.conllu import read_file

_WORDS, _LONGEST = 1_500_000, 40


def main() -> None:
    tweets, folder, chance = read_file(corpus(TWEEBANK_TRAIN)), CACHE / "half-trained", random.Random(1)
    if not (folder / CARD).exists():
        recipe = load_recipe("fast")
        recipe = recipe.model_copy(update={"schedule": recipe.schedule.model_copy(update={"words": _WORDS})})
        banks = [Treebank("tweets", tweets[::2]), Treebank("EWT", read_file(corpus(EWT_TRAIN)))]
        train(Plan(recipe, banks, Treebank("for calibration", tweets[1::8])), folder)
    gold = [tree for tree in tweets[1::2] if len(tree.words) < _LONGEST]
    guesses = [tree.without_annotation() for tree in gold]
    predicted = treecreeper.load(folder).predictor.fill(guesses, single_root=False, with_probabilities=True)
    cues, priors, heads = [], [], []
    for right, tree, probabilities in zip(gold, guesses, predicted, strict=True):
        assert probabilities
        free, padding = set(range(1, len(tree.words) + 1)), (0, _LONGEST - len(tree.words))
        wrong = [n for n in free if tree.words[n - 1].head != right.words[n - 1].head]
        for number in chance.sample(wrong, len(wrong))[:3]:
            tree.words[number - 1] = right.words[number - 1]
            free.remove(number)
            rows = [each - 1 for each in free]
            found = Guide(tree, probabilities, {"head": free}, single_root=False).cues()[:, rows]
            cues.append(np.pad(found, [(0, 0), (0, 0), padding]).transpose(1, 2, 0))
            priors.append(np.pad(np.log(probabilities.arcs[rows] + 1e-6), [(0, 0), padding], constant_values=-1e4))
            heads += [right.words[row].head for row in rows]
    inputs, prior = (torch.from_numpy(np.concatenate(each)).float() for each in (cues, priors))
    weights = torch.nn.Parameter(torch.zeros(len(CUE_WEIGHTS)))

    def loss() -> torch.Tensor:
        return torch.nn.functional.cross_entropy(prior + inputs @ weights, torch.tensor(heads))

    before = loss().item()
    minimise(torch.nn.ParameterList([weights]), loss, steps=60)
    print(f"Loss on {len(heads):,} open words: {before:.3f} without the cues, {loss().item():.3f} with them")
    print("\n".join(f'"{name}": {weight:.1f},' for name, weight in zip(CUE_WEIGHTS, weights.tolist(), strict=True)))


if __name__ == "__main__":
    main()
