"""The labels to offer an annotator: those of the scheme that UD's validator permits in the project's language."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from treecreeper.ud.conventions.grammar import LANGUAGE_LEVEL, Grammar, grammar_of
from treecreeper.ud.conventions.scheme import Scheme
from treecreeper.ud.tree import Word

# The values of each feature.
Features = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class Inventory:
    relations: tuple[str, ...]
    # By tag. Every tag of the scheme has an entry.
    features: Mapping[str, Features]
    # The lemmas that may be tagged AUX, and those that may be copulas. None sets no limit.
    auxiliaries: tuple[str, ...] | None = None
    copulas: tuple[str, ...] | None = None
    # If so, a label outside these lists is an error. The scheme's own features only suggest.
    is_from_validator: bool = False


@cache
def _features_by_tag(grammar: Grammar) -> dict[str, dict[str, tuple[str, ...]]]:
    by_tag: dict[str, dict[str, tuple[str, ...]]] = {}
    # In the order of a FEATS cell.
    for tag, name, value in sorted(grammar.features or (), key=lambda found: (found[1].lower(), found[2].lower())):
        features = by_tag.setdefault(tag, {})
        features[name] = (*features.get(name, ()), value)
    return by_tag


def inventory_of(scheme: Scheme, language: str) -> Inventory:
    """The scheme's own lists stand in below the validator's level 4, and for a language that it lacks."""
    grammar = grammar_of(language, scheme.validator_level) if scheme.validator_level >= LANGUAGE_LEVEL else None
    if grammar is None or grammar.relations is None:
        own_features = {name: tuple(values) for name, values in scheme.features.items()}
        return Inventory(tuple(scheme.relations), dict.fromkeys(scheme.tags, own_features))
    by_tag = _features_by_tag(grammar)
    return Inventory(
        relations=tuple(sorted(filter(scheme.allows_relation, grammar.relations))),
        features={tag: by_tag.get(tag, {}) for tag in scheme.tags},
        auxiliaries=None if grammar.auxiliaries is None else tuple(grammar.auxiliaries),
        copulas=None if grammar.copulas is None else tuple(grammar.copulas),
        is_from_validator=True,
    )


def foreign_features(scheme: Scheme, language: str, word: Word) -> Features | None:
    """The validator judges a word with `Lang` by that language's list. None where the project's own list holds."""
    if (own := word.misc_value("Lang") or language) == language:
        return None
    theirs = inventory_of(scheme, own)
    return {**theirs.features.get(word.upos, {}), "Foreign": ("Yes",)} if theirs.is_from_validator else None
