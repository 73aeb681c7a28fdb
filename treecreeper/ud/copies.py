"""Tells when two posts are the same one: a retweet, or a copy with other links, case or punctuation."""

import re
import unicodedata

import regex

from treecreeper.ud.text import addresses

# A retweet is often cut short, so only the start of a long post counts.
_LETTERS = 64
_RETWEET = re.compile(r"\A(?:\s*RT\b[\s:]*)+", re.IGNORECASE)
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]+|\ufe0f")


def copy_key(text: str) -> str:
    """The same for a post and its copies. A post without any letters is a copy only of its like."""
    parts, end = [], 0
    for address in addresses(text):
        parts.append(text[end : address.start])
        end = address.end
    body = _RETWEET.sub("", " ".join([*parts, text[end:]]))
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", body).casefold())[:_LETTERS] or "".join(text.split())
