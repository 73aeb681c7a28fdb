"""Tables 3 and 4 and Figure 2 of the paper, and its oversampling baseline."""

import random
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, islice

import numpy as np

from benchmarks.parts.bhat2017_aids import transliterated_dev
from benchmarks.parts.bhat2017_data import Data
from benchmarks.parts.harness import Figures
from treecreeper.app.charts import draw
from treecreeper.cli.common import percent, print_table
from treecreeper.parser.card import CARD
from treecreeper.parser.model import Model
from treecreeper.parser.recipe import NeuralTaggerSettings, load_recipe
from treecreeper.parser.training.plan import Plan
from treecreeper.parser.training.stages import train
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud.analysis.word_order import count_orders
from treecreeper.ud.conventions.scheme import Clauses
from treecreeper.ud.scoring.reliability import bootstrap
from treecreeper.ud.scoring.scores import Scores, score
from treecreeper.ud.tree import Tree

BASELINE, TRANSFORMED = "Newswire", "+ transformed"
NEWSWIRE, SCRAMBLED = "Newswire, held out", "The same, scrambled (synthetic)"
TAGS, UAS, LAS = "upos", "uas", "las_universal"


def tree_scores(model: Model, gold: list[Tree], *, gold_tags: bool) -> list[Scores]:
    parsed = [tree.without_annotation() for tree in gold]
    if gold_tags:
        for right, tree in zip(gold, parsed, strict=True):
            for wanted, word in zip(right.words, tree.words, strict=True):
                word.upos = wanted.upos
    model.annotate(parsed)
    return [score([right], [tree]) for right, tree in zip(gold, parsed, strict=True)]


def share(scores: list[Scores], metric: str) -> float:
    return sum(scores, Scores()).counts[metric].f1 or 0


def gain(scores: list[Scores], baseline: list[Scores]) -> str:
    """In LAS, with the 95% interval of a paired bootstrap over sentences."""
    pairs = [(ours.counts[LAS], theirs.counts[LAS]) for ours, theirs in zip(scores, baseline, strict=True)]
    won = np.array([[ours.correct - theirs.correct] for ours, theirs in pairs], float)
    words = np.array([[ours.gold] for ours, _ in pairs], float)
    (interval,) = bootstrap(won, words)
    bounds = f" ({interval[0]:+.1f} to {interval[1]:+.1f})" if interval else ""
    return f"{100 * won.sum() / words.sum():+.2f}{bounds}"


@dataclass
class Parsers:
    data: Data
    recipe: str
    words: int

    def plan(self, trees: list[Tree]) -> Plan:
        """All get the same number of words to learn from. The tokens are gold, so the tokenizer is hardly trained."""
        recipe = load_recipe(self.recipe)
        changes = {
            "schedule": recipe.schedule.model_copy(update={"words": self.words, "main_repeats": 1}),
            "tokenizer_schedule": recipe.tokenizer_schedule.model_copy(update={"words": 1, "batch_words": 5000}),
        }
        if isinstance(recipe.tagger, NeuralTaggerSettings):
            shorter = recipe.tagger.schedule.model_copy(update={"words": self.words // 3})
            changes["tagger"] = recipe.tagger.model_copy(update={"schedule": shorter})
        return Plan(recipe.model_copy(update=changes), [Treebank("HDTB", trees)], language="hi", single_root=True)

    def model(self, name: str, plan: Plan) -> Model:
        folder = self.data.folder / f"{plan.recipe.name}-{self.words}" / name.strip("+ ").lower()
        if not (folder / CARD).exists():
            train(plan, folder)
        return Model.load(folder)

    @cached_property
    def plans(self) -> dict[str, Plan]:
        trees, plain = self.data.train, self.plan(self.data.train)
        counts = [count_orders([tree], Clauses()) for tree in trees]
        rare = [tree for tree, found in zip(trees, counts, strict=True) if set(found) - {"SOV"}]
        copies = list(islice(cycle(rare), sum(found["SOV"] for found in counts)))
        return {
            BASELINE: plain,
            TRANSFORMED: replace(plain, scramble=True),
            "+ English": replace(plain, treebanks=[*plain.treebanks, Treebank("EWT", self.data.english)]),
            # The trees that are not SOV, until they are as many as those that are.
            "+ oversampled": self.plan(trees + copies),
        }

    def measure(self, figures: Figures) -> None:
        data = self.data
        sets = {
            NEWSWIRE: data.test,
            SCRAMBLED: data.variants,
            "Tweets, gold spelling": data.tweets,
            "Of those, not SOV": data.scrambled_tweets,
            "Dev tweets, the model's spelling": transliterated_dev(data),
        }
        models = {name: self.model(name, plan) for name, plan in self.plans.items()}
        print(f"\nThe recipe {self.recipe}, on {len(data.train):,} trees, for {self.words:,} words, with one seed.")
        print("The paper's Paninian rows cannot be run, and its conversational test set is not available.")
        print("Trees:", ", ".join(f"{name}: {len(trees):,}" for name, trees in sets.items()))
        # A recipe without a separate tagger reads no tags.
        for gold_tags in (True, False) if models[BASELINE].card.recipe.tagger else (False,):
            kind = "gold" if gold_tags else "automatic"
            found = {
                (row, name): tree_scores(models[name], sets[row], gold_tags=gold_tags)
                for row in sets
                for name in models
            }
            print(f"\nTable 3, {kind} tags: UAS / LAS")
            scores = {key: f"{share(each, UAS):.2f} / {share(each, LAS):.2f}" for key, each in found.items()}
            print_table(["", *models], [[row, *(scores[row, name] for name in models)] for row in sets])
            print("LAS over the baseline, with 95% intervals")
            others = list(models)[1:]
            print_table(
                ["", *others], [[row, *(gain(found[row, n], found[row, BASELINE]) for n in others)] for row in sets]
            )
            won, kept = (
                share(found[row, TRANSFORMED], LAS) - share(found[row, BASELINE], LAS) for row in (SCRAMBLED, NEWSWIRE)
            )
            figures.add(f"LAS gained on the scrambled set, {kind} tags", won, least=data.target(9))
            figures.add(f"LAS lost on newswire, {kind} tags", -kept, most=data.target(0.5))
        print("\nTable 4: tagging accuracy")
        print_table(
            ["", *models], [[row, *(percent(share(found[row, name], TAGS)) for name in models)] for row in sets]
        )

    def print_curve(self) -> None:
        trees, scores = random.Random(1).sample(self.data.train, len(self.data.train)), {}
        for size in (len(trees) // 8, len(trees) // 4, len(trees) // 2):
            # As many epochs as on all the trees.
            smaller = replace(self, words=self.words * size // len(trees))
            scores[size] = self.model(f"{size} trees", smaller.plan(trees[:size]))
        scores[len(trees)] = self.model(BASELINE, self.plans[BASELINE])
        las = [share(tree_scores(model, self.data.test, gold_tags=True), LAS) for model in scores.values()]
        print("\nFigure 2: LAS on held-out newswire, with gold tags where the recipe reads tags")
        print_table(["Trees", *map(str, scores)], [["LAS", *map(percent, las)]])
        (self.data.folder / "curve.svg").write_bytes(draw("lines", [*map(str, scores)], {"LAS": las}, "LAS"))
