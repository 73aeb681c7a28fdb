"""Lets the automatic choice of a recipe choose among tiny networks, and keeps it from the hub."""

from testkit.support import TINY_RECIPE
from treecreeper.parser.recipe import load_recipe
from treecreeper.parser.training import automatic


def choose_among_tiny(monkeypatch, encoder):
    """`encoder` is a folder. One that does not exist is like a hub that cannot be reached."""
    tiny, balanced = load_recipe(str(TINY_RECIPE)), load_recipe("balanced")
    settings = balanced.encoder.model_copy(update={"names": {"default": str(encoder)}, "depth": 1, "layers": 1})
    schedule = balanced.schedule.model_copy(update={"rate": 0.01, "pretrained_rate": 0.01})
    parts = {"encoder": settings, "schedule": schedule, "self_training": balanced.self_training}
    recipes = {
        "fast": tiny.model_copy(update={"name": "fast"}),
        "balanced": tiny.model_copy(update={"name": "balanced", **parts}),
    }
    monkeypatch.setattr(automatic, "load_recipe", recipes.__getitem__)
