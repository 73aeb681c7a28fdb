"""A scheme is the data that a project annotates by: its tags, relations and columns."""

from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from treecreeper.settings import Settings, read_toml, shipped_or_file
from treecreeper.ud.scores import universal
from treecreeper.ud.tree import ROOT

SHIPPED = Path(__file__).parent / "schemes"
DEFAULT = "tweebank"


class Scheme(Settings):
    name: str
    description: str = ""
    single_root: bool = True
    root_relation: str = ROOT
    tags: list[str] = Field(min_length=1)
    relations: list[str] = Field(min_length=1)
    # Whether `nmod:anything` is allowed where `nmod` is.
    any_subtype: bool = False
    # The columns that pre-annotation fills, beside UPOS, HEAD and DEPREL.
    columns: list[Literal["lemma", "xpos", "feats"]] = ["lemma"]
    xpos: list[str] = []
    features: dict[str, list[str]] = {}

    def allows_relation(self, deprel: str) -> bool:
        return (universal(deprel) if self.any_subtype else deprel) in self.relations or deprel == self.root_relation


def shipped_schemes() -> list[str]:
    return sorted((path.stem for path in SHIPPED.glob("*.toml")), key=lambda name: (name != DEFAULT, name))


@lru_cache(maxsize=64)
def parse_scheme(source: str) -> Scheme:
    return read_toml(Scheme, source, "The scheme")


def scheme_source(name: str) -> str:
    """The TOML of a shipped scheme, or of a file."""
    return shipped_or_file(name, SHIPPED, "scheme")
