"""Turns trees and posts into a transition parser's dataset: the oracle's actions, or an ensemble's opinions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from treecreeper.parser.encoders.character_encoder import CharacterEncoder
from treecreeper.parser.encoders.encoder import Features
from treecreeper.parser.encoders.pieces import pieces_of
from treecreeper.parser.optimization.loop import Dataset, Trainer
from treecreeper.parser.transitions import arc_eager, arc_hybrid, teaching
from treecreeper.parser.transitions.ensemble import Ensemble
from treecreeper.parser.transitions.examples import Derivation, TransitionExample, gold_actions
from treecreeper.parser.transitions.pseudo_projective import encode
from treecreeper.ud.tree import Tree


class Sentence(NamedTuple):
    tree: Tree
    # Automatic ones, whatever the tree has.
    tags: list[str]
    role: Literal["main", "auxiliary", "distilled"]


def _prepare(encoder: CharacterEncoder, sentences: Sequence[Sentence]) -> list[Features]:
    return encoder.prepare([pieces_of(each.tree) for each in sentences], [each.tags for each in sentences])


def _dataset(
    encoder: CharacterEncoder, sentences: Sequence[Sentence], paths: dict[int, list[Derivation]]
) -> Dataset[TransitionExample]:
    by_role = defaultdict(list)
    for index, (sentence, features) in enumerate(zip(sentences, _prepare(encoder, sentences), strict=True)):
        if index in paths:
            example = TransitionExample(features, paths[index], encoder.size(features), sentence.role == "auxiliary")
            by_role[sentence.role].append(example)
    return Dataset(by_role["main"], by_role["auxiliary"], by_role["distilled"])


def from_oracle(
    encoder: CharacterEncoder, sentences: Sequence[Sentence], relations: Sequence[str], *, eager: bool = False
) -> Dataset[TransitionExample]:
    """`eager` is for the arc-eager system, whose labels record the arcs that were lifted."""
    system = arc_eager if eager else arc_hybrid
    paths = (gold_actions(encode(each.tree) if eager else each.tree, relations, system.oracle) for each in sentences)
    return _dataset(encoder, sentences, {i: [Derivation.certain(path)] for i, path in enumerate(paths) if path})


@dataclass
class Distillation:
    teacher: Ensemble
    # The teacher's relations, with which the student's begin.
    relations: Sequence[str]
    alpha: float
    # With 0, the teacher is asked along the oracle's path where there is one.
    explored_paths: int
    trainer: Trainer

    def dataset(self, encoder: CharacterEncoder, sentences: Sequence[Sentence]) -> Dataset[TransitionExample]:
        owners, questions = list[int](), list[teaching.Question]()
        prepared = _prepare(self.teacher.encoder, sentences)
        for index, (sentence, features) in enumerate(zip(sentences, prepared, strict=True)):
            path = None if self.explored_paths else gold_actions(sentence.tree, self.relations)
            count = max(1, self.explored_paths) if sentence.role == "main" else 1
            owners += [index] * count
            questions += [teaching.Question(features, sentence.role == "auxiliary", path)] * count
        answers = teaching.answer(self.teacher, questions, self.trainer, explore=self.explored_paths > 0)
        paths = defaultdict(list)
        for owner, answer in zip(owners, answers, strict=True):
            paths[owner].append(answer.interpolated(self.alpha))
        return _dataset(encoder, sentences, paths)
