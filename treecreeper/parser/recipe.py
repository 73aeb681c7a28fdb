"""A recipe says what a model is made of and how it is trained. It is data: a TOML file."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from treecreeper.errors import UserError
from treecreeper.settings import Settings, Share, read_toml, shipped_or_file

SHIPPED = Path(__file__).parent / "recipes"


class Schedule(Settings):
    # Training ends at whichever of these two comes first.
    words: PositiveInt
    epochs: PositiveInt
    batch_words: PositiveInt
    rate: PositiveFloat
    pretrained_rate: PositiveFloat = 5e-5
    # Each pretrained layer learns at this share of the rate of the one above it.
    layer_decay: Share = 1
    weight_decay: float = 0.01
    # How often an epoch shows the main treebank, and what share of the others it shows.
    main_repeats: PositiveInt = 1
    auxiliary_share: Share = 1.0


class TokenizerSettings(Settings):
    rows: PositiveInt
    embedding: PositiveInt
    hidden: PositiveInt
    dropout: Share


class HashedSettings(Settings):
    kind: Literal["hashed"]
    rows: PositiveInt
    embedding: PositiveInt
    hidden: PositiveInt
    layers: PositiveInt
    dropout: Share
    word_dropout: Share


class TransformerSettings(Settings):
    kind: Literal["transformer"]
    # A Hugging Face name or folder for each language; "default" serves the others.
    names: dict[str, str]
    # How many of the top layers are averaged.
    layers: PositiveInt = 1
    word_dropout: Share = 0

    def name_for(self, language: str) -> str:
        if name := self.names.get(language) or self.names.get("default"):
            return name
        raise UserError(f"The recipe names no encoder for the language {language!r}, and no default.")


class HeadSettings(Settings):
    arc: PositiveInt
    relation: PositiveInt
    tag: PositiveInt
    dropout: Share


class Recipe(Settings):
    name: str
    tokenizer: TokenizerSettings
    tokenizer_schedule: Schedule
    encoder: Annotated[HashedSettings | TransformerSettings, Field(discriminator="kind")]
    heads: HeadSettings
    schedule: Schedule
    fine_tuning: Schedule


def shipped_recipes() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def load_recipe(name: str) -> Recipe:
    """A shipped recipe by name, or any recipe by its file."""
    return read_toml(Recipe, shipped_or_file(name, SHIPPED, "recipe"), f"The recipe {name}")
