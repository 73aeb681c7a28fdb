"""Trains a transformer on today's UD, and lets it teach the `en-ud` model that train_bundled.py has made.

The teacher labels raw tweets, and fills what the conversion of Tweebank leaves open. Run it again to resume.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from benchmarks.parts.bundled_training import SEED, Data, print_epochs, save_scored, source
from benchmarks.parts.todays_ud import as_posts
from treecreeper.parser import hardware
from treecreeper.parser.card import CARD, Source
from treecreeper.parser.graph.targets import Example
from treecreeper.parser.model import Model
from treecreeper.parser.optimization.loop import Dataset, Trainer
from treecreeper.parser.recipe import Schedule, load_recipe
from treecreeper.parser.training import distillation
from treecreeper.parser.training.plan import Plan
from treecreeper.parser.training.stages import gold_examples, labelled_examples, train
from treecreeper.parser.vocabulary import UNKNOWN_FEATURES, Treebank
from treecreeper.ud.tree import BLANK, Tree

_LABELLED_POSTS = 56_000
# EWT is joined into posts in this many ways, and each epoch shows all of them.
_JOININGS = 2
_STUDENT = Schedule(words=9_000_000, epochs=30, batch_words=2000, rate=0.002, weight_decay=0.03, auxiliary_share=0.5)


def train_teacher(data: Data, out: Path) -> None:
    """The recipe `accurate`, for four passes. It tokenizes nothing for the student, so its tokenizer learns little."""
    recipe = load_recipe("accurate")
    longer = {"words": 1_300_000, "batch_words": 700, "auxiliary_share": 0.5, "pretrained_rate": 0.0002}
    changes = {
        "schedule": recipe.schedule.model_copy(update=longer),
        "tokenizer_schedule": recipe.tokenizer_schedule.model_copy(update={"words": 100_000, "epochs": 1}),
        "encoder": recipe.encoder.model_copy(update={"dropout": 0.0}),
        "partner": None,
    }
    trees = [*as_posts(data.ewt.trees, SEED), *data.converted.trees]
    main = Treebank("en_ewt-ud-train.conllu and Tweebank, converted", trees)
    gum = Treebank(data.gum.name, as_posts(data.gum.trees, SEED))
    dev = Treebank("ewt dev quarter", data.ewt_dev.trees[::4])
    train(Plan(recipe.model_copy(update=changes), [main, gum], dev), out, print_epochs)


def _completed(teacher: Model, tweets: Treebank) -> list[Tree]:
    """Around the gold heads. The teacher's lemma and features are taken only where it agrees on the tag."""
    guesses, trees = [tree.without_annotation() for tree in tweets.trees], [tree.copy() for tree in tweets.trees]
    pairs = [
        pair for tree, guess in zip(trees, guesses, strict=True) for pair in zip(tree.words, guess.words, strict=True)
    ]
    for word, guess in pairs:
        guess.head = word.head
    teacher.predictor.fill(guesses, single_root=False)
    for word, guess in pairs:
        word.deprel = guess.deprel if word.deprel == BLANK else word.deprel
        word.upos = guess.upos if word.upos == BLANK else word.upos
        if word.upos == guess.upos:
            word.lemma = guess.lemma if word.lemma == BLANK else word.lemma
            word.feats = guess.feats if word.feats == UNKNOWN_FEATURES else word.feats
    return trees


def teach(student: Model, teacher: Model, data: Data, out: Path) -> None:
    def examples(trees: list[Tree]) -> list[Example]:
        return gold_examples(student, Treebank("posts", trees))

    cache, posts = out / "checkpoints", data.raw_posts(_LABELLED_POSTS)
    cache.mkdir(parents=True, exist_ok=True)
    distilled = labelled_examples(student, distillation.label(teacher, student, posts, cache, print_epochs))
    tweets = examples(_completed(teacher, data.converted))
    gold = [each for seed in range(_JOININGS) for each in (*examples(as_posts(data.ewt.trees, seed)), *tweets)]
    gum = [replace(each, auxiliary=True) for each in examples(as_posts(data.gum.trees, SEED))]
    network = student.network
    Trainer(cache, SEED, print_epochs).fit(
        "parser", network, network.loss, Dataset(gold, gum, distilled), _STUDENT, dict
    )

    card = student.card
    card.base, card.teacher = card.model_copy(deep=True), teacher.card
    card.recipe = card.recipe.model_copy(update={"schedule": _STUDENT})
    taught = Source(
        name="unlabelled posts", role="unlabelled", trees=len(distilled), words=sum(e.words for e in distilled)
    )
    card.data = [source(data.ewt, "main"), source(data.converted, "main"), source(data.gum, "auxiliary"), taught]
    data.calibrate_for_ud(student)
    save_scored(student, data.ewt_dev, out / "en-ud", compact=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("student", type=Path, help="the model to start from")
    parser.add_argument("out", type=Path, help="a folder for the teacher, the new model and their checkpoints")
    options, data = parser.parse_args(), Data()
    with hardware.threads(1):
        if not (options.out / "teacher" / CARD).exists():
            train_teacher(data, options.out / "teacher")
        teach(Model.load(options.student), Model.load(options.out / "teacher"), data, options.out)


if __name__ == "__main__":
    main()
