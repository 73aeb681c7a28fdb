"""What the scripts that make the bundled models share: their data, and how they report and save."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch

from benchmarks.parts import harness
from benchmarks.parts.todays_ud import from_tweebank
from treecreeper.parser.card import Card, Source
from treecreeper.parser.graph.calibration import fit_temperatures
from treecreeper.parser.model import Model
from treecreeper.parser.progress import Progress
from treecreeper.parser.training import distillation, evaluation
from treecreeper.parser.vocabulary import Treebank, Vocabulary
from treecreeper.ud import conllu
from treecreeper.ud.copies import copy_key
from treecreeper.ud.tree import BLANK, Tree

SEED = 1
GUM_CREDIT = "UD English GUM (Zeldes 2017), CC BY-NC-SA 4.0"
# A relation that a model lacks starts from its counterpart under the other conventions.
_RENAMED = [
    pair
    for head in ("obl", "nmod")
    for pair in (
        (f"{head}:unmarked", f"{head}:npmod"),
        (f"{head}:npmod", f"{head}:unmarked"),
        (f"{head}:tmod", f"{head}:unmarked"),
    )
]


def _read(name: str) -> Treebank:
    return Treebank(Path(name).name, conllu.read_file(harness.corpus(name)))


def without_lemmas(trees: Sequence[Tree]) -> list[Tree]:
    copies = [tree.copy() for tree in trees]
    for tree in copies:
        for word in tree.words:
            word.lemma = BLANK
    return copies


class Data:
    """The training data, without copies of any dev sentence."""

    def __init__(self) -> None:
        self.ewt_dev, self.tweebank_dev = _read(harness.TODAYS_EWT_DEV), _read(harness.TWEEBANK_DEV)
        devs = self.ewt_dev, self.tweebank_dev, _read(harness.GUM_DEV)
        self.held_out = {copy_key(tree.text) for dev in devs for tree in dev.trees}
        self.ewt, self.gum, self.tweebank = map(
            self.kept, (harness.TODAYS_EWT_TRAIN, harness.GUM_TRAIN, harness.TWEEBANK_TRAIN)
        )
        self.converted = Treebank(f"{self.tweebank.name}, converted", [*map(from_tweebank, self.tweebank.trees)])
        self.vocabulary = Vocabulary().extended([self.ewt, self.gum], xpos=False)

    def kept(self, name: str) -> Treebank:
        whole = _read(name)
        return Treebank(whole.name, [tree for tree in whole.trees if copy_key(tree.text) not in self.held_out])

    def raw_posts(self, count: int) -> list[str]:
        posts = [post for post in harness.raw_tweets() if copy_key(post) not in self.held_out]
        return distillation.dress(random.Random(SEED).sample(posts, count), self.tweebank.trees, SEED)

    def calibrate_for_ud(self, model: Model) -> None:
        half = [*self.ewt_dev.trees[::2], *map(from_tweebank, self.tweebank_dev.trees[::2])]
        model.card.temperatures = fit_temperatures(model.eval().predictor, Treebank("dev", half))

    def calibrate_for_tweebank(self, model: Model) -> None:
        half = without_lemmas(self.tweebank_dev.trees[::2])
        fitted = fit_temperatures(model.eval().predictor, Treebank("dev", half))
        # Tweebank has neither true lemmas nor features.
        model.card.temperatures = {column: fitted[column] for column in ("head", "deprel", "upos")}


def relabelled(base: Model, card: Card, vocabulary: Vocabulary, tokenizing: Model | None = None) -> Model:
    """The base's weights under other labels. A label that both have keeps its weights."""
    torch.manual_seed(SEED)
    model, trained = Model(card, vocabulary, base.folder), base.state_dict()
    trained |= (tokenizing or base).tokenizer.state_dict(prefix="tokenizer.")
    for name, weights in model.state_dict().items():
        if "relation_output" in name or "tag_outputs" in name:
            column = "deprel" if "relation_output" in name else name.split(".")[-2]
            rows = {label: row for row, label in enumerate(base.vocabulary.labels(column))}
            rows |= {new: rows[old] for new, old in _RENAMED if old in rows and new not in rows}
            for row, label in enumerate(vocabulary.labels(column)):
                if label in rows:
                    weights[row] = trained[name][rows[label]]
        else:
            weights.copy_(trained[name])
    return model.eval()


def print_epochs(progress: Progress) -> None:
    if progress.measures:
        print(f"{progress.stage}, step {progress.done} of {progress.total}: {progress.measures}", flush=True)


def source(treebank: Treebank, role: str) -> Source:
    return Source(name=treebank.name, role=role, trees=len(treebank.trees), words=treebank.words)


def save_scored(model: Model, dev: Treebank, folder: Path, *, compact: bool = False) -> None:
    """The scores are those of the weights as they are stored."""
    model.save(folder, compact=compact)
    stored = Model.load(folder)
    stored.card.dev, stored.card.scores = dev.name, evaluation.evaluate(stored, dev.trees)
    stored.save(folder, compact=compact)
    print(folder.name, stored.card.scores)
