"""Where a handle, a link or an e-mail address starts and ends inside a run of text without spaces.

linkify-it knows the top-level domains, and the brackets and punctuation of a path. It expects spaces around a link,
which posts often lack, so the words that touch an address are cut off here first.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

import regex

if TYPE_CHECKING:
    from linkify_it import LinkifyIt

_LETTER = r"[\p{Latin}\d_]"
_LINK_START = rf"(?:https?|ftp)://|(?<!{_LETTER})www\.(?=\w)"
# Twitter's own pages join a picture's link to the word before it.
_PART = rf"(?:(?!{_LINK_START}|pic\.(?:twitter|x)\.com/|(?-i:URL\d)){_LETTER})++"
_LABEL = rf"(?:xn--)?{_PART}(?:-{_PART}){{0,9}}+"
_HOST = rf"{_LABEL}(?:\.{_LABEL}){{1,9}}+"
_ANY_LABEL = rf"(?:{_LABEL}|[\w-]++)"
_AT = r"(?:[@＠]|\(at\)|\[at\])(?!(?-i:USER\d))"
_CANDIDATE = (
    r"(?P<pseudonym>(?-i:URL\d+|@USER\d+))"
    # Twitter's links have only letters and digits, so what follows is never part of them.
    r"|(?P<short>(?:https?://t\.co|(?<![\w.])t\.co|pic\.(?:twitter|x)\.com)/[a-z0-9]++(?:\?amp=1)?)"
    rf"|(?P<link>(?:{_LINK_START})(?:[\w.:%-]++@)?(?P<host>{_ANY_LABEL}(?:\.{_ANY_LABEL}){{0,9}}+))"
    rf"|(?P<federated>[@＠]{_LABEL}(?:\.{_LABEL}){{0,9}}+@(?P<host>{_HOST}))"
    rf"|(?P<handle>[@＠](?=(?P<host>{_HOST})?)(?P<name>{_PART}(?:\.(?=\w*_|[a-z]+\d){_PART})*+))"
    rf"|(?<!{_LETTER})(?:(?P<email>{_PART}(?:[.+-]{_PART}){{0,9}}+{_AT}(?P<host>{_HOST}))"
    r"|(?P<reddit>(?<!\w/)/?u/[a-z0-9_-]{3,20}+)"
    rf"|(?P<bare>(?P<host>{_HOST})))"
)
# Nearly all addresses are one of these with spaces around it, and are found far quicker so.
_USUAL = re.compile(
    r"(?:(?P<url>URL\d+|https?://t\.co/[A-Za-z0-9]+)|(?P<handle>@USER\d+|@(?!USER)[A-Za-z]\w*)):?", re.A
)
# These scripts put no space between words, or none before a particle. Links hold them in percent-encoding.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_PATH_CHARACTER = rf"[!#-;=?-~\p{{Latin}}]|(?<![a-z0-9])(?!{_UNSPACED}|\ufe0f)[\p{{L}}\p{{M}}]"
_NEXT_WORD = r"(?:\.{2,}|[,;!?|])(?:[@#]|\p{L}++(?![\w/=%&]|[.-]\w))|'s\b"
_PATH = rf"(?::\d{{2,5}})?(?P<path>(?:/|\?(?=\w+=))(?:(?!{_NEXT_WORD}|(?<![=/])https?://)(?:{_PATH_CHARACTER}))*+)?"
_STAND_IN_HOST = "http://example.org"
_NO_NAME = re.compile(r"_+|\d{1,2}|\d{1,4}(?:[ap]m?|ish|h)", re.IGNORECASE)
# After a letter, fewer than this are a spelling such as "amig@s".
_SHORTEST_JOINED_NAME = 4
_ONLY_DOMAINS = frozenset({"com", "org", "net", "edu", "gov"})
# Top-level domains that more often open a sentence, as in "done.it was", or end a file's name.
_ALSO_WORDS = frozenset(
    "am as at be by do got here how im in is it like my new no now one so to you md mov py sh zip".split()  # noqa: SIM905
)


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    """On first use, as it takes a while and most commands never need it."""
    return regex.compile(pattern, regex.IGNORECASE)


@cache
def _linkifier() -> "LinkifyIt":
    from linkify_it import LinkifyIt

    return LinkifyIt()


@cache
def top_level_domains() -> frozenset[str]:
    from linkify_it.tlds import TLDS

    return frozenset(TLDS)


def _is_domain(labels: list[str], expected: bool) -> bool:
    """Whether the last dot is a domain's, and not a full stop that lacks its space."""
    name, ending = labels[-2].lower(), labels[-1]
    if ending.lower() in _ONLY_DOMAINS:
        return True
    shouted = len(ending) == 2 and "".join(labels).isupper()
    if not (ending.islower() or shouted) or ending.lower() not in top_level_domains():
        return False
    if expected or name in ("co", "ac", *_ONLY_DOMAINS):
        return True
    if len(name) == 1 or name.isdigit():
        return False
    return ending.lower() not in _ALSO_WORDS or "_" in name


def _domain_end(match: regex.Match[str], *, expected: bool) -> int | None:
    """Where the longest domain ends that the match's host starts with. `expected` is after `https://` or `name@`."""
    labels = (match["host"] or "").split(".")
    for count in range(len(labels), 1, -1):
        if _is_domain(labels[:count], expected):
            return match.start("host") + len(".".join(labels[:count]))
    return None


def _path_end(text: str, start: int, end: int) -> int:
    """Of the port and path that follow a host at `start`."""
    match = _compiled(_PATH).match(text, start, end)
    assert match
    if not match["path"]:
        return match.end()
    link = _linkifier().match_at_start(_STAND_IN_HOST + match["path"])
    return match.start("path") + len(link.raw.removeprefix(_STAND_IN_HOST).rstrip(":*") if link else "")


def _link_end(match: regex.Match[str], end: int) -> int | None:
    path_end = _path_end(match.string, match.end(), end)
    has_path = path_end > match.end()
    if match["link"]:
        return path_end if has_path else _domain_end(match, expected=True) or match.end()
    if has_path and match["host"].rpartition(".")[2].lower() in top_level_domains():
        return path_end
    return _domain_end(match, expected=False)


def _server_end(match: regex.Match[str]) -> int | None:
    """After the @ of an e-mail address or a federated handle, even an unknown ending is a server's."""
    ending = match["host"].rpartition(".")[2]
    is_plausible = len(ending) > 1 and ending.isalpha() and ending.islower()
    return _domain_end(match, expected=True) or (match.end() if is_plausible else None)


def _handle_end(match: regex.Match[str], after_word: bool) -> int | None:
    if domain_end := _domain_end(match, expected=(match["host"] or "").count(".") > 1):
        return domain_end
    is_spelling = after_word and len(match["name"]) < _SHORTEST_JOINED_NAME
    return None if is_spelling or _NO_NAME.fullmatch(match["name"]) else match.end()


def _judged(match: regex.Match[str], start: int, end: int) -> tuple[str, int | None]:
    """A candidate's kind and its true end, which is None if it is no address. The last address ended at `start`."""
    if match["pseudonym"] or match["short"]:
        return "handle" if match[0][0] == "@" else "url", match.end()
    if match["link"] or match["bare"]:
        return "url", _link_end(match, end)
    if match["email"]:
        return "email", _server_end(match)
    if match["federated"]:
        return "handle", _server_end(match) or match.start("host") - 1
    if match["reddit"]:
        return "handle", match.end()
    before = match.string[max(start, match.start() - 2) : match.start()]
    return "handle", _handle_end(match, after_word=before[-1:].isascii() and before[-1:].isalnum() and before != "RT")


def find(text: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each address in this part of the text."""
    if (usual := _USUAL.fullmatch(text, start, end)) and usual.lastgroup:
        yield usual.lastgroup, *usual.span(usual.lastgroup)
        return
    position = start
    while match := _compiled(_CANDIDATE).search(text, position, end):
        kind, true_end = _judged(match, start, end)
        if true_end:
            yield kind, match.start(), true_end
            start = true_end
        position = true_end or match.start() + 1
