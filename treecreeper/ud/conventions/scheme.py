"""A scheme is the data that a project annotates by: its tags, relations, columns and conventions."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator, model_validator

from treecreeper.settings import Settings, read_toml, shipped_or_file
from treecreeper.ud.attributes import Attribute
from treecreeper.ud.tree import ROOT, universal

SHIPPED = Path(__file__).parents[1] / "schemes"
DEFAULT = "tweebank"
_USUAL = (DEFAULT, "ud-social", "ud")
MOST_ATTRIBUTES = 9


Severity = Literal["error", "hint"]
# One label, or several with | between them where a person must choose. The first is written meanwhile.
Choices = Annotated[str, Field(pattern=r"^[^\s|]+(\|[^\s|]+)*$")]


class Rule(Settings):
    """One convention: its guideline, the patterns that break it, and examples in the form of `shorthand`."""

    id: str = Field(pattern=r"^[\w-]{1,64}$")
    title: str
    guideline: str = ""
    severity: Severity = "error"
    # What a flag says. {X} stands for the word.
    message: str = "{X} breaks this rule."
    # A match is a violation at the node X. A pattern's commands are its fix. With none, the rule is only a guideline.
    patterns: list[str] = []
    # Whether pre-annotation and conversion carry out the fix unasked.
    automatic: bool = False
    # Relations and features that the project's language must have for the rule to hold.
    needs: list[str] = []
    good: list[str] = []
    bad: list[str] = []


class Clauses(Settings):
    """The labels that word order is about, without subtypes. The defaults suit UD v1 and v2."""

    verbs: list[str] = ["VERB"]
    subjects: list[str] = ["nsubj", "nsubjpass"]
    objects: list[str] = ["obj", "dobj"]
    # An object is a clause if it is a verb, has a subject or one of these relations, or has a verb as a conjunct.
    clause_signs: list[str] = ["cop"]
    conjuncts: list[str] = []
    # The other arguments and adjuncts, which scrambling moves too.
    movable: list[str] = ["iobj", "obl", "nmod", "advmod", "advcl", "xcomp", "vocative", "dislocated"]
    # Beside the verb, these relations and the tags of `particles` move with it.
    before_verb: list[str] = ["aux", "auxpass", "neg", "compound", "expl"]
    after_verb: list[str] = ["aux", "auxpass", "neg", "compound", "expl", "mark", "case"]
    particles: list[str] = ["PART"]


class Conversion(Settings):
    """Rewrites to carry out in order, and then tables of labels. A bare list is the rewrites."""

    steps: list[str] = []
    # Whether each step runs until it changes nothing.
    repeat: bool = False
    # Whether spacing and notes in DEPS are first put right, as for a release.
    repair: bool = False
    tags: dict[str, Choices] = {}
    relations: dict[str, Choices] = {}

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, given: object) -> object:
        return {"steps": given} if isinstance(given, list) else given


class Scheme(Settings):
    name: str
    description: str = ""
    # Who should choose it.
    suits: str = ""
    single_root: bool = True
    root_relation: str = ROOT
    tags: list[str] = Field(min_length=1)
    relations: list[str] = Field(min_length=1)
    # Whether `nmod:anything` is allowed where `nmod` is.
    any_subtype: bool = False
    # In a language that lacks one of these, the rules have the bare relation in its place.
    optional_subtypes: list[str] = []
    # A line on each label, for the guidelines page. UD's own labels have one already.
    glossary: dict[str, str] = {}
    # The columns that pre-annotation fills, beside UPOS, HEAD and DEPREL.
    columns: list[Literal["lemma", "xpos", "feats"]] = ["lemma"]
    xpos: list[str] = []
    features: dict[str, list[str]] = {}
    # What is annotated in MISC.
    attributes: list[Attribute] = Field(default=[], max_length=MOST_ATTRIBUTES)
    # Of UD's validator. Level 1 checks only the format, and suits labels that are not UD's.
    validator_level: int = Field(default=1, ge=1, le=5)
    clauses: Clauses = Clauses()
    rules: list[Rule] = []
    # By the name of the scheme that each leads to.
    conversions: dict[str, Conversion] = {}

    @field_validator("rules")
    @classmethod
    def _distinct_ids(cls, rules: list[Rule]) -> list[Rule]:
        if len({rule.id for rule in rules}) < len(rules):
            raise ValueError("two rules have the same id")
        return rules

    @field_validator("attributes")
    @classmethod
    def _distinct_names(cls, attributes: list[Attribute]) -> list[Attribute]:
        if len({attribute.name for attribute in attributes}) < len(attributes):
            raise ValueError("two attributes have the same name")
        return attributes

    @cached_property
    def relation_set(self) -> frozenset[str]:
        return frozenset(self.relations)

    def allows_relation(self, deprel: str) -> bool:
        return (universal(deprel) if self.any_subtype else deprel) in self.relations or deprel == self.root_relation


def shipped_schemes() -> list[str]:
    """Those that most projects want come first."""
    return [*_USUAL, *sorted({path.stem for path in SHIPPED.glob("*.toml")} - set(_USUAL))]


@lru_cache(maxsize=64)
def parse_scheme(source: str) -> Scheme:
    return read_toml(Scheme, source, "The scheme")


def scheme_source(name: str) -> str:
    """The TOML of a shipped scheme, or of a file."""
    return shipped_or_file(name, SHIPPED, "scheme")
