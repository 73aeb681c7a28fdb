"""From treebanks and a recipe to a saved model: fresh, fine-tuned, or taught by another model."""

import math
import random
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from treecreeper.errors import UserError
from treecreeper.parser.card import WEIGHTS, Source
from treecreeper.parser.encoders.character_encoder import CharacterEncoder
from treecreeper.parser.encoders.pieces import pieces_of
from treecreeper.parser.encoders.pretrained import UnavailableError
from treecreeper.parser.graph.calibration import fit_temperatures
from treecreeper.parser.graph.network import Network
from treecreeper.parser.graph.prediction import WINDOW
from treecreeper.parser.graph.targets import Example, Targets, TargetWriter
from treecreeper.parser.graph.torch_prediction import TorchPredictor
from treecreeper.parser.model import Model
from treecreeper.parser.optimization.checkpoints import cache_key
from treecreeper.parser.optimization.loop import Dataset, Trainer
from treecreeper.parser.progress import Report, ignore
from treecreeper.parser.recipe import NeuralTaggerSettings, Schedule, TransformerSettings, TransitionSettings
from treecreeper.parser.tagging.sentences import tagged_sentences
from treecreeper.parser.tagging.training import TaggerTraining
from treecreeper.parser.training import distillation, evaluation
from treecreeper.parser.training.augmentation import with_variants
from treecreeper.parser.training.initial_model import initial_model
from treecreeper.parser.training.plan import Plan, check_data
from treecreeper.parser.training.recombination import recombine
from treecreeper.parser.training.self_training import own_labels
from treecreeper.parser.transitions import datasets
from treecreeper.parser.transitions.ensemble import Ensemble
from treecreeper.parser.transitions.examples import TransitionExample
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud import conllu
from treecreeper.ud.scoring.scores import score
from treecreeper.ud.tree import Tree

CHECKPOINTS = "checkpoints"
# Some sentences are shown with a space before every word, as text that comes tokenized has.
_RESPACED_SHARE = 0.04
_WATCHED_TREES = 75
Tags = list[list[str]]


def train(plan: Plan, out: Path, report: Report = ignore) -> Model:
    """Train and save a model. Called again with the same plan, it goes on where it stopped."""
    model = Run(plan, out / CHECKPOINTS, report).finish()
    model.save(out)
    shutil.rmtree(out / CHECKPOINTS)
    return model


def train_member(plan: Plan, out: Path, number: int, report: Report = ignore) -> None:
    """Train one member of an ensemble, counted from 1, for `train` to find. Any number of processes can share `out`."""
    if not plan.recipe.transitions:
        raise UserError(f"Only transition parsers have members, and the recipe {plan.recipe.name} has none.")
    if not 1 <= number <= plan.members:
        raise UserError(f"There is no member {number}: the members count from 1 to {plan.members}.")
    run = Run(plan, out / CHECKPOINTS, report)
    run.fit_tokenizer()
    run.fit_tagger()
    run.fit_member(number)


class Run:
    """The stages of training, in their order. Each keeps its work in `cache`, under a name for what it depends on."""

    def __init__(self, plan: Plan, cache: Path, report: Report = ignore) -> None:
        self.plan = with_variants(check_data(plan)[0])
        self.cache, self.report = cache, report
        self.teacher = Model.load(self.plan.teacher) if self.plan.teacher else None
        try:
            self.model = initial_model(self.plan, self.teacher)
        except UnavailableError:
            if not plan.fallback:
                raise
            self.plan = replace(self.plan, recipe=plan.fallback)
            self.model = initial_model(self.plan, self.teacher)
        self.recipe, self.dev = self.model.card.recipe, self.plan.dev.trees if self.plan.dev else []
        trees = ("".join(map(conllu.write, treebank.trees)) for treebank in self.plan.treebanks)
        self._origin = cache_key(plan.seed, plan.base and plan.base / WEIGHTS, *trees)

    def finish(self) -> Model:
        self.fit_tokenizer()
        self.fit_tagger()
        if isinstance(self.model.network, Network):
            self._fit_partner()
            self._fit_graph_parser(self.model.network)
            self._self_train(self.model.network)
            if self.dev:
                self._settle_on_dev()
        else:
            for number in range(1, self.plan.members + 1):
                self.fit_member(number)
        self.model.eval()
        if self.plan.dev:
            self.model.card.dev, self.model.card.scores = self.plan.dev.name, evaluation.evaluate(self.model, self.dev)
        return self.model

    def _trainer(self, *dependencies: object) -> Trainer:
        return Trainer(self.cache / cache_key(self._origin, *dependencies), self.plan.seed, self.report)

    def _schedule(self, usual: Schedule) -> Schedule:
        return self.recipe.fine_tuning if self.plan.base else usual

    def fit_tokenizer(self) -> None:
        tokenizer, dev = self.model.tokenizer, self.dev
        main, *others = self.plan.treebanks

        def measure() -> dict[str, float | None]:
            return {"tokens": score(dev, evaluation.own_tokens(self.model, dev)).counts["tokens"].f1} if dev else {}

        dataset = Dataset(
            tokenizer.examples(main.trees, auxiliary=False),
            [example for other in others for example in tokenizer.examples(other.trees, auxiliary=True)],
        )
        schedule = self._schedule(self.recipe.tokenizer_schedule)
        trainer = self._trainer(self.recipe.tokenizer, schedule)
        trainer.fit("tokenizer", tokenizer, tokenizer.loss, dataset, schedule, measure)

    @cached_property
    def _tagging(self) -> TaggerTraining | None:
        """None also in fine-tuning: CRFsuite cannot start from given weights, so the base's tagger stays."""
        settings, lexicon, tags = self.recipe.tagger, self.model.lexicon, self.model.vocabulary.upos
        if not settings or self.plan.base:
            return None
        read = (lexicon.fingerprint, tags) if isinstance(settings, NeuralTaggerSettings) else lexicon.clusters
        sentences = tagged_sentences(self.plan.treebanks)
        return TaggerTraining(settings, lexicon, tags, sentences, self._trainer(settings, read))

    def fit_tagger(self) -> None:
        if self._tagging:
            self.model.tagger = self._tagging.tagger()

    def _automatic_tags(self) -> list[Tags | None]:
        """For each treebank, the tags that the parser reads in training, if its recipe has a tagger."""
        treebanks = self.plan.treebanks
        if not self.recipe.tagger:
            return [None] * len(treebanks)
        if not self._tagging:
            return [self.model.tag([pieces_of(tree) for tree in treebank.trees]) for treebank in treebanks]
        tags = iter(self._tagging.jackknifed())
        return [[next(tags) for _ in treebank.trees] for treebank in treebanks]

    @property
    def _explored_paths(self) -> int:
        settings = self.recipe.transitions
        return settings.explored_paths if self.plan.explore and isinstance(settings, TransitionSettings) else 0

    @cached_property
    def _teacher_key(self) -> str:
        """What the teacher's answers depend on. Students of any alpha and schedule share them."""
        plan, teacher = self.plan, self.plan.teacher and self.plan.teacher / WEIGHTS
        networks = self.recipe.model_dump(include={"tokenizer", "tokenizer_schedule", "tagger", "encoder", "heads"})
        transitions = self.recipe.transitions and self.recipe.transitions.model_dump(exclude={"explored_paths"})
        inputs = (networks, transitions, self.model.lexicon.fingerprint, plan.language, plan.xpos, plan.single_root)
        return cache_key(*inputs, teacher, list(plan.unlabelled if teacher else ()), self._explored_paths)

    def _posts(self) -> list[str]:
        return distillation.dress(self.plan.unlabelled, self.plan.treebanks[0].trees, self.plan.seed)

    def _record_posts(self, posts: int, words: int) -> None:
        self.model.card.data.append(Source(name="unlabelled posts", role="unlabelled", trees=posts, words=words))

    @cached_property
    def _watched(self) -> Sequence[Tree]:
        """The dev trees that the curves are drawn from. A transformer would spend minutes on all of them."""
        is_slow = isinstance(self.recipe.encoder, TransformerSettings)
        return self.dev[:: math.ceil(len(self.dev) / _WATCHED_TREES)] if is_slow else self.dev

    def _measure_parser(self, member: int | None = None) -> dict[str, float | None]:
        if not self.dev:
            return {}
        found = evaluation.from_gold_tokens(self.model, self._watched, member).percentages()
        return {metric: found[metric] for metric in ("upos", "uas", "las")}

    def _gold_dataset(self, model: Model, tags: list[Tags | None]) -> Dataset[Example]:
        main, *others = map(partial(gold_examples, model), self.plan.treebanks, tags)
        return Dataset(main, [replace(example, auxiliary=True) for other in others for example in other])

    def _fit_graph_parser(self, network: Network) -> None:
        model = self.model
        dataset = self._gold_dataset(model, self._automatic_tags())
        if self.teacher:
            posts = self._posts()
            labelled = distillation.label(self.teacher, model, posts, self.cache, self.report)
            dataset.distilled = labelled_examples(model, labelled)
            self._record_posts(len(posts), sum(example.words for example in dataset.distilled))
            self.teacher = None
        schedule = self._schedule(self.recipe.schedule)
        if schedule.recombined and not self.recipe.tagger:
            gold = _gold_sentences(model, self.plan.treebanks[0])
            count = round(schedule.recombined * schedule.epochs * len(gold))
            dataset.recombined = labelled_examples(model, recombine(gold, count, WINDOW, self.plan.seed))
        trainer = self._trainer(self._teacher_key, schedule)
        trainer.fit("parser", network, network.loss, dataset, schedule, self._measure_parser)

    def _self_train(self, network: Network) -> None:
        model, plan, schedule = self.model, self.plan, self.recipe.self_training
        if not schedule or not plan.unlabelled or plan.teacher:
            return
        gold, labelled = _gold_sentences(model, plan.treebanks[0]), own_labels(model.eval(), plan.unlabelled)
        self._record_posts(len(labelled), sum(len(pieces) for pieces, _ in labelled))
        count = round(schedule.recombined * schedule.epochs * len(gold))
        variants = recombine(gold, count, WINDOW, plan.seed, also_from=labelled)
        dataset = Dataset(
            labelled_examples(model, gold), [], labelled_examples(model, labelled), labelled_examples(model, variants)
        )
        trainer = self._trainer(self._teacher_key, self.recipe.schedule, schedule, list(plan.unlabelled))
        trainer.fit("self-training", network, network.loss, dataset, schedule, self._measure_parser)

    def _fit_partner(self) -> None:
        if (partner := self.model.partner) and (settings := self.recipe.partner):
            network = partner.network
            assert isinstance(network, Network)
            dataset = self._gold_dataset(partner, [None] * len(self.plan.treebanks))
            trainer = self._trainer(settings, self.plan.partner and self.plan.partner / WEIGHTS)
            trainer.fit("partner", network, network.loss, dataset, settings.schedule, dict)

    def _settle_on_dev(self) -> None:
        """Keep or drop the partner and fit the temperatures, on half of dev so that the rest can test them."""
        model, half = self.model, Treebank("dev", self.dev[::2])
        if partner := model.partner:
            together = evaluation.las(model, half.trees)
            model.join(None)
            if together > evaluation.las(model, half.trees):
                model.join(partner)
                model.card.take_terms_of(partner.card)
        assert isinstance(model.predictor, TorchPredictor)
        model.card.temperatures = fit_temperatures(model.predictor, half)

    @cached_property
    def _transition_dataset(self) -> Dataset[TransitionExample]:
        model, plan, teacher = self.model, self.plan, self.teacher
        assert isinstance(model.network, Ensemble)
        assert self.recipe.transitions
        sentences = [
            datasets.Sentence(tree, tags, "auxiliary" if index else "main")
            for index, (treebank, automatic) in enumerate(zip(plan.treebanks, self._automatic_tags(), strict=True))
            for tree, tags in zip(treebank.trees, automatic or [], strict=True)
        ]
        if posts := model.tokenize(self._posts()):
            self._record_posts(len(posts), Treebank("posts", posts).words)
            tagged = zip(posts, model.tag([pieces_of(tree) for tree in posts]), strict=True)
            sentences += [datasets.Sentence(tree, tags, "distilled") for tree, tags in tagged]
        if teacher and plan.distils_transitions:
            assert isinstance(teacher.network, Ensemble)
            paths, trainer = self._explored_paths, self._trainer(self._teacher_key)
            distilling = datasets.Distillation(teacher.network, model.vocabulary.deprel, plan.alpha, paths, trainer)
            return distilling.dataset(model.network.encoder, sentences)
        if teacher:
            teacher.predictor.fill(posts, single_root=plan.single_root)
        eager = self.recipe.is_pseudo_projective
        return datasets.from_oracle(model.network.encoder, sentences, model.vocabulary.arc_labels, eager=eager)

    def fit_member(self, number: int) -> None:
        """A member has initial weights of its own, and a seed of its own for the order of the data and for dropout."""
        assert isinstance(self.model.network, Ensemble)
        member, dataset = self.model.network.members[number - 1], self._transition_dataset
        taught = self.recipe.distillation if self.plan.distils_transitions else None
        schedule = self._schedule(taught or self.recipe.schedule)
        trainer = self._trainer(self._teacher_key, schedule, float(self.plan.alpha))
        trainer = replace(trainer, seed=self.plan.seed + number - 1)
        stage = f"parser {number}" if self.plan.members > 1 else "parser"
        trainer.fit(stage, member, member.loss, dataset, schedule, partial(self._measure_parser, number))


def _gold_sentences(model: Model, treebank: Treebank) -> list[tuple[list[str], Targets]]:
    writer = TargetWriter(model.vocabulary)
    return [(pieces_of(tree), writer.certain(tree, treebank)) for tree in treebank.trees if len(tree.words) <= WINDOW]


def gold_examples(model: Model, treebank: Treebank, tags: Tags | None = None) -> list[Example]:
    return labelled_examples(
        model, _gold_sentences(model, treebank), tags and [row for row in tags if len(row) <= WINDOW]
    )


def labelled_examples(
    model: Model, labelled: Sequence[tuple[list[str], Targets]], tags: Tags | None = None
) -> list[Example]:
    if not labelled:
        return []
    chance, encoder = random.Random(model.card.seed), model.network.encoder
    sentences = [
        [" " + piece.lstrip(" ") for piece in pieces] if chance.random() < _RESPACED_SHARE else pieces
        for pieces, _ in labelled
    ]
    prepared = encoder.prepare(sentences, tags) if isinstance(encoder, CharacterEncoder) else encoder.prepare(sentences)
    return [
        Example(features, targets, encoder.size(features))
        for features, (_, targets) in zip(prepared, labelled, strict=True)
    ]
