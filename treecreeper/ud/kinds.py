"""The kinds of token that tweets add to a language, and when they stand outside the syntax (Liu et al. 2018, 2.4)."""

import re
from functools import lru_cache

from treecreeper.ud.scores import universal
from treecreeper.ud.text import EMOJI, addresses, is_punctuation
from treecreeper.ud.tree import Tree

EMOTICON = r"[<>]?[:;=][-'^o]?[()\[\]DPpOoSs/\\|*3$]+|[()]+[-']?[:;=]|</?3+|[xX]D+|[-^>oOT*;][_.]+[-^<oOT*;]|\^\^"
_EMOTICON = re.compile(EMOTICON)
_CUT_OFF = ("…", "...")
KINDS = ("word", "punctuation", "emoticon", "retweet", "mention", "hashtag", "url", "truncated")
_MAY_STAND_OUTSIDE = frozenset({"emoticon", "retweet", "hashtag", "url", "truncated"})
_LOOSE_RELATIONS = frozenset({"discourse", "list", "dep", "parataxis", "punct", "_"})


@lru_cache(maxsize=65536)
def kind_of_form(form: str) -> str:
    if EMOJI.match(form) or _EMOTICON.fullmatch(form):
        return "emoticon"
    if form.upper() == "RT":
        return "retweet"
    if form[0] == "#" and form[1:2].isalnum():
        return "hashtag"
    if (address := next(addresses(form), None)) and address.lastgroup != "email":
        return "mention" if address.lastgroup == "handle" else "url"
    return "punctuation" if is_punctuation(form) else "word"


def kinds(tree: Tree) -> list[str]:
    words = tree.words
    found = [kind_of_form(word.form) for word in words]
    for index in range(1, len(words)):
        if found[index] == "mention" and words[index - 1].form.upper() == "RT":
            found[index] = "retweet"
        # The platform's ellipsis ends the text; only links can follow it.
        elif (
            words[index].form in _CUT_OFF
            and words[index - 1].upos == "X"
            and found[index - 1] == "word"
            and set(found[index + 1 :]) <= {"url"}
        ):
            found[index - 1] = "truncated"
    return found


def non_syntactic(tree: Tree, found: list[str]) -> list[bool]:
    """Which words of these kinds the tree leaves outside the syntax: loosely attached, or a root over their like."""
    outside = []
    for number, (word, kind) in enumerate(zip(tree.words, found, strict=True), 1):
        if kind not in _MAY_STAND_OUTSIDE or word.upos not in ("X", "SYM", "_"):
            outside.append(False)
        elif word.head == 0:
            outside.append(all(k != "word" for w, k in zip(tree.words, found, strict=True) if w.head == number))
        else:
            outside.append(universal(word.deprel) in _LOOSE_RELATIONS)
    return outside
