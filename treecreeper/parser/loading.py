"""Loads a model for parsing: into ONNX Runtime where the shipped graphs suit it, and else into torch."""

from pathlib import Path

from treecreeper.parser.card import read_card
from treecreeper.parser.pipeline import Pipeline
from treecreeper.parser.runtime.sizes import has_graphs


def load_pipeline(folder: Path) -> Pipeline:
    if has_graphs(read_card(folder).recipe):
        from treecreeper.parser.runtime.model import RuntimeModel

        return RuntimeModel(folder)
    from treecreeper.parser.model import Model

    return Model.load(folder)
