"""FEATS as names and values."""

from collections.abc import Mapping

from treecreeper.ud.tree import BLANK, Word


def read_features(feats: str) -> dict[str, str]:
    """An item without "=", as CoNLL-X allows, has an empty value."""
    return {} if feats == BLANK else dict(item.partition("=")[::2] for item in feats.split("|"))


def write_features(features: Mapping[str, str]) -> str:
    items = (f"{name}={value}" if value else name for name, value in features.items())
    return "|".join(sorted(items, key=str.lower)) or BLANK


def set_feature(word: Word, name: str, value: str | None) -> None:
    """Set or remove one. A cell that is right already stays as it was written."""
    features = read_features(word.feats)
    if features.get(name) == value:
        return
    if value is None:
        del features[name]
    else:
        features[name] = value
    word.feats = write_features(features)
