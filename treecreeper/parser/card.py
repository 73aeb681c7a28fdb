"""A model is a folder: weights in safetensors, its labels, and this card. Reading the card needs no torch."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, PositiveFloat, ValidationError

from treecreeper.errors import UserError
from treecreeper.parser.recipe import Recipe
from treecreeper.settings import explain
from treecreeper.ud.conventions.grammar import LANGUAGE_LEVEL
from treecreeper.ud.conventions.scheme import Scheme

# The English models of Tweebank's conventions and of today's UD.
BUNDLED, BUNDLED_UD = (Path(__file__).parent / "models" / name for name in ("en-fast", "en-ud"))
CARD, VOCABULARY, WEIGHTS, ARCHITECTURE = "card.json", "vocabulary.json", "weights.safetensors", "encoder"
# Only in models whose recipe has a tagger.
LEXICON, VECTORS, TAGGER = "lexicon.json", "vectors.safetensors", "tagger.json"
MOST_MEMBERS = 100
# The bundled models suit a scheme that has these.
_UD_LABELS = ("nsubj", "obj", "obl")


class Source(BaseModel):
    name: str
    role: Literal["main", "auxiliary", "unlabelled", "synthetic"]
    trees: int
    words: int
    # Its transitive clauses, by their order of subject, object and verb.
    orders: dict[str, int] | None = None


class Card(BaseModel):
    format: Literal[1] = 1
    recipe: Recipe
    language: str
    single_root: bool
    seed: int
    # How many transition parsers vote.
    members: int = Field(1, ge=1, le=MOST_MEMBERS)
    data: list[Source] = []
    # The card of the model that this one was fine-tuned from, or taught by.
    base: "Card | None" = None
    teacher: "Card | None" = None
    # The card that its partner had before it was fine-tuned.
    partner: "Card | None" = None
    # For a transition parser taught by others: the teacher's share of the loss, and whether it led the way.
    alpha: float | None = None
    explored: bool | None = None
    temperatures: dict[str, PositiveFloat] = {}
    dev: str | None = None
    # Percentages on `dev`, from "gold tokens" and from "raw text".
    scores: dict[str, dict[str, float | None]] = {}
    licence: str = "Not stated. The licences of the training data apply."
    credits: list[str] = []

    def take_terms_of(self, part: "Card") -> None:
        self.licence = self.licence if part.licence in self.licence else f"{part.licence} {self.licence}"
        self.credits = list(dict.fromkeys([*self.credits, *part.credits]))


def bundled_suits(scheme: Scheme) -> bool:
    return all(map(scheme.allows_relation, _UD_LABELS))


def bundled_for(scheme: Scheme | None) -> Path:
    """A scheme that is held to the validator's lists for a language needs today's labels."""
    return BUNDLED_UD if scheme and scheme.validator_level >= LANGUAGE_LEVEL else BUNDLED


def model_folder(name: str, scheme: Scheme | None = None) -> Path:
    return bundled_for(scheme) if name == "bundled" else Path(name)


def read_card(folder: Path) -> Card:
    try:
        return Card.model_validate_json((folder / CARD).read_bytes())
    except OSError:
        raise UserError(f"{folder.name} is not a model: it has no {CARD}.") from None
    except ValidationError as error:
        raise UserError(f"The model's {CARD} is damaged, or from a newer Treecreeper: {explain(error)}") from None
