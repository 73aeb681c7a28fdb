"""A recipe says what a model is made of and how it is trained. It is data: a TOML file."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from treecreeper.errors import UserError
from treecreeper.settings import Settings, Share, read_toml, shipped_or_file

SHIPPED = Path(__file__).parent / "recipes"
Folds = Annotated[int, Field(ge=2)]


class Schedule(Settings):
    # Training ends at whichever of these two comes first.
    words: PositiveInt
    epochs: PositiveInt
    batch_words: PositiveInt
    rate: PositiveFloat
    # Whether the rate falls to 0 after the warm-up, or stays.
    decay: bool = True
    # For the last layers of a graph parser, which give relations and tags. By default it is `rate`.
    label_rate: PositiveFloat | None = None
    pretrained_rate: PositiveFloat = 5e-5
    # Each pretrained layer learns at this share of the rate of the one above it.
    layer_decay: Share = 1
    weight_decay: float = 0.01
    # How often an epoch shows the main treebank, and what share of the others it shows.
    main_repeats: PositiveInt = 1
    auxiliary_share: Share = 1.0
    # For a graph parser: how many new variants of each main tree, with phrases swapped, an epoch shows too.
    recombined: NonNegativeFloat = 0


class TokenizerSettings(Settings):
    rows: PositiveInt
    embedding: PositiveInt
    hidden: PositiveInt
    dropout: Share
    # The share of texts that are also shown with quotes, faces, forum names and the like put in.
    variants: Share = 0
    # Whether it learns prefixes, words with spaces in them, and text without spaces. The first models could not.
    any_script: bool = False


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
    # How many of its layers are kept, from the bottom. By default all are.
    depth: PositiveInt | None = None
    # How many of the top layers are averaged.
    layers: PositiveInt = 1
    # Inside the encoder. By default it keeps its own, which takes a sixth of the time on a CPU.
    dropout: Share | None = None
    word_dropout: Share = 0

    def name_for(self, language: str) -> str:
        if name := self.names.get(language) or self.names.get("default"):
            return name
        raise UserError(f"The recipe names no encoder for the language {language!r}, and no default.")


class CharacterSettings(Settings):
    kind: Literal["characters"]
    # The network that reads a word's characters, and the sizes of its input and output.
    spelling: Literal["lstm", "cnn"]
    character: PositiveInt
    spelled: Annotated[int, Field(gt=0, multiple_of=2)]
    # The size of the embeddings of the automatic tag, and of the word with its cluster. 0 leaves one out.
    tag: NonNegativeInt = 0
    word: NonNegativeInt = 0
    embedding: PositiveInt
    # BiLSTM layers above the word vectors.
    layers: NonNegativeInt = 0
    hidden: PositiveInt = 100
    dropout: Share
    word_dropout: Share = 0


class ClusterTaggerSettings(Settings):
    kind: Literal["clusters"]
    decoding: Literal["crf", "greedy"]
    l1: NonNegativeFloat
    l2: NonNegativeFloat
    iterations: PositiveInt
    folds: Folds = 5


class NeuralTaggerSettings(Settings):
    kind: Literal["neural"]
    encoder: CharacterSettings
    schedule: Schedule
    folds: Folds = 5
    decoding: Literal["crf", "softmax"] = "crf"
    # The size of a hidden layer before the output. 0 leaves it out.
    perceptron: NonNegativeInt = 0
    # Without jackknifing, the parser learns from gold tags.
    jackknife: bool = True

    @model_validator(mode="after")
    def _reads_no_tags(self) -> Self:
        if self.encoder.tag:
            raise ValueError("a tagger cannot read tags, so its encoder.tag must be 0")
        return self


TaggerSettings = Annotated[ClusterTaggerSettings | NeuralTaggerSettings, Field(discriminator="kind")]


class TransitionSettings(Settings):
    system: Literal["arc-hybrid"]
    # Of each of the three stack LSTMs.
    layers: PositiveInt
    hidden: PositiveInt
    action: PositiveInt
    state: PositiveInt
    dropout: Share
    # How many paths through each tree of the main treebank a student explores. Other trees get one.
    explored_paths: PositiveInt = 1


class ArcEagerSettings(Settings):
    system: Literal["arc-eager"]
    hidden: PositiveInt
    dropout: Share


class HeadSettings(Settings):
    arc: PositiveInt
    relation: PositiveInt
    tag: PositiveInt
    dropout: Share
    # What lemmas, features and XPOS count for in the loss. Few trees need the encoder for their arcs.
    morphology: PositiveFloat = 0.3


class PartnerSettings(Settings):
    # For each language that has one, a model of the recipe `fast`: its folder, or "bundled".
    models: dict[str, str]
    # What its logits count for, beside the network's own.
    weight: PositiveFloat
    schedule: Schedule


class Recipe(Settings):
    name: str
    tokenizer: TokenizerSettings
    tokenizer_schedule: Schedule
    # A tagger that runs first, and whose tags the encoder reads.
    tagger: TaggerSettings | None = None
    encoder: Annotated[HashedSettings | TransformerSettings | CharacterSettings, Field(discriminator="kind")]
    # One of the two: a graph parser with its own tagger and lemmatizer, or a transition parser.
    heads: HeadSettings | None = None
    transitions: Annotated[TransitionSettings | ArcEagerSettings, Field(discriminator="system")] | None = None
    # A small trained model, which is fine-tuned on the same trees and then votes.
    partner: PartnerSettings | None = None
    schedule: Schedule
    # In its place, for a stack LSTM that learns from others.
    distillation: Schedule | None = None
    fine_tuning: Schedule
    # For a graph parser without a teacher: a last stage, on its own trees of the unlabelled posts too.
    self_training: Schedule | None = None

    @property
    def is_pseudo_projective(self) -> bool:
        return isinstance(self.transitions, ArcEagerSettings)

    @property
    def can_be_partner(self) -> bool:
        return isinstance(self.encoder, HashedSettings) and not self.partner

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if bool(self.heads) == bool(self.transitions):
            raise ValueError("it needs either [heads] or [transitions]")
        if bool(self.tagger) != isinstance(self.encoder, CharacterSettings):
            raise ValueError('[tagger] and an encoder of the kind "characters" need each other')
        if self.partner and not self.heads:
            raise ValueError("[partner] needs [heads]")
        if self.transitions and not self.tagger:
            raise ValueError("[transitions] needs a [tagger]")
        return self


def shipped_recipes() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def load_recipe(name: str) -> Recipe:
    """A shipped recipe by name, or any recipe by its file."""
    return read_toml(Recipe, shipped_or_file(name, SHIPPED, "recipe"), f"The recipe {name}")
