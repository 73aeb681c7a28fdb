"""From treebanks and a recipe to a saved model: fresh, fine-tuned, or taught by another model."""

import hashlib
import random
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from treecreeper.parser import distillation, evaluation
from treecreeper.parser.calibration import fit_temperatures
from treecreeper.parser.card import WEIGHTS, Card, Source, read_card
from treecreeper.parser.encoders import pieces_of
from treecreeper.parser.model import Model
from treecreeper.parser.plan import Plan, check_data
from treecreeper.parser.prediction import WINDOW
from treecreeper.parser.progress import Report, ignore
from treecreeper.parser.targets import Example, Targets, TargetWriter
from treecreeper.parser.trainer import Course, Trainer
from treecreeper.parser.vocabulary import Treebank, Vocabulary
from treecreeper.ud import conllu
from treecreeper.ud.scores import score

CHECKPOINTS = "checkpoints"
# Some sentences are shown with a space before every word, as text that comes tokenized has.
_RESPACED_SHARE = 0.04


def train(plan: Plan, out: Path, report: Report = ignore) -> Model:
    """Train and save a model. Called again with the same plan, it goes on where it stopped."""
    plan, _ = check_data(plan)
    workshop = out / CHECKPOINTS / _fingerprint(plan)
    workshop.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(plan.seed)
    teacher = Model.load(plan.teacher) if plan.teacher else None
    model = _initial_model(plan, teacher)
    trainer = Trainer(workshop, plan.seed, report)
    main, *others = plan.treebanks
    dev = plan.dev.trees if plan.dev else []
    recipe = model.card.recipe

    def measure_tokenizer() -> dict[str, float | None]:
        return {"tokens": score(dev, evaluation.own_tokens(model, dev)).counts["tokens"].f1} if dev else {}

    def measure_network() -> dict[str, float | None]:
        found = evaluation.from_gold_tokens(model, dev).percentages()
        return {metric: found[metric] for metric in ("upos", "uas", "las")} if dev else {}

    tokenizer = model.tokenizer
    characters = Course(
        tokenizer.examples(main.trees, auxiliary=False),
        [example for other in others for example in tokenizer.examples(other.trees, auxiliary=True)],
    )
    schedule = recipe.fine_tuning if plan.base else recipe.tokenizer_schedule
    trainer.fit("tokenizer", tokenizer, tokenizer.loss, characters, schedule, measure_tokenizer)

    words = Course(
        _gold_examples(model, main),
        [replace(example, auxiliary=True) for other in others for example in _gold_examples(model, other)],
    )
    if teacher:
        posts = distillation.dress(plan.unlabelled, main.trees, plan.seed)
        lessons = distillation.label(teacher, model, posts, out / CHECKPOINTS, report)
        words.distilled = _examples(model, lessons, respace=True)
        count = sum(example.words for example in words.distilled)
        model.card.data.append(Source(name="unlabelled posts", role="unlabelled", trees=len(posts), words=count))
        del teacher
    schedule = recipe.fine_tuning if plan.base else recipe.schedule
    trainer.fit("parser", model.network, model.network.loss, words, schedule, measure_network)

    if plan.dev:
        # Every other tree, so that the rest can show how good the calibration is.
        half = Treebank(plan.dev.name, dev[::2])
        model.card.temperatures = fit_temperatures(model.network, _gold_examples(model, half, respace=False))
        model.card.dev, model.card.scores = plan.dev.name, evaluation.evaluate(model, dev)
    model.save(out)
    shutil.rmtree(out / CHECKPOINTS)
    return model


def _fingerprint(plan: Plan) -> str:
    """Differs whenever a checkpoint could not serve."""
    digest = hashlib.sha256(f"{plan.recipe!r} {plan.seed} {plan.language} {plan.xpos}".encode())
    for treebank in plan.treebanks:
        digest.update("".join(["\0", *map(conllu.write, treebank.trees)]).encode())
    digest.update("\n".join(plan.unlabelled).encode())
    for folder in (plan.base, plan.teacher):
        digest.update(hashlib.sha256((folder / WEIGHTS).read_bytes() if folder else b"").digest())
    return digest.hexdigest()[:16]


def _initial_model(plan: Plan, teacher: Model | None) -> Model:
    base = Model.load(plan.base) if plan.base else None
    card = Card(
        recipe=base.card.recipe if base else plan.recipe,
        language=plan.language,
        single_root=plan.single_root,
        seed=plan.seed,
        data=[
            Source(name=bank.name, role="auxiliary" if index else "main", trees=len(bank.trees), words=bank.words)
            for index, bank in enumerate(plan.treebanks)
        ],
        base=read_card(plan.base) if plan.base else None,
        teacher=teacher.card if teacher else None,
    )
    if parent := card.base or card.teacher:
        card.licence, card.credits = parent.licence, parent.credits
    card.licence, card.credits = plan.licence or card.licence, [*card.credits, *plan.credits]
    vocabulary = (base.vocabulary if base else Vocabulary()).extended(plan.treebanks, xpos=plan.xpos)
    vocabulary.remember(teacher.vocabulary.trained_on if teacher else [])
    model = Model(card, vocabulary, plan.base)
    if base:
        # Output layers have grown by the new labels, whose rows stay as initialised.
        grown = model.state_dict()
        for name, trained in base.state_dict().items():
            grown[name][: len(trained)] = trained
    return model


def _gold_examples(model: Model, treebank: Treebank, *, respace: bool = True) -> list[Example]:
    writer = TargetWriter(model.vocabulary)
    trees = [tree for tree in treebank.trees if len(tree.words) <= WINDOW]
    return _examples(model, [(pieces_of(tree), writer.certain(tree, treebank)) for tree in trees], respace=respace)


def _examples(model: Model, lessons: Sequence[tuple[list[str], Targets]], *, respace: bool) -> list[Example]:
    chance, encoder = random.Random(model.card.seed), model.network.encoder
    sentences = [
        [" " + piece.lstrip(" ") for piece in pieces] if respace and chance.random() < _RESPACED_SHARE else pieces
        for pieces, _ in lessons
    ]
    return [
        Example(features, targets, encoder.size(features))
        for features, (_, targets) in zip(encoder.prepare(sentences) if sentences else [], lessons, strict=True)
    ]
