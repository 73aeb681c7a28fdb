"""Replaces handles, URLs and e-mail addresses. A project's secret keys the names, so they cannot be looked up."""

import hmac

from treecreeper.ud.text import addresses

_DIGITS = 8
_PATTERNS = {"handle": "@USER{}", "url": "URL{}", "email": "user{}@example.org"}


def _is_pseudonym(address: str) -> bool:
    return any(address == pattern.format("".join(filter(str.isdigit, address))) for pattern in _PATTERNS.values())


def pseudonymise(text: str, secret: str) -> str:
    parts, end = [], 0
    for match in addresses(text):
        if not _is_pseudonym(match[0]):
            # Only a URL's case matters.
            address = match[0] if match.lastgroup == "url" else match[0].lower().replace("＠", "@")
            number = int.from_bytes(hmac.digest(secret.encode(), address.encode(), "sha256")[:8]) % 10**_DIGITS
            parts += [text[end : match.start()], _PATTERNS[match.lastgroup or ""].format(number)]
            end = match.end()
    return "".join([*parts, text[end:]])
