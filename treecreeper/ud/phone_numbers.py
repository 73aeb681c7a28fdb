"""Finds phone numbers, though a post never says which country's they are."""

import re
from collections.abc import Iterator
from functools import lru_cache

_SEPARATOR = r"(?:\.|\)?[ \xa0]?[-‐‑–/]?[ \xa0]?\(?)"
# Groups of digits that are not part of a word, a sum of money, a time or a decimal number.
_RUN = re.compile(rf"PHONE\d+|(?<![\d$€£#])(?<!\d[.:])(?:\(?[+＋] ?|\()?\d++(?:{_SEPARATOR}\d++)*")
_ENOUGH_DIGITS = re.compile(r"\d(?:[^\w,:]{0,3}\d){6}|PHONE\d")
_GROUP = re.compile(r"\(?(?:[+＋] ?)?\d+")
_MOST_GROUPS = 7
_LONGEST_CODE = len("(01234")
_NATIONAL_DIGITS = range(9, 13)
# Countries whose numbers are written without a leading 0, and then those that write one.
_WITHOUT_ZERO = ("US", "IN", "IT", "ES", "PT", "PL", "BR", "MX", "CN", "RU", "CO", "CZ", "GR", "TR")
_WITH_ZERO = ("GB", "FR", "JP", "KR", "AU", "NL", "IT", "IN", "NG", "ZA", "ID", "PH", "DE")
_NORTH_AMERICAN = re.compile(r"(?:1[ .-]?)?(?:\([2-9]\d\d\)[ -]?|[2-9]\d\d[ ./-]?)\d{3}[ .-]?\d{4}")
# Without its area code. A round number is more likely the end of a range.
_LOCAL = re.compile(r"[2-9]\d\d-\d\d(?!00)\d\d")
_DATE = re.compile(r"(?:\d\d?([-./])\d\d?\1\d\d(?:\d\d)?|\d{4}([-./])\d\d?\2\d\d?)(?: |$)")
_AMOUNT = re.compile(r"0\.\d+|[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000|[1-9]\d*00000")
_COUNTED = "views|likes|followers|points|times|people|votes|years|seconds|bytes|dollars|euros"
_UNIT = re.compile(rf"[%€$£]|:\d\d| ?(?:{_COUNTED})\b", re.IGNORECASE)


@lru_cache(maxsize=4096)
def _is_in_use(written: str) -> bool:
    """Whether a country has such numbers, and groups their digits so."""
    from phonenumbers import Leniency, PhoneNumberMatcher

    digits = "".join(filter(str.isdigit, written))
    if written.lstrip("(")[0] in "+＋" or digits.startswith("00"):
        regions, leniency = ("GB",), Leniency.VALID
    elif len(digits) not in _NATIONAL_DIGITS:
        return False
    elif digits.startswith("0"):
        regions, leniency = _WITH_ZERO, Leniency.VALID
    else:
        regions, leniency = _WITHOUT_ZERO, Leniency.STRICT_GROUPING
    matches = (match for region in regions for match in PhoneNumberMatcher(written, region, leniency, max_tries=1))
    return any(match.raw_string == written for match in matches)


def _has_the_shape(written: str) -> bool:
    """For numbers of other countries, and those that are mistyped or too new for the library."""
    digits = "".join(filter(str.isdigit, written))
    if written.lstrip("(")[0] in "+＋":
        return 8 <= len(digits) <= 15
    if digits.startswith("0"):
        return digits[1:2] != "0" and len(digits) in (10, 11)
    return bool(_NORTH_AMERICAN.fullmatch(written) or _LOCAL.fullmatch(written))


def _could_be(text: str, start: int, end: int) -> bool:
    written = text[start:end]
    if _DATE.match(written) or _AMOUNT.fullmatch(written) or _UNIT.match(text, end):
        return False
    # A row of small numbers is a score or a count.
    return written[0] in "(+＋0" or bool(re.search(r"\d{3}", written))


def _in_run(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A run may hold other numbers too, as in "open 24/7 415 555 0171". They are parted at a space or a slash."""
    groups = [match.span() for match in _GROUP.finditer(text, start, end)]
    ends = [last for _, last in groups if last == end or text[last] in " \xa0/)"]
    for index, (first, group_end) in enumerate(groups):
        if first < start or (first > start and text[first - 1] not in " \xa0/"):
            continue
        if text[first] == "(" and (")" not in text[group_end : group_end + 1] or group_end - first > _LONGEST_CODE):
            # The bracket is around the whole number, and not around its area code.
            first += 1
        furthest = groups[min(index + _MOST_GROUPS, len(groups)) - 1][1]
        possible = [last for last in reversed(ends) if first < last <= furthest and _could_be(text, first, last)]
        fitting = (last for fits in (_is_in_use, _has_the_shape) for last in possible if fits(text[first:last]))
        if last := next(fitting, None):
            yield first, last
            start = last


def find(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The start and end of each phone number in this part of the text, and of each pseudonym for one."""
    if not _ENOUGH_DIGITS.search(text, start, end):
        return
    for run in _RUN.finditer(text, start, end):
        if run[0].startswith("PHONE"):
            yield run.span()
        elif _ENOUGH_DIGITS.search(run[0]):
            yield from _in_run(text, *run.span())
