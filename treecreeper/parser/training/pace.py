"""How much training this machine can afford, and how long it will take."""

import os

from treecreeper.parser.recipe import HashedSettings, Schedule, TransformerSettings
from treecreeper.parser.training import machine
from treecreeper.parser.training.plan import Plan

# What training on one word costs, in the operations of a plain matrix product that take as long.
_TRANSFORMER_LAYER, _HASHED_NETWORK, _TOKENIZER = 120e6, 45e6, 12e6
_USUAL_DEPTH = 12
# A GPU waits for Python, and many cores for each other.
_HIGHEST_RATE = 4e12
_LOADING_SECONDS = 20
# Of a pass over dev, as a share of training on as many words, and how many passes a run makes.
_SCORING_SHARE, _SCORINGS = 0.3, 8
# What one core trains on in about a quarter of an hour.
_WORDS_WITH_BFLOAT16, _WORDS_WITHOUT = 240_000, 120_000
_GPU_FACTOR = 2


def memory() -> int | None:
    """In bytes. Windows does not tell."""
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else None


def affordable(wanted: float) -> float:
    """How many words a transformer may read here, in the place of those wanted.

    No timing counts, so that a resumed run gets the same schedule.
    """
    here = machine.measure()
    if here.has_cuda:
        return wanted * _GPU_FACTOR
    return min(wanted, here.threads * (_WORDS_WITH_BFLOAT16 if here.has_bfloat16 else _WORDS_WITHOUT))


def words_read(schedule: Schedule, main: int, others: int, *, limited: bool = True) -> int:
    """In all epochs, of treebanks with so many words. If not `limited`, the schedule's `words` is ignored."""
    repeats = schedule.main_repeats if others else 1
    epoch = round(main * (repeats + schedule.recombined) + others * schedule.auxiliary_share)
    return max(epoch, min(epoch * schedule.epochs, schedule.words)) if limited else epoch * schedule.epochs


def seconds(plan: Plan) -> float | None:
    """None for what has not been timed: teachers, and the recipes of the papers."""
    recipe, encoder = plan.recipe, plan.recipe.encoder
    if plan.teacher or not isinstance(encoder, HashedSettings | TransformerSettings):
        return None
    cost = (
        _HASHED_NETWORK if isinstance(encoder, HashedSettings) else _TRANSFORMER_LAYER * (encoder.depth or _USUAL_DEPTH)
    )
    sizes = plan.treebanks[0].words, sum(bank.words for bank in plan.treebanks[1:])
    parser, tokenizer = (
        words_read(plan.fine_tuning or recipe.fine_tuning if plan.base else usual, *sizes)
        for usual in (recipe.schedule, recipe.tokenizer_schedule)
    )
    parser += recipe.self_training.words if recipe.self_training and plan.unlabelled else 0
    scored = _SCORING_SHARE * _SCORINGS * plan.dev.words if plan.dev else 0
    rate = min(machine.measure().operations_a_second, _HIGHEST_RATE)
    return _LOADING_SECONDS + ((parser + scored) * cost + tokenizer * _TOKENIZER) / rate


def in_words(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes <= 1:
        return "about a minute"
    if minutes < 100:
        return f"about {minutes if minutes < 15 else round(minutes / 5) * 5} minutes"
    return f"about {round(minutes / 60)} hours"
