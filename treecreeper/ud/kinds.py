"""The kinds of token that tweets add to a language, and when they stand outside the syntax (Liu et al. 2018, 2.4)."""

import re
from functools import lru_cache

from treecreeper.ud.text import EMOJI, addresses, is_punctuation
from treecreeper.ud.tree import BLANK, Tree, Word, universal

EMOTICON = (
    r"[<>]?[:;=][-'^o]{0,2}[()\[\]DPpOoSsLc/\\|*3$]+|[()\[]+[-']?[:;=]|</?3+|[xX]D+|[-^>oOT*;n][_.]+[-^<oOT*;n]|\^\^"
)
# With the hearts, notes and skin tones that are no pictographs, and the private codes of early phones.
_EMOTICON = re.compile(rf"{EMOTICON}|[♡♫♪\U0001f3fb-\U0001f3ff\ue000-\ue5ff\U000fe000-\U000fefff]+")
_CUT_OFF = ("…", "...")
KINDS = ("word", "punctuation", "emoticon", "retweet", "mention", "hashtag", "url", "truncated")
MAY_STAND_OUTSIDE = ("emoticon", "retweet", "hashtag", "url", "truncated")
CLASS_ITEM = "Syntactic"
_BARE_TAGS = ("X", "SYM", BLANK)
_ASIDES = frozenset({"discourse", "list", "dep", "punct", BLANK})
_ASIDE_SUBTYPES = frozenset({"parataxis:hashtag", "parataxis:rt", "parataxis:url"})
_SENTENCE_ENDS = frozenset(".!?…")


@lru_cache(maxsize=65536)
def kind_of_form(form: str) -> str:
    if EMOJI.match(form) or _EMOTICON.fullmatch(form):
        return "emoticon"
    if form.upper() == "RT":
        return "retweet"
    if form[0] == "#" and form[1:2].isalnum():
        return "hashtag"
    if (address := next(addresses(form), None)) and address.kind != "email":
        return "mention" if address.kind == "handle" else "url"
    return "punctuation" if is_punctuation(form) else "word"


def kinds(tree: Tree) -> list[str]:
    """The at-mention of a retweet construction is of the kind `retweet`, like its marker."""
    words = tree.words
    found = [kind_of_form(word.form) for word in words]
    if "retweet" in found:
        for index in range(1, len(words)):
            if found[index] == "mention" and words[index - 1].form.upper() == "RT":
                marker, colon = words[index - 1], "".join(word.form for word in words[index + 1 : index + 2]) == ":"
                if marker.misc_value(CLASS_ITEM) != "Yes" and (colon or marker.upos != "VERB"):
                    found[index] = "retweet"
    # The platform's ellipsis ends the text; only links and tags can follow it.
    last = len(words) - 1
    while last and found[last] in ("url", "hashtag"):
        last -= 1
    cut = last - 1 if words[last].form in _CUT_OFF else last
    if cut > 0 and found[cut] == "word" and words[last].form.endswith(_CUT_OFF):
        if "https:".startswith(words[cut].form) and words[cut].deprel == "list":
            found[cut] = "url"
        elif words[cut].upos == "X":
            found[cut] = "truncated"
    return found


def set_syntactic(word: Word, syntactic: bool | None) -> None:
    """Override the word's class. With None, its context decides again."""
    word.set_misc(CLASS_ITEM, None if syntactic is None else "Yes" if syntactic else "No")


def _stands_outside(tree: Tree, found: list[str], index: int) -> bool:
    """By its place where that is telling, else by its relation, and last by its tag."""
    words, word, kind = tree.words, tree.words[index], found[index]
    if kind == "retweet" and (word.form.upper() != "RT" or found[index + 1 : index + 2] == ["retweet"]):
        return True
    if any(other.head == index + 1 and found[i] == "word" and other.upos != "X" for i, other in enumerate(words)):
        return False
    if (kind, word.upos) == ("hashtag", "INTJ"):
        return False
    if universal(word.deprel) in _ASIDES or word.deprel in _ASIDE_SUBTYPES or kind == "truncated":
        return word.deprel != BLANK or word.upos in _BARE_TAGS or kind == "url"
    after_sentence = index and (words[index - 1].form[-1] in _SENTENCE_ENDS or found[index - 1] == "emoticon")
    if after_sentence and kind != "retweet" and "word" not in found[index:]:
        return True
    if word.head == 0:
        return word.upos in _BARE_TAGS or (kind != "retweet" and "word" in found[:index])
    if kind == "url" and index and words[index - 1].form == ":":
        return False
    # A hashtag or an RT that plays a part in the sentence has the tag of a word. A URL or an emoticon need not.
    return word.upos in _BARE_TAGS and (word.deprel == "parataxis" or (word.upos == "X" and kind != "url"))


def non_syntactic(tree: Tree, found: list[str]) -> list[bool]:
    """Which words, of these kinds, play no part in a sentence."""
    outside = []
    for index, (word, kind) in enumerate(zip(tree.words, found, strict=True)):
        if CLASS_ITEM in word.misc and (chosen := word.misc_value(CLASS_ITEM)):
            outside.append(chosen == "No")
        else:
            outside.append(kind in MAY_STAND_OUTSIDE and _stands_outside(tree, found, index))
    return outside


def mark_classes(tree: Tree) -> None:
    """Write into MISC the class of every token that could stand outside the syntax."""
    found = kinds(tree)
    for word, kind, outside in zip(tree.words, found, non_syntactic(tree, found), strict=True):
        if kind in MAY_STAND_OUTSIDE:
            set_syntactic(word, not outside)
