"""Replaces handles, URLs, e-mail addresses and phone numbers. A project's secret keys the names."""

import hmac
import re
from collections.abc import Callable, Sequence

from treecreeper.ud.text import addresses

_DIGITS = 8
_PATTERNS = {"handle": "@USER{}", "url": "URL{}", "email": "user{}@example.org", "phone": "PHONE{}"}
# International, North American, and national with a leading 0. Dates, scores and sums of money fit none of them.
_PHONE = re.compile(
    r"(?<![\w$€£#/.,+-])(?:PHONE\d+"
    r"|\+\d(?:[ .()-]{0,2}\d){7,14}"
    r"|(?:1[ .-]?)?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-]?)[2-9]\d\d[ .-]?\d{4}"
    r"|0[1-9](?!-\d\d?-\d{4}\b)(?:[ -]?\d){8,9}"
    r")(?![\w/%]|[.,:-]\d)"
)
_MAY_HOLD_A_PHONE = re.compile(r"\d\d")


def _replace(text: str, handles: Sequence[str], name: Callable[[str, str], str]) -> str:
    if handles:
        marked = "|".join(map(re.escape, sorted(handles, key=len, reverse=True)))
        text = re.sub(rf"(?<!\w)(?:{marked})(?![\w@])", lambda match: name("handle", match[0]), text)

    def between(part: str) -> str:
        return _PHONE.sub(lambda match: name("phone", match[0]), part) if _MAY_HOLD_A_PHONE.search(part) else part

    parts, end = [], 0
    for match in addresses(text):
        parts += [between(text[end : match.start()]), name(match.lastgroup or "", match[0])]
        end = match.end()
    return "".join([*parts, between(text[end:])])


def pseudonymise(text: str, secret: str, handles: Sequence[str] = ()) -> str:
    def name(kind: str, address: str) -> str:
        digits = "".join(filter(str.isdigit, address))
        if address == _PATTERNS[kind].format(digits):
            return address
        # Only a URL's case matters.
        plain = address if kind == "url" else digits if kind == "phone" else address.lower().replace("＠", "@")
        number = int.from_bytes(hmac.digest(secret.encode(), plain.encode(), "sha256")[:8]) % 10**_DIGITS
        return _PATTERNS[kind].format(number)

    return _replace(text, handles, name)


def without_addresses(text: str, handles: Sequence[str] = ()) -> str:
    """The same for a post and its pseudonymised form."""
    return _replace(text, handles, lambda _kind, _address: " ")
