"""What posts are made of: lines, graphemes, and addresses."""

import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import IO, NamedTuple

import regex

from treecreeper.errors import UserError
from treecreeper.ud import phone_numbers, web_addresses

LONGEST_LINE = 250_000_000
# Every address but a phone number holds one of these signs. Few words do, and the others need no closer look.
_ADDRESS_SIGN = re.compile(r"[@＠/.U](?:(?<=[@＠/])|(?<=U)RL\d|(?<=\w\.)[^\W\d]{2})")
_HANDLE_GOES_ON = re.compile(r"[A-Za-z0-9_]|@[\w-]+\.\w")
# An invisible character stays with the grapheme before it, and inside a word that it interrupts.
GRAPHEME = regex.compile(r"\X(?:(?<=\w)\p{Cf}+(?=\w)\X|(?<!\s)\p{Cf}+)*")
EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}]")
# These scripts have no spaces, so a word in them can begin and end at any character.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_PUNCTUATION = regex.compile(r"\p{P}+")
_ODD_SPACE = re.compile(r"[^\S \xa0]")


class Address(NamedTuple):
    text: str
    # handle, url, email or phone
    kind: str
    start: int
    end: int


def _in_words(text: str, start: int, end: int) -> Iterator[Address]:
    """The addresses that hold no space."""
    while sign := _ADDRESS_SIGN.search(text, start, end):
        word_start = max(start, text.rfind(" ", 0, sign.start()) + 1)
        space = text.find(" ", sign.start(), end)
        start = end if space < 0 else space
        for kind, first, last in web_addresses.find(text, word_start, start):
            yield Address(text[first:last], kind, first, last)


def _phones(text: str, start: int, end: int) -> Iterator[Address]:
    return (Address(text[first:last], "phone", first, last) for first, last in phone_numbers.find(text, start, end))


def _filled(
    text: str, known: Iterable[Address], find: Callable[[str, int, int], Iterable[Address]]
) -> Iterator[Address]:
    """The known addresses, and those that are found between them."""
    start = 0
    for address in known:
        yield from find(text, start, address.start)
        yield address
        start = address.end
    yield from find(text, start, len(text))


def _marked(text: str, marked: Collection[str]) -> Iterator[Address]:
    """Where these stand in the text, unless as a part of a longer handle or of a link."""
    found = list(_in_words(text, 0, len(text)))
    longest_first = "|".join(map(re.escape, sorted(marked, key=len, reverse=True)))
    for match in re.finditer(longest_first, text, re.IGNORECASE):
        start, end = match.span()
        if text[start] != "@":
            yield Address(match[0], "url", start, end)
        elif not _HANDLE_GOES_ON.match(text, end) and not any(each.start < start < each.end for each in found):
            yield Address(match[0], "handle", start, end)


def addresses(text: str, marked: Collection[str] = (), *, phones: bool = False) -> Iterator[Address]:
    """The handles, URLs and e-mail addresses of a text, in order, and on request its phone numbers.

    `marked` are the handles and links that the post's platform has pointed out. They count whatever they look like.
    """
    text = text.replace("\n", " ")
    found = _filled(text, _marked(text, marked), _in_words) if marked else _in_words(text, 0, len(text))
    return _filled(text, found, _phones) if phones else found


def as_address(form: str) -> Address | None:
    """If the whole form is one."""
    address = next(addresses(form), None)
    return address if address and address.text == form else None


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


def in_lines(text: str) -> str:
    """The text as a post has it: every kind of line break is a line feed, and tabs become spaces."""
    if text.isprintable():
        return text.strip()
    return "\n".join(_ODD_SPACE.sub(" ", line) for line in text.strip().splitlines())


class WrongEncodingError(UserError):
    pass


def decode_lines(
    stream: IO[bytes], source: str, line_ends: list[str] | None = None, encoding: str = "utf-8"
) -> Iterator[str]:
    """The lines of a file, without a byte order mark and with any line end as a line feed.

    At the file's end, `line_ends` gets the kinds that it had.
    """
    reader = io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding, errors="surrogateescape")
    refusal = f"this is not {encoding.upper()} text. Save the file as UTF-8 and try again."
    try:
        for number, line in enumerate(iter(partial(reader.readline, LONGEST_LINE), ""), 1):
            if len(line) == LONGEST_LINE:
                raise UserError(f"{source}, line {number}: a line can have {LONGEST_LINE:,} characters at most.")
            if not is_storable(line):
                raise WrongEncodingError(f"{source}, line {number}: {refusal}")
            yield line
    except UnicodeError:
        raise WrongEncodingError(f"{source}: {refusal}") from None
    if line_ends is not None and reader.newlines:
        line_ends += [reader.newlines] if isinstance(reader.newlines, str) else reader.newlines
    reader.detach()


_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def is_storable(text: str) -> bool:
    """NUL and lone surrogates are what other encodings and binary files leave behind."""
    return "\x00" not in text if text.isascii() else not _UNSTORABLE.search(text)
