"""Chooses a recipe and a schedule for the data and the machine, where the user names none."""

import math
from dataclasses import replace
from importlib.util import find_spec

from treecreeper.parser.recipe import Recipe, Schedule, TransformerSettings, load_recipe
from treecreeper.parser.training import pace
from treecreeper.parser.training.plan import Plan

# In the place of a recipe's name.
AUTOMATIC = "auto"
PRETRAINED, SMALL = "balanced", "fast"
# How many words a network reads in all, for a hundred posts. It doubles for six and a half times the data.
_WORDS_READ, _FOR_WORDS, _GROWTH = 130_000, 2000, 0.37
# Past this many steps, batches grow instead. Larger ones are quicker by the word.
_STEPS = 750
# A handful of trees has no more to give after so many variants of each.
_MOST_RECOMBINED = 10
# A word of the main treebank is read this many times as often as one of the others.
_MAIN_WEIGHT = 3
# A small network starts from nothing, and reads twenty times as fast.
_SMALL_FACTOR, _SMALL_BATCH = 4, 500
_TUNING_FACTOR = 0.5
# Self-training is for few gold words, and for many more posts than there are trees.
_FEW_WORDS, _FEWEST_POSTS, MOST_POSTS = 5000, 500, 1200
_LEAST_MEMORY = 4 * 2**30


def _fitted(schedule: Schedule, plan: Plan, factor: float) -> Schedule:
    """The gold trees are read as often as the schedule says, at most. Variants of them fill the rest of the time."""
    main, others = plan.treebanks[0].words, sum(bank.words for bank in plan.treebanks[1:])
    words_read = factor * pace.affordable(_WORDS_READ * ((main + others) / _FOR_WORDS) ** _GROWTH)
    main_passes = words_read / (main + others / _MAIN_WEIGHT)
    epochs = min(schedule.epochs, max(round(main_passes), 1))
    changes = {
        "epochs": epochs,
        "recombined": round(min(max(main_passes / epochs - 1, 0), _MOST_RECOMBINED), 2),
        "batch_words": round(min(max(words_read / _STEPS, schedule.batch_words), 2 * schedule.batch_words)),
        "main_repeats": 1,
        "auxiliary_share": round(min(main_passes / _MAIN_WEIGHT / epochs, 1), 3),
    }
    fitted = schedule.model_copy(update=changes)
    return fitted.model_copy(update={"words": pace.words_read(fitted, main, others, limited=False)})


def _with_schedule(recipe: Recipe, plan: Plan, factor: float = 1) -> Recipe:
    return recipe.model_copy(update={"schedule": _fitted(recipe.schedule, plan, factor)})


def _small(plan: Plan) -> Recipe:
    """Its own schedule suits a large treebank, and gives a small one too few steps."""
    recipe = load_recipe(SMALL)
    fitted = _with_schedule(recipe, plan, _SMALL_FACTOR)
    if fitted.schedule.epochs < recipe.schedule.epochs:
        return recipe
    return fitted.model_copy(update={"schedule": fitted.schedule.model_copy(update={"batch_words": _SMALL_BATCH})})


def _obstacle() -> str | None:
    """Why this machine cannot train a transformer."""
    if not find_spec("transformers"):
        return "Install Treecreeper with the extra `accurate` for a far better one."
    if (pace.memory() or math.inf) < _LEAST_MEMORY:
        return f"A far better one needs a machine with {_LEAST_MEMORY // 2**30} GB of memory."
    return None


def starting_recipe(name: str) -> Recipe:
    """What a plan is checked with, before it is settled."""
    return load_recipe(SMALL if name == AUTOMATIC else name)


def settle(plan: Plan, name: str) -> tuple[Plan, list[str]]:
    """A named recipe is followed as it is."""
    return _choose(plan) if name == AUTOMATIC else (plan, [])


def _choose(plan: Plan) -> tuple[Plan, list[str]]:
    """For a checked plan, the one that suits it best, and what was chosen in words."""
    if plan.base:
        if plan.recipe.name == PRETRAINED:
            plan = replace(plan, fine_tuning=_fitted(load_recipe(PRETRAINED).fine_tuning, plan, _TUNING_FACTOR))
        chosen = f"A model of the recipe {plan.recipe.name} is fine-tuned."
    elif plan.teacher:
        chosen = f"A model of the recipe {plan.recipe.name} learns from the teacher."
    elif obstacle := _obstacle():
        plan = replace(plan, recipe=_small(plan))
        chosen = f"The recipe is {SMALL}, which makes a small model. {obstacle}"
    else:
        plan = replace(plan, recipe=_with_schedule(load_recipe(PRETRAINED), plan), fallback=_small(plan))
        assert isinstance(plan.recipe.encoder, TransformerSettings)
        encoder = plan.recipe.encoder.name_for(plan.language)
        chosen = f"The recipe is {PRETRAINED}. It builds on {encoder}, which is downloaded once (up to 1.1 GB)."
    if plan.self_training:
        is_few = sum(bank.words for bank in plan.treebanks) < _FEW_WORDS
        gains = plan.recipe.self_training and is_few and not plan.base and len(plan.unlabelled) >= _FEWEST_POSTS
        plan = replace(plan, unlabelled=plan.unlabelled[:MOST_POSTS] if gains else ())
    seconds = pace.seconds(plan)
    return plan, [f"Training takes {pace.in_words(seconds)} on this machine.", chosen] if seconds else [chosen]


def fallback_notes(plan: Plan, trained: Recipe) -> list[str]:
    if not plan.fallback or trained.name == plan.recipe.name:
        return []
    return [
        f"The pretrained encoder could not be downloaded, so this is a small model of the recipe {trained.name}. "
        "Train again where huggingface.co can be reached, for a far better one."
    ]
