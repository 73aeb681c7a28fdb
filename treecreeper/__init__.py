"""Universal Dependencies treebanks of tweets and other conversational text."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from treecreeper.parser.model import Model


def load(model: str | Path | None = None) -> "Model":
    """Load the model in a folder, or the bundled English one."""
    from treecreeper.parser.card import BUNDLED
    from treecreeper.parser.model import Model

    return Model.load(BUNDLED if model is None else Path(model))
