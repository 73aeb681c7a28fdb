"""One scheme for many languages: its rules use a subtype or a feature only where UD's validator knows it."""

import re
from functools import lru_cache

from treecreeper.ud.conventions.inventory import inventory_of
from treecreeper.ud.conventions.scheme import Rule, Scheme, parse_scheme
from treecreeper.ud.tree import universal


def _known_labels(scheme: Scheme, language: str | None) -> set[str]:
    """Relations and the names of features."""
    if language is None:
        return {*scheme.relations, *scheme.features}
    inventory = inventory_of(scheme, language)
    return {*inventory.relations, *(name for features in inventory.features.values() for name in features)}


def _without(rule: Rule, subtypes: list[str]) -> Rule:
    if not subtypes:
        return rule
    written = re.compile(rf"\b(?:{'|'.join(map(re.escape, subtypes))})\b")

    def plain(text: str) -> str:
        return written.sub(lambda found: universal(found[0]), text)

    texts = {name: plain(getattr(rule, name)) for name in ("title", "guideline", "message")}
    lists = {name: [*map(plain, getattr(rule, name))] for name in ("patterns", "good", "bad")}
    return rule.model_copy(update=texts | lists)


def in_language(scheme: Scheme, language: str | None) -> Scheme:
    """Without a language, the rules keep to the labels that the scheme itself lists."""
    if not scheme.optional_subtypes and not any(rule.needs for rule in scheme.rules):
        return scheme
    known = _known_labels(scheme, language)
    unknown = [subtype for subtype in scheme.optional_subtypes if subtype not in known]
    rules = [_without(rule, unknown) for rule in scheme.rules if known.issuperset(rule.needs)]
    return scheme.model_copy(update={"rules": rules})


@lru_cache(maxsize=64)
def parse_scheme_in(source: str, language: str) -> Scheme:
    return in_language(parse_scheme(source), language)
