"""Trains the systems of Liu et al. 2018, section 3, and scores them on Tweebank dev."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.parts.liu2018_setup import Setup
from benchmarks.parts.rival_tokenizers import Tokenize, twokenizer, udpipe_tokenizer
from treecreeper.parser.graph.prediction import Predictor
from treecreeper.parser.model import Model
from treecreeper.parser.recipe import load_recipe
from treecreeper.parser.training.plan import Plan
from treecreeper.parser.transitions.prediction import TransitionPredictor, fill_tags
from treecreeper.ud.scoring.scores import score
from treecreeper.ud.text import one_line
from treecreeper.ud.tree import Tree

Parser = Predictor | TransitionPredictor
_TIMINGS = 3
_UDPIPE_EPOCHS = 10
GREEDY_TAGGER = {"decoding": "greedy"}
NEURAL_TAGGER = {
    "kind": "neural",
    "encoder": {"kind": "characters", "spelling": "cnn", "character": 32, "spelled": 64, "word": 64}
    | {"embedding": 128, "layers": 1, "hidden": 100, "dropout": 0.3, "word_dropout": 0.2},
    "schedule": {"words": 10_000_000, "epochs": 6, "batch_words": 500, "rate": 0.004, "main_repeats": 2},
}


@dataclass
class Parsing:
    """Scores from gold tokens and automatic tags, one for each seed."""

    uas: list[float]
    las: list[float]
    # The first seed's parser.
    parser: Parser


class Experiments:
    def __init__(self, setup: Setup, members: int, seeds: int) -> None:
        self.setup, self.members, self.seeds, self.dev = setup, members, seeds, setup.dev

    def f1(self, trees: Sequence[Tree], metric: str) -> float:
        return score(self.dev, trees).counts[metric].f1 or 0

    def gold_tokens(self) -> list[Tree]:
        return [tree.without_annotation() for tree in self.dev]

    def tokens(self, tokenize: Tokenize) -> list[Tree]:
        return tokenize([one_line(tree.text) for tree in self.dev])

    def own_tokenizer(self, *treebanks: str) -> Tokenize:
        plan = self.setup.bare
        run = self.setup.run(replace(plan, treebanks=[bank for bank in plan.treebanks if bank.name in treebanks]))
        run.fit_tokenizer()
        return run.model.tokenize

    @cached_property
    def rival_tokenizers(self) -> dict[str, Tokenize]:
        trees = [tree for treebank in self.setup.bare.treebanks for tree in treebank.trees]
        epochs = 1 if self.setup.quick else _UDPIPE_EPOCHS
        return {"Twokenizer": twokenizer, "UDPipe": udpipe_tokenizer(trees, epochs, self.setup.folder)}

    def _tagger(self, plan: Plan) -> Model:
        (run := self.setup.run(plan)).fit_tagger()
        return run.model

    @cached_property
    def crf(self) -> Model:
        return self._tagger(self.setup.plan())

    def greedy(self) -> Model:
        return self._tagger(self.setup.plan({"tagger": GREEDY_TAGGER}))

    def neural(self) -> Model:
        """It reads the vectors and no clusters, as in the paper."""
        return self._tagger(replace(self.setup.plan({"tagger": NEURAL_TAGGER}), clusters=None))

    def tagged(self, trees: list[Tree], tagger: Model | None = None) -> list[Tree]:
        fill_tags(trees, (tagger or self.crf).tag)
        return trees

    def parsed(self, trees: list[Tree], parser: Parser) -> list[Tree]:
        parser.fill(self.tagged(trees), single_root=False)
        return trees

    def words_a_second(self, parser: Parser, *, with_tagger: bool = False) -> float:
        """In the processor time of one thread, and the best of a few passes. The graph parser always tags."""
        times = []
        for _ in range(_TIMINGS):
            trees = self.gold_tokens() if with_tagger else self.tagged(self.gold_tokens())
            start = time.process_time()
            parser.fill(trees, single_root=False)
            times.append(time.process_time() - start)
        return sum(len(tree.words) for tree in self.dev) / min(times)

    def _parsing(self, parsers: Sequence[Parser]) -> Parsing:
        results = [self.parsed(self.gold_tokens(), parser) for parser in parsers]
        uas, las = ([self.f1(trees, metric) for trees in results] for metric in ("uas", "las"))
        return Parsing(uas, las, parsers[0])

    def _each_member(self, model: Model) -> Parsing:
        assert isinstance(model.predictor, TransitionPredictor)
        return self._parsing([model.predictor.of_member(number + 1) for number in range(model.card.members)])

    def train_member(self, number: int) -> None:
        (run := self.setup.run(self.setup.plan(members=self.members))).fit_tagger()
        run.fit_member(number)

    @cached_property
    def _teacher(self) -> Path:
        self.setup.run(self.setup.plan(members=self.members)).finish().save(folder := self.setup.folder / "ensemble")
        return folder

    def baseline(self) -> Parsing:
        return self._each_member(Model.load(self._teacher))

    def ensemble(self) -> Parsing:
        return self._parsing([Model.load(self._teacher).predictor])

    def graph(self) -> Parsing:
        """The heads and BiLSTM layers of the recipe `fast`, over the stack-LSTM parser's word vectors."""
        fast = load_recipe("fast").model_dump()
        encoder = {name: fast["encoder"][name] for name in ("layers", "hidden", "dropout")}
        decaying = self.setup.bare.recipe.model_dump()["distillation"]
        plan = self.setup.plan({"transitions": None, "heads": fast["heads"], "encoder": encoder, "schedule": decaying})
        return self._parsing([self.setup.run(plan).finish().predictor])

    def students(self, seeds: int, **options: Any) -> Parsing:
        """They train as the members of one model, which share the teacher's answers, and are scored one by one."""
        plan = self.setup.plan(teacher=self._teacher, members=seeds, **options)
        return self._each_member(self.setup.run(plan).finish())
