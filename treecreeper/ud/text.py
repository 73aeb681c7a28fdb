"""What posts are made of: lines, graphemes, handles and URLs."""

import io
import re
from collections.abc import Iterator
from functools import partial
from typing import IO

import regex

from treecreeper.errors import UserError

LONGEST_LINE = 250_000_000
_HOST = r"[a-z0-9-]++(?:\.[a-z0-9-]++)++"
_URL_CHARACTER = r"[^\s<>\"“”‘’…\p{Extended_Pictographic}\p{Regional_Indicator}]"
_URL_TAIL = rf"{_URL_CHARACTER}*(?![.,;:!?)\]}}'*]){_URL_CHARACTER}"
# Without a scheme or "www", only a common domain and a path tell a URL from "ok.so/what".
_BARE_URL = rf"(?<![\w.@-]){_HOST}(?<=\.(?:com|org|net|gov|edu|co|ly|me|be|io|gl|tv|app|social|uk|it|in|de|fr))/"
_FEDERATED = rf"@{_HOST}|[\w-]*+(?:\.[a-z0-9-]++)++(?<=\.(?:social|com|org|net|app|dev|io))"
ADDRESS = regex.compile(
    rf"(?P<url>(?-i:URL\d+)|(?:https?://|(?<!\w)www\.(?=\w)|{_BARE_URL}){_URL_TAIL})"
    rf"|(?P<email>(?<![\w.+@-])\w[\w.+-]*+@{_HOST})"
    rf"|(?P<handle>(?-i:@USER\d+\b)|(?:(?<![a-z0-9])|(?<=\bRT)|\G)[@＠][a-z0-9_]++(?:{_FEDERATED})?)",
    regex.IGNORECASE,
)
# Every address holds one of these. Looking for them first is ten times faster than trying each position.
_ADDRESS_SIGN = re.compile(r"[@＠/]|URL\d|[wW][wW][wW]\.")
# An invisible character stays inside the word that it interrupts.
GRAPHEME = regex.compile(r"\X(?:(?<!\s)\p{Cf}+(?:(?!\s)\X)?)*")
EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}]")
_PUNCTUATION = regex.compile(r"\p{P}+")
_ODD_SPACE = re.compile(r"[^\S \xa0]")


def addresses(text: str) -> Iterator[regex.Match[str]]:
    """The handles, URLs and e-mail addresses of a one-line text. Each match's `lastgroup` says which."""
    end = 0
    while sign := _ADDRESS_SIGN.search(text, end):
        start = text.rfind(" ", 0, sign.start()) + 1
        space = text.find(" ", sign.start())
        end = len(text) if space < 0 else space
        yield from ADDRESS.finditer(text, start, end)


def is_punctuation(form: str) -> bool:
    return bool(_PUNCTUATION.fullmatch(form))


def cut_points(form: str) -> list[int]:
    """The offsets at which a form can be split: between its graphemes."""
    if form.isascii() and form.isalnum():
        return list(range(1, len(form)))
    ends = [grapheme.end() for grapheme in GRAPHEME.finditer(form)]
    return [end for end in ends if form[:end].strip() and form[end:].strip() and not form[end].isspace()]


def one_line(text: str) -> str:
    """The text as `# text` can hold it: line breaks and tabs become spaces."""
    return (text if text.isprintable() else _ODD_SPACE.sub(" ", text)).strip()


def decode_lines(stream: IO[bytes], source: str) -> Iterator[str]:
    """The lines of a UTF-8 file, without a byte order mark and with any line end as a line feed."""
    reader = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
    for number, line in enumerate(iter(partial(reader.readline, LONGEST_LINE), ""), 1):
        if len(line) == LONGEST_LINE:
            raise UserError(f"{source}, line {number}: a line can have {LONGEST_LINE:,} characters at most.")
        if not is_storable(line):
            raise UserError(f"{source}, line {number}: this is not UTF-8 text. Save the file as UTF-8 and try again.")
        yield line
    reader.detach()


_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def is_storable(text: str) -> bool:
    """NUL and lone surrogates are what other encodings and binary files leave behind."""
    return "\x00" not in text if text.isascii() else not _UNSTORABLE.search(text)
