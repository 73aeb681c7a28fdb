"""The training and evaluation sets of the Hindi experiments."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.parts.harness import EWT_TRAIN, corpus
from treecreeper.cli.common import percent, print_table
from treecreeper.parser.scrambling.variants import Scrambling, scramble
from treecreeper.ud.analysis.word_order import ORDERS, clauses, count_orders, shares
from treecreeper.ud.conllu import read_file
from treecreeper.ud.conventions.conversion import convert
from treecreeper.ud.conventions.scheme import Clauses, parse_scheme, scheme_source
from treecreeper.ud.synthetic import original_text
from treecreeper.ud.tree import LANGUAGE, Tree

TWEETS_TRAIN, TWEETS_DEV = "hindi-english/hiencs-train.conllu", "hindi-english/hiencs-dev.conllu"
# Every fifth run of 50 sentences is held out. Runs keep most of an article on one side.
RUN, ONE_IN = 50, 5
QUICK_TREES = 40


def hindi_orders(tree: Tree) -> list[str]:
    found = (each for each in clauses(tree, Clauses()) if tree.words[each.verb - 1].misc_value(LANGUAGE) == "hi")
    return [clause.order for clause in found if clause.order in ORDERS]


@dataclass(frozen=True)
class Data:
    folder: Path
    quick: bool
    # Of the aids.
    seed: int = 1

    def target(self, value: float) -> float | None:
        return None if self.quick else value

    def read(self, name: str) -> list[Tree]:
        return read_file(corpus(name))[: 4 * QUICK_TREES if self.quick else None]

    def _newswire(self, *, held_out: bool) -> list[Tree]:
        """In UD v2, as the tweets and the English treebank are."""
        trees = self.read("hindi-hdtb/hi-ud-dev.conllu") + self.read("hindi-hdtb/hi-ud-test.conllu")
        chosen = [tree for place, tree in enumerate(trees) if (place // RUN % ONE_IN == ONE_IN - 1) == held_out]
        schemes = (parse_scheme(scheme_source(name)) for name in ("ud1", "ud"))
        return convert(chosen[: QUICK_TREES if self.quick else None], *schemes)

    @cached_property
    def train(self) -> list[Tree]:
        held_out = {tree.text for tree in self.test}
        return [tree for tree in self._newswire(held_out=False) if tree.text not in held_out]

    @cached_property
    def test(self) -> list[Tree]:
        return self._newswire(held_out=True)

    @cached_property
    def variants(self) -> list[Tree]:
        """One of each held-out sentence that has any."""
        return scramble(self.test, Scrambling(variants=1), self.train)

    @cached_property
    def originals(self) -> list[Tree]:
        by_text = {tree.text: tree for tree in self.test}
        return [by_text[original_text(variant)] for variant in self.variants]

    @cached_property
    def tweets(self) -> list[Tree]:
        """No parser and no detector learns from any of them."""
        return self.read(TWEETS_TRAIN) + self.read(TWEETS_DEV)

    @cached_property
    def scrambled_tweets(self) -> list[Tree]:
        return [tree for tree in self.tweets if set(hindi_orders(tree)) - {"SOV"}]

    @cached_property
    def english(self) -> list[Tree]:
        """An even sample, of as many trees as the Hindi training data."""
        trees = self.read(EWT_TRAIN)
        return trees[:: max(1, len(trees) // len(self.train))][: len(self.train)]

    def print_orders(self) -> None:
        in_tweets = [order for tree in self.tweets for order in hindi_orders(tree)]
        columns = {
            "Newswire train": count_orders(self.train, Clauses()),
            "Held out, scrambled (synthetic)": count_orders(self.variants, Clauses()),
            "Tweets, Hindi verbs": {order: in_tweets.count(order) for order in ORDERS},
        }
        rows = [[order, *map(percent, row)] for order, *row in zip(ORDERS, *map(shares, columns.values()), strict=True)]
        print("\nTables 1 and 2: word orders, in %")
        print_table(["Order", *columns], [*rows, ["Clauses", *(str(sum(each.values())) for each in columns.values())]])
