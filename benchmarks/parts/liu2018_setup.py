"""The data, recipes and word vectors of the experiment in liu2018.py."""

import random
import sys
import tempfile
import time
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from gensim.models import Word2Vec
from more_itertools import chunked

from benchmarks.parts.harness import EWT_TRAIN, RAW_TWEETS, TWEEBANK_DEV, TWEEBANK_TRAIN, corpus
from treecreeper.parser.encoders.pieces import normalise, unstretched
from treecreeper.parser.optimization.checkpoints import made_once
from treecreeper.parser.progress import Progress
from treecreeper.parser.recipe import Recipe, load_recipe
from treecreeper.parser.training.distillation import dress
from treecreeper.parser.training.plan import Plan, check_data
from treecreeper.parser.training.stages import Run
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud.conllu import read_file
from treecreeper.ud.copies import copy_key

CLUSTERS = "brown-clusters/50mpaths2.txt.gz"
_POSTS_AT_ONCE = 4000
_QUICK_TREES, _QUICK_POSTS = 60, 300
# Each epoch of a parser takes the next part of EWT, which teaches more than a sample seen whole.
_EWT_SHARE_PER_EPOCH = 0.2
_PARSER_SCHEDULES = ("schedule", "distillation")


def changed(recipe: Recipe, changes: dict[str, Any]) -> Recipe:
    """The recipe with some settings replaced. A table that is None, or names a kind, is replaced whole."""
    tables = recipe.model_dump()
    for name, table in changes.items():
        tables[name] = tables[name] | table if table and tables[name] and "kind" not in table else table
    return Recipe.model_validate(tables)


class Setup:
    def __init__(self, folder: Path, *, quick: bool, full: bool) -> None:
        self.folder, self.quick = folder, quick
        main, ewt, dev = (
            Treebank(name, read_file(corpus(file))[: _QUICK_TREES if quick else None])
            for name, file in (("Tweebank", TWEEBANK_TRAIN), ("EWT", EWT_TRAIN), ("Tweebank dev", TWEEBANK_DEV))
        )
        recipe = self.shortened(load_recipe("liu2018"))
        if not full:
            recipe = changed(recipe, {name: {"auxiliary_share": _EWT_SHARE_PER_EPOCH} for name in _PARSER_SCHEDULES})
        checked, _ = check_data(Plan(recipe, [main, ewt], dev))
        # Copies of dev tweets are out now. The runs get no dev data, which spares them a score after every epoch.
        self.dev, self.bare = dev.trees, replace(checked, dev=None)
        self._stage = ""

    def shortened(self, recipe: Recipe) -> Recipe:
        if not self.quick:
            return recipe
        assert recipe.tagger
        tagger = recipe.tagger.model_dump() | {"folds": 2}
        tagger |= {"schedule": tagger["schedule"] | {"epochs": 1}} if "schedule" in tagger else {"iterations": 10}
        return changed(
            recipe, {"tagger": tagger} | {name: {"epochs": 1} for name in ("tokenizer_schedule", *_PARSER_SCHEDULES)}
        )

    def report(self, progress: Progress) -> None:
        if progress.stage != self._stage:
            self._stage = progress.stage
            print(f"{time.process_time():6.0f} s  {progress.stage}", file=sys.stderr, flush=True)

    def run(self, plan: Plan) -> Run:
        return Run(plan, self.folder / "stages", self.report)

    def plan(self, recipe_changes: dict[str, Any] | None = None, **changes: Any) -> Plan:
        recipe = self.shortened(changed(self.bare.recipe, recipe_changes or {}))
        return replace(self.bare, recipe=recipe, clusters=corpus(CLUSTERS), vectors=self.vectors, **changes)

    @cached_property
    def posts(self) -> list[str]:
        """The raw tweets in a fixed random order, without copies of dev tweets."""
        posts = [post for name in RAW_TWEETS for post in corpus(name).read_text(encoding="utf-8").split("\n")]
        random.Random(1).shuffle(posts)
        held_out = {copy_key(tree.text) for tree in self.dev}
        return [post for post in posts[: _QUICK_POSTS if self.quick else None] if copy_key(post) not in held_out]

    @cached_property
    def vectors(self) -> Path:
        """Skip-gram vectors in place of Twitter GloVe. A narrow window brings out syntax."""
        path = self.folder / "vectors.txt"
        made_once(path, self._train_vectors, self.report)
        return path

    def _train_vectors(self) -> bytes:
        (run := self.run(self.bare)).fit_tokenizer()
        posts = dress(self.posts, self.bare.treebanks[0].trees, seed=1)
        sentences = [
            [unstretched(normalise(word.form).lower()) for word in tree.words]
            for chunk in chunked(posts, _POSTS_AT_ONCE)
            for tree in run.model.tokenize(chunk)
        ]
        self.report(Progress("word vectors", 0, 1))
        model = Word2Vec(sentences, vector_size=64, window=2, min_count=3, sg=1, epochs=8, workers=1, seed=1)
        with tempfile.TemporaryDirectory() as folder:
            model.wv.save_word2vec_format(str(path := Path(folder) / "vectors.txt"))
            return path.read_bytes()
