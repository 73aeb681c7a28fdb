"""Trains a tagger, and tags the training data by jackknifing, so that the parser learns from realistic mistakes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import torch

from treecreeper.parser.encoders.lexicon import Lexicon
from treecreeper.parser.optimization.checkpoints import made_once
from treecreeper.parser.optimization.loop import Dataset, Trainer
from treecreeper.parser.progress import Progress
from treecreeper.parser.recipe import ClusterTaggerSettings, NeuralTaggerSettings, TaggerSettings
from treecreeper.parser.tagging.cluster_tagger import ClusterTagger, Weights, fit_weights
from treecreeper.parser.tagging.neural_tagger import NeuralTagger
from treecreeper.parser.tagging.sentences import Tagged

Tagger = ClusterTagger | NeuralTagger


@dataclass
class TaggerTraining:
    settings: TaggerSettings
    lexicon: Lexicon
    tags: Sequence[str]
    sentences: Sequence[Tagged]
    trainer: Trainer

    def tagger(self) -> Tagger:
        return self._fit("tagger", self.sentences)

    def jackknifed(self) -> list[list[str]]:
        """Each sentence's tags, from a tagger that was trained on the other folds. Without jackknifing, its own."""
        if isinstance(self.settings, NeuralTaggerSettings) and not self.settings.jackknife:
            return [sentence.tags for sentence in self.sentences]
        folds, found = self.settings.folds, [list[str]()] * len(self.sentences)
        for fold in range(min(folds, len(self.sentences))):
            found[fold::folds] = self._tag_fold(fold)
        return found

    def _tag_fold(self, fold: int) -> list[list[str]]:
        folds = self.settings.folds
        others = [each for index, each in enumerate(self.sentences) if index % folds != fold and each.is_complete]

        def make() -> bytes:
            tagger = self._fit(f"tagger without fold {fold + 1}", others) if others else self.tagger()
            return json.dumps(tagger.tag([sentence.pieces for sentence in self.sentences[fold::folds]])).encode()

        path = self.trainer.checkpoints / f"tags of fold {fold + 1}.json"
        tags: list[list[str]] = json.loads(made_once(path, make, self.trainer.report))
        return tags

    def _fit(self, stage: str, sentences: Sequence[Tagged]) -> Tagger:
        settings, complete = self.settings, [sentence for sentence in sentences if sentence.is_complete]
        if isinstance(settings, ClusterTaggerSettings):
            return self._fit_clusters(stage, settings, complete)
        torch.manual_seed(self.trainer.seed)
        tagger = NeuralTagger(settings, self.lexicon, self.tags)
        examples = tagger.examples(complete)
        main, others = ([each for each in examples if each.auxiliary == wanted] for wanted in (False, True))
        self.trainer.fit(stage, tagger, tagger.loss, Dataset(main, others), settings.schedule, dict)
        return tagger

    def _fit_clusters(self, stage: str, settings: ClusterTaggerSettings, sentences: Sequence[Tagged]) -> ClusterTagger:
        report, iterations = self.trainer.report, count(1)

        def on_iteration() -> None:
            report(Progress(stage, next(iterations), settings.iterations))

        def make() -> bytes:
            return fit_weights(settings, self.lexicon, sentences, on_iteration).model_dump_json().encode()

        stored = made_once(self.trainer.checkpoints / f"{stage}.json", make, report)
        return ClusterTagger(settings, self.lexicon, Weights.model_validate_json(stored))
