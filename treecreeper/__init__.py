"""Universal Dependencies treebanks of tweets and other conversational text."""

from pathlib import Path
from typing import TYPE_CHECKING

from treecreeper.errors import UserError

if TYPE_CHECKING:
    from treecreeper.library.treebanks import agreement, check, evaluate, read_conllu, search
    from treecreeper.parser.pipeline import Pipeline
    from treecreeper.ud.conventions.scheme import Scheme

__all__ = ["UserError", "agreement", "check", "evaluate", "load", "read_conllu", "search"]


def __getattr__(name: str) -> object:
    """The calls on treebanks are imported at their first use, so that `import treecreeper` is quick."""
    if name not in __all__:
        raise AttributeError(f"module 'treecreeper' has no attribute {name!r}")
    from treecreeper.library import treebanks

    return getattr(treebanks, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def load(model: str | Path | None = None, scheme: "str | Path | Scheme | None" = None) -> "Pipeline":
    """Load the model in a folder, or the bundled English one.

    Under a scheme, by name or as a TOML file, its trees have that scheme's roots and columns, and keep UD's rules as
    far as the scheme asks for them. The scheme also picks the bundled model's conventions.
    """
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
