"""Lemmas as a choice among rules: change the letter case, then replace an ending."""

from collections.abc import Callable

# How to change the case, the ending to remove, and the ending to add.
Rule = tuple[str, str, str]
IDENTITY: Rule = ("keep", "", "")
_CASES: dict[str, Callable[[str], str]] = {"lower": str.lower, "keep": str, "title": str.capitalize}
# Tweebank writes these for numbers, emoticons and addresses. Each such word is its own lemma.
_PLACEHOLDERS = ("NUMBER", "EMOTICON", "URL", "@USER")


def shared_prefix(left: str, right: str) -> int:
    return next((i for i, (a, b) in enumerate(zip(left, right, strict=False)) if a != b), min(len(left), len(right)))


def find_rule(form: str, lemma: str) -> Rule:
    if any(placeholder in lemma for placeholder in _PLACEHOLDERS):
        return IDENTITY
    case = max(_CASES, key=lambda case: shared_prefix(_CASES[case](form), lemma))
    cased = _CASES[case](form)
    stem = shared_prefix(cased, lemma)
    return case, cased[stem:], lemma[stem:]


def apply_rule(form: str, rule: Rule) -> str:
    """A rule whose ending the word lacks changes only the case."""
    case, old, new = rule
    cased = _CASES[case](form)
    return (cased.removesuffix(old) + new or cased) if cased.endswith(old) else cased
