"""How version 0.1.0 wrote a post down. Its projects and text-free releases hold posts so, and must still know them.

Nothing here may change.
"""

import re
from collections.abc import Callable, Sequence

import regex

from treecreeper.annotator.sources.posts import Post
from treecreeper.ud.text import one_line

# Gives what stands for an address, from its kind and its text.
Namer = Callable[[str, str], str]
_HOST = r"[a-z0-9-]++(?:\.[a-z0-9-]++)++"
_URL_CHARACTER = r"[^\s<>\"“”‘’…\p{Extended_Pictographic}\p{Regional_Indicator}]"
_URL_TAIL = rf"{_URL_CHARACTER}*(?![.,;:!?)\]}}'*]){_URL_CHARACTER}"
_BARE_URL = rf"(?<![\w.@-]){_HOST}(?<=\.(?:com|org|net|gov|edu|co|ly|me|be|io|gl|tv|app|social|uk|it|in|de|fr))/"
_FEDERATED = rf"@{_HOST}|[\w-]*+(?:\.[a-z0-9-]++)++(?<=\.(?:social|com|org|net|app|dev|io))"
_ADDRESS = regex.compile(
    rf"(?P<url>(?-i:URL\d+)|(?:https?://|(?<!\w)www\.(?=\w)|{_BARE_URL}){_URL_TAIL})"
    rf"|(?P<email>(?<![\w.+@-])\w[\w.+-]*+@{_HOST})"
    rf"|(?P<handle>(?-i:@USER\d+\b)|(?:(?<![a-z0-9])|(?<=\bRT)|\G)[@＠][a-z0-9_]++(?:{_FEDERATED})?)",
    regex.IGNORECASE,
)
_WORD_WITH_SIGN = re.compile(r"(?<![^ ])[^ ]*?(?:[@＠/]|URL\d|[wW][wW][wW]\.)[^ ]*")
_PHONE = re.compile(
    r"(?<![\w$€£#/.,+-])(?:PHONE\d+"
    r"|\+\d(?:[ .()-]{0,2}\d){7,14}"
    r"|(?:1[ .-]?)?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-]?)[2-9]\d\d[ .-]?\d{4}"
    r"|0[1-9](?!-\d\d?-\d{4}\b)(?:[ -]?\d){8,9}"
    r")(?![\w/%]|[.,:-]\d)"
)


def replaced(text: str, handles: Sequence[str], name: Namer) -> str:
    if handles:
        marked = "|".join(map(re.escape, sorted(handles, key=len, reverse=True)))
        text = re.sub(rf"(?<!\w)(?:{marked})(?![\w@])", lambda match: name("handle", match[0]), text)

    def between(part: str) -> str:
        return _PHONE.sub(lambda match: name("phone", match[0]), part)

    parts, end = [], 0
    for word in _WORD_WITH_SIGN.finditer(text):
        for match in _ADDRESS.finditer(text, *word.span()):
            parts += [between(text[end : match.start()]), name(match.lastgroup or "", match[0])]
            end = match.end()
    return "".join([*parts, between(text[end:])])


def stored_texts(post: Post, name: Namer | None) -> set[str]:
    """Each text that it may have been stored with, as that depended on the columns named. None keeps addresses."""
    texts = {one_line(post.text), post.written_text or post.text}
    if not name:
        return texts
    return {replaced(text, handles, name) for text in texts for handles in {(), post.handles}}
