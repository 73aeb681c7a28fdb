"""Adds scrambled variants to the treebanks of a training run."""

from dataclasses import replace

from treecreeper.parser.aids.texts import read_sentences
from treecreeper.parser.scrambling.projections import can_scramble
from treecreeper.parser.scrambling.variants import Scrambling, scramble
from treecreeper.parser.training.plan import Plan
from treecreeper.parser.vocabulary import Treebank

# The paper made 9,000 trees of 4,000.
_VARIANTS = 2


def with_variants(plan: Plan) -> Plan:
    """For a plan that has passed the data check, so that no variant comes from a dev tweet."""
    if not plan.scramble:
        return plan
    settings = Scrambling(variants=_VARIANTS, labels=plan.clauses)
    texts = [tree for path in plan.texts for tree in read_sentences(path)]
    treebanks = [
        Treebank(bank.name, [*bank.trees, *scramble(bank.trees, settings, texts, plan.seed)])
        if can_scramble(bank.trees, plan.clauses)
        else bank
        for bank in plan.treebanks
    ]
    return replace(plan, treebanks=treebanks)
