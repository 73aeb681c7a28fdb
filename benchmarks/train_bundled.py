"""Makes the two bundled models from a `fast` model of Tweebank's conventions. docs/models.md says how to train that.

`en-fast` keeps its trees and tags, and learns true lemmas. `en-ud` is the same network, trained further on today's UD.
Both get a tokenizer that has seen more of what people type. Run it again to resume.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from benchmarks.parts import harness
from benchmarks.parts.bundled_training import GUM_CREDIT, SEED, Data, print_epochs, relabelled, save_scored, source
from benchmarks.parts.todays_ud import as_posts, from_tweebank
from treecreeper.parser.card import CARD, Card, Source
from treecreeper.parser.graph.network import cross_entropy
from treecreeper.parser.graph.targets import Example, TargetWriter
from treecreeper.parser.model import Model
from treecreeper.parser.optimization.loop import Dataset, Trainer
from treecreeper.parser.recipe import Schedule, load_recipe
from treecreeper.parser.tokenizing.multiwords import learn_expansions
from treecreeper.parser.training.stages import gold_examples
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud.tree import Tree

_LABELLED_POSTS = 42_000
# The treebanks are joined into posts in three ways, each shown twice. So a sixth of the whole is one pass over them.
_JOININGS, _REPEATS = 3, 2
_PARSER = Schedule(
    words=12_000_000, epochs=30, batch_words=1500, rate=0.002, weight_decay=0.03, main_repeats=2, auxiliary_share=1 / 6
)
_TOKENIZER = Schedule(words=900_000, epochs=30, batch_words=500, rate=0.003, main_repeats=2, auxiliary_share=0.5)
# It has multiword tokens to learn, too.
_UD_TOKENIZER = _TOKENIZER.model_copy(update={"words": 3_000_000, "main_repeats": 1, "rate": 0.005})
_LEMMAS = Schedule(words=3_000_000, epochs=12, batch_words=2000, rate=0.02, weight_decay=0)


def _new_card(base: Model, data: list[Source]) -> Card:
    # The tokenizer goes on from the base's weights, so it keeps their shapes and features.
    tokenizer = base.card.recipe.tokenizer.model_copy(update={"variants": load_recipe("fast").tokenizer.variants})
    recipe = base.card.recipe.model_copy(update={"tokenizer": tokenizer})
    credits = [*base.card.credits, GUM_CREDIT]
    changes = {"recipe": recipe, "data": data, "base": base.card, "teacher": None, "credits": credits}
    return base.card.model_copy(update=changes, deep=True)


def _fit_tokenizer(
    model: Model, main: Sequence[Tree], others: Sequence[Tree], schedule: Schedule, trainer: Trainer
) -> None:
    tokenizer = model.tokenizer
    dataset = Dataset(tokenizer.examples(main, auxiliary=False), tokenizer.examples(others, auxiliary=True))
    trainer.fit("tokenizer", tokenizer, tokenizer.loss, dataset, schedule, dict)


def _fit_lemmas(model: Model, data: Data, trainer: Trainer) -> None:
    """Only the last layer learns, so no tag or arc changes."""
    writer, layer, examples = TargetWriter(model.vocabulary), model.network.heads.tag_outputs["lemma"], []
    with torch.no_grad():
        for treebank in (data.ewt, data.converted):
            for batch, scores in model.predictor.read(treebank.trees):
                for index, view in zip(batch, scores.views.tag.float().cpu().numpy(), strict=True):
                    examples.append(Example(view.copy(), writer.certain(treebank.trees[index], treebank), len(view)))

    def loss(batch: list[Example]) -> Tensor:
        views = torch.from_numpy(np.concatenate([example.features for example in batch])).to(layer.weight)
        targets = np.concatenate([example.targets for example in batch])
        rules, weights = torch.tensor(targets["lemma"].astype(int)), torch.tensor(targets["lemma_weight"].astype(float))
        return cross_entropy(layer(views).float().cpu(), rules, weights)

    trainer.fit("lemmas", layer, loss, Dataset(examples), _LEMMAS, dict)


def tweebank_model(base: Model, data: Data, out: Path) -> None:
    trainer = Trainer(out / "checkpoints" / "en-fast", SEED, print_epochs)
    older_ewt = data.kept(harness.EWT_TRAIN)
    sources = [
        source(data.tweebank, "main"),
        *(source(each, "auxiliary") for each in (older_ewt, data.ewt, data.gum)),
    ]
    lemmas = {"lemma": data.vocabulary.lemma, "inflections": data.vocabulary.inflections}
    vocabulary = base.vocabulary.model_copy(update=lemmas)
    vocabulary.remember(data.vocabulary.trained_on)
    model = relabelled(base, _new_card(base, sources), vocabulary)
    _fit_lemmas(model, data, trainer)
    _fit_tokenizer(model, data.tweebank.trees, older_ewt.trees, _TOKENIZER, trainer)
    save_scored(model, data.tweebank_dev, out / "en-fast")


def _fit_parser(model: Model, data: Data, posts: Treebank, trainer: Trainer) -> None:
    def examples(trees: Sequence[Tree]) -> list[Example]:
        return gold_examples(model, Treebank("posts", trees))

    pool = []
    for seed in range(_JOININGS):
        pool += _REPEATS * examples(as_posts(data.ewt.trees, seed))
        pool += _REPEATS * [replace(each, auxiliary=True) for each in examples(as_posts(data.gum.trees, seed))]
    dataset = Dataset(examples(data.converted.trees), pool + examples(posts.trees))
    # The mark has stood for the older EWT, and now stands for GUM.
    torch.nn.init.zeros_(model.network.encoder.auxiliary)
    trainer.fit("parser", model.network, model.network.loss, dataset, _PARSER, dict)


def ud_model(base: Model, data: Data, out: Path) -> None:
    trainer = Trainer(out / "checkpoints" / "en-ud", SEED, print_epochs)
    parsed = base.parse(data.raw_posts(_LABELLED_POSTS), threads=1)
    posts = Treebank("unlabelled posts", [*map(from_tweebank, parsed)])
    main = [source(data.ewt, "main"), source(data.converted, "main")]
    card = _new_card(base, [*main, source(data.gum, "auxiliary"), source(posts, "unlabelled")])
    # The same gold trees are shown many times over, which calls for more dropout.
    encoder = card.recipe.encoder.model_copy(update={"dropout": 0.25, "word_dropout": 0.2})
    heads = card.recipe.heads.model_copy(update={"dropout": 0.15})
    card.recipe = card.recipe.model_copy(update={"encoder": encoder, "heads": heads, "schedule": _PARSER})
    vocabulary = data.vocabulary.model_copy(deep=True)
    vocabulary.expansions = learn_expansions(data.converted.trees) | vocabulary.expansions
    vocabulary.remember(base.vocabulary.trained_on)
    model = relabelled(base, card, vocabulary)
    _fit_parser(model, data, posts, trainer)
    # Tweebank keeps hyphenated words whole, and today's UD splits most of them.
    tweets = [tree for tree in data.converted.trees if not any("-" in word.form[1:-1] for word in tree.words)]
    _fit_tokenizer(model, [*as_posts(data.ewt.trees, SEED), *tweets * 2], data.gum.trees[::2], _UD_TOKENIZER, trainer)
    data.calibrate_for_ud(model)
    save_scored(model, data.ewt_dev, out / "en-ud", compact=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path, help="the model to start from")
    parser.add_argument("out", type=Path, help="a folder for the two models and their checkpoints")
    options, data = parser.parse_args(), Data()
    torch.set_num_threads(1)
    for name, make in (("en-fast", tweebank_model), ("en-ud", ud_model)):
        if not (options.out / name / CARD).exists():
            make(Model.load(options.base), data, options.out)


if __name__ == "__main__":
    main()
