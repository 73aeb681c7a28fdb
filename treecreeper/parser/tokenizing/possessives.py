"""English `boys'`. Whether the apostrophe closes a quotation is decided further off than the network looks."""

import re
from collections.abc import Iterable

from treecreeper.parser.tokenizing.decoding import Cut
from treecreeper.parser.tokenizing.multiwords import Expansions

_ENDING = re.compile(r"[sS]['’](?!\w)")
_STEM = re.compile(r"[^\W\d_]{2,}[sS]")
_APOSTROPHES, _OPENING_QUOTES = ("'", "’"), ("'", "‘")


def may_have_possessive(text: str, expansions: Expansions) -> bool:
    """Only a treebank that makes a multiword token of one has taught this ending."""
    return expansions.get("'") == ["", "'"] and bool(_ENDING.search(text))


def _apostrophes_apart(tokens: Iterable[Cut]) -> list[Cut]:
    apart: list[Cut] = []
    for form, is_spaced, forms in tokens:
        if not forms and form.endswith(_APOSTROPHES) and _STEM.fullmatch(form[:-1]):
            apart += [(form[:-1], False, ()), (form[-1], is_spaced, ())]
        else:
            apart.append((form, is_spaced, forms))
    return apart


def with_possessives(tokens: Iterable[Cut]) -> list[Cut]:
    """An apostrophe after a final `s` is a word of its own. Outside a quotation, the two are one token."""
    mended: list[Cut] = []
    is_quoted = False
    for form, is_spaced, forms in _apostrophes_apart(tokens):
        stem, follows_space, _ = mended[-1] if mended else ("", True, ())
        ends_word = form in _APOSTROPHES and not follows_space
        if ends_word and _STEM.fullmatch(stem) and not is_quoted:
            mended[-1] = stem + form, is_spaced, (stem, form)
            continue
        if ends_word and _STEM.fullmatch(stem):
            # The network may have expected the apostrophe in this token, which would make `boy s` of it.
            mended[-1] = stem, False, ()
        if ends_word and is_quoted:
            is_quoted = False
        elif form in _OPENING_QUOTES and not is_spaced and (follows_space or not stem[-1].isalnum()):
            is_quoted = True
        mended.append((form, is_spaced, forms))
    return mended
