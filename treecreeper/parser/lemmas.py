"""Lemmas as a choice among rules: change the letter case, then replace an ending. A table settles known forms."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from treecreeper.ud.tree import BLANK, Word

# How to change the case, the ending to remove, and the ending to add.
Rule = tuple[str, str, str]
IDENTITY: Rule = ("keep", "", "")
# For each tag, the lemmas of inflected forms, by the `folded` form.
Inflections = dict[str, dict[str, str]]
# A form that has one lemma less often than this is left to the network, which sees its context.
_SETTLED_SHARE = 0.9
APOSTROPHES = "’´`ʼ′＇"
# German keyboards give it for an apostrophe. Outside a word, it tells the tokenizer that a quotation opens.
OPENING_QUOTE = "‘"
_PLAIN_APOSTROPHE = str.maketrans(dict.fromkeys(APOSTROPHES + OPENING_QUOTE, "'"))
CASES: dict[str, Callable[[str], str]] = {"lower": str.lower, "keep": str, "title": str.capitalize}
# Tweebank writes these for numbers, emoticons and addresses. Each such word is its own lemma.
_PLACEHOLDERS = ("NUMBER", "EMOTICON", "URL", "@USER")


def folded(form: str) -> str:
    """In lower case, and with the plain apostrophe for all that people type in its place."""
    return form.lower() if form.isalpha() else form.lower().translate(_PLAIN_APOSTROPHE)


def shared_prefix(left: str, right: str) -> int:
    return next((i for i, (a, b) in enumerate(zip(left, right, strict=False)) if a != b), min(len(left), len(right)))


def find_rule(form: str, lemma: str) -> Rule:
    if any(placeholder in lemma for placeholder in _PLACEHOLDERS):
        return IDENTITY
    case = max(CASES, key=lambda case: shared_prefix(CASES[case](form), lemma))
    cased = CASES[case](form)
    stem = shared_prefix(cased, lemma)
    return case, cased[stem:], lemma[stem:]


def apply_rule(form: str, rule: Rule) -> str | None:
    """None where the rule does not fit the word."""
    case, old, new = rule
    cased = CASES[case](form)
    return (cased.removesuffix(old) + new or None) if cased.endswith(old) else None


def with_inflections(known: Inflections, words: Iterable[Word]) -> Inflections:
    """These words overrule what is known. Names stay out: their case matters, and a model need not store them."""
    seen: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for word in words:
        if word.upos not in (BLANK, "PROPN") and word.lemma != BLANK:
            seen[word.upos, folded(word.reading)][word.lemma] += 1
    table = defaultdict(dict, {upos: dict(lemmas) for upos, lemmas in known.items()})
    for (upos, form), lemmas in seen.items():
        ((lemma, count),) = lemmas.most_common(1)
        is_inflected = any(find_rule(form, lemma)[1:]) and folded(lemma) != form
        # Such as `Iraqi` and `I`. Once may be chance.
        is_capitalised = form.isalpha() and lemma != form == lemma.lower() and count > 1
        if (is_inflected or is_capitalised) and count >= _SETTLED_SHARE * lemmas.total():
            table[upos][form] = lemma
        elif upos in table:
            table[upos].pop(form, None)
    return dict(table)
