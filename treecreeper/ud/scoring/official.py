"""Which features and relations the scorer of the CoNLL 2018 shared task counts (Zeman et al. 2018)."""

from functools import lru_cache

# fmt: off
_FEATURES = frozenset({
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender", "Mood", "NumType",
    "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex", "Tense", "VerbForm", "Voice",
})
FUNCTION_RELATIONS = frozenset({"aux", "case", "cc", "clf", "cop", "det", "mark"})
CONTENT_RELATIONS = frozenset({
    "acl", "advcl", "advmod", "amod", "appos", "ccomp", "compound", "conj", "csubj", "dep", "discourse", "dislocated",
    "expl", "fixed", "flat", "goeswith", "iobj", "list", "nmod", "nsubj", "nummod", "obj", "obl", "orphan",
    "parataxis", "reparandum", "root", "vocative", "xcomp",
})
# fmt: on


@lru_cache(maxsize=4096)
def universal_features(feats: str) -> str:
    """In order, and without the likes of `Typo` and `ExtPos`. Empty where none is left."""
    return "|".join(sorted(item for item in feats.split("|") if item.partition("=")[0] in _FEATURES))
