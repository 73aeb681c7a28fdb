"""How well a project's own parse finds the scrambled ones among real tweets, beside the default detector."""

from dataclasses import replace

import numpy as np

from benchmarks.parts.bhat2017_aids import trained_detector
from benchmarks.parts.bhat2017_data import Data, hindi_orders
from benchmarks.parts.bhat2017_parsers import Parsers
from benchmarks.parts.harness import Figures
from treecreeper.parser.suggestions.word_orders import rating
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud.conventions.scheme import Clauses

_WORDS = 1_200_000


def _by_parse(data: Data) -> list[float]:
    parsers = Parsers(data, "fast", 3000 if data.quick else _WORDS)
    plan = parsers.plan(data.train)
    plan = replace(plan, treebanks=[*plan.treebanks, Treebank("EWT", data.english)], scramble=True, single_root=False)
    trees = [tree.without_annotation() for tree in data.tweets]
    found = parsers.model("transformed and English", plan).predictor.fill(
        trees, single_root=False, with_probabilities=True
    )
    return [rating(tree, each, Clauses(), "SOV", "hi") if each else 0 for tree, each in zip(trees, found, strict=True)]


def measure(data: Data, figures: Figures) -> None:
    orders = [set(hindi_orders(tree)) for tree in data.tweets]
    is_scrambled = np.array([bool(found - {"SOV"}) for found in orders])
    others = {"other tweets": ~is_scrambled, "tweets in SOV": np.array([found == {"SOV"} for found in orders])}
    rated = {"default detector": trained_detector(data, None).rate(data.tweets), "parse": _by_parse(data)}
    for name, listed in rated.items():
        print(f"\nReal tweets, by the {name}")
        ratings = np.array(listed)
        scrambled = ratings[is_scrambled]
        figures.add(f"Flagged of {len(scrambled)} not in SOV, %", 100 * np.mean(scrambled > 0.5))
        for what, mask in others.items():
            figures.add(f"Flagged of {mask.sum():,} {what}, %", 100 * np.mean(ratings[mask] > 0.5))
            above = np.sign(scrambled[:, None] - ratings[mask]).mean() / 2 + 0.5
            figures.add("  how often one not in SOV is rated above one of them, %", 100 * above)
