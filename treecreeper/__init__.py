"""Universal Dependencies treebanks of tweets and other conversational text."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from treecreeper.parser.pipeline import Pipeline
    from treecreeper.ud.conventions.scheme import Scheme


def load(model: str | Path | None = None, scheme: "str | Path | Scheme | None" = None) -> "Pipeline":
    """Load the model in a folder, or the bundled English one.

    Under a scheme, by name or as a TOML file, its trees have that scheme's roots and columns, and keep UD's rules as
    far as the scheme asks for them. The scheme also picks the bundled model's conventions.
    """
    from treecreeper.errors import UserError
    from treecreeper.parser.card import bundled_for, bundled_suits
    from treecreeper.parser.loading import load_pipeline
    from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source

    if isinstance(scheme, str | Path):
        scheme = parse_scheme(scheme_source(str(scheme)))
    if model is None and scheme and not bundled_suits(scheme):
        raise UserError(f"The bundled model does not have the labels of the {scheme.name} scheme. Name another model.")
    loaded = load_pipeline(bundled_for(scheme) if model is None else Path(model))
    loaded.scheme = scheme
    return loaded
