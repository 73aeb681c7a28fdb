"""Synthetic trees in other word orders, after section 2 of Bhat et al. 2017."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from pydantic import PositiveInt

from treecreeper.errors import UserError
from treecreeper.parser.aids.ngrams import NgramModel
from treecreeper.parser.scrambling.projections import Projection, moving, projections, word_order
from treecreeper.parser.scrambling.search import fluent_orders
from treecreeper.settings import Settings
from treecreeper.ud import synthetic
from treecreeper.ud.conventions.scheme import Clauses
from treecreeper.ud.editing.reordering import reordered
from treecreeper.ud.tree import Tree

_LANGUAGE_MODEL_ORDER = 3


class Scrambling(Settings):
    # The size of the subset that is permuted. The paper's learning curve flattens at this one.
    trees: PositiveInt = 4000
    # The most variants of one tree. Without it, k alone limits them.
    variants: PositiveInt | None = None
    labels: Clauses = Clauses()


def _words(tree: Tree) -> list[str]:
    return [word.reading.lower() for word in tree.words]


def _representative(found: dict[int, list[Projection]], size: int, chance: random.Random) -> list[int]:
    """A systematic sample, in which each shape of sentence has the share that it has in the treebank."""

    def shape(index: int) -> list[tuple[str, int]]:
        return sorted(("".join(block.roles for block in blocks), moving(blocks)) for blocks in found[index])

    ranked, size = sorted(chance.sample(list(found), len(found)), key=shape), min(size, len(found))
    return sorted(ranked[(2 * step + 1) * len(ranked) // (2 * size)] for step in range(size))


class _Balance:
    """Gives each clause the order of S, O and V that has been given least so far."""

    def __init__(self, chance: random.Random) -> None:
        self.given, self.chance = Counter[str](), chance

    def draw(self, options: dict[str, list[Projection]]) -> Projection | None:
        if not (left := [roles for roles, orders in options.items() if orders]):
            return None
        roles = min(left, key=lambda roles: (self.given[roles], self.chance.random()))
        self.given[roles] += 1
        return options[roles].pop()


def _variants(
    tree: Tree, found: list[Projection], model: NgramModel, balance: _Balance, most: int | None
) -> Iterator[Tree]:
    """Each variant permutes all the projections that have not yet had their k orders."""
    options, seen = [fluent_orders(blocks, _words(tree), model) for blocks in found], {tuple(_words(tree))}
    for turn in range(min(max(map(moving, found)), most or len(tree.words))):
        drawn = [balance.draw(each) for each, blocks in zip(options, found, strict=True) if turn < moving(blocks)]
        variant = reordered(tree, word_order(len(tree.words), filter(None, drawn)))
        if (words := tuple(_words(variant))) not in seen:
            seen.add(words)
            yield variant


def scramble(trees: Sequence[Tree], settings: Scrambling, texts: Iterable[Tree] = (), seed: int = 1) -> list[Tree]:
    """The variants alone, in the order of their originals. `texts` only add to the language model."""
    real = {index: tree for index, tree in enumerate(trees) if not synthetic.is_synthetic(tree)}
    found = {index: blocks for index, tree in real.items() if (blocks := projections(tree, settings.labels))}
    if not found:
        raise UserError(
            f"There is nothing to scramble: no complete, real tree has a verb ({', '.join(settings.labels.verbs)}) "
            "with an argument or adjunct. If the labels are not UD's, name their scheme."
        )
    model = NgramModel(map(_words, chain(real.values(), texts)), _LANGUAGE_MODEL_ORDER)
    chance, made = random.Random(seed), []
    balance = _Balance(chance)
    for index in _representative(found, settings.trees, chance):
        tree = trees[index]
        for number, variant in enumerate(_variants(tree, found[index], model, balance, settings.variants), 1):
            variant.set_comment("sent_id", f"{tree.source_id or index + 1}-scrambled{number}")
            variant.set_comment("text", variant.spelling())
            synthetic.mark(variant, tree, "scrambled")
            made.append(variant)
    return made
