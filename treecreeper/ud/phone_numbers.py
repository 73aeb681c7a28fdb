"""Finds phone numbers, though a post never says which country's they are."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

_SEPARATOR = r"(?:\.|–|\)?[ \xa0]?[-‐‑/]?[ \xa0]?\(?)"
# Groups of digits that are not part of a word, a sum of money, a time or a decimal number.
_RUN = re.compile(rf"PHONE\d+|(?<![\d$€£#])(?<!\d[.:])(?:\(?[+＋] ?|\()?\d++(?:{_SEPARATOR}\d++)*")
_ENOUGH_DIGITS = re.compile(r"\d(?:[^\w,:]{0,3}\d){6}|PHONE\d")
_GROUP = re.compile(r"\(?(?:[+＋] ?)?\d+")
_MOST_GROUPS = 7
_LONGEST_CODE = len("(01234")
_NATIONAL_DIGITS, _INTERNATIONAL_DIGITS = range(9, 13), range(8, 16)
# Countries whose numbers are written without a leading 0, and then those that write one.
_WITHOUT_ZERO = ("US", "IN", "IT", "ES", "PT", "PL", "BR", "MX", "CN", "RU", "CO", "CZ", "GR", "TR")
_WITH_ZERO = ("GB", "FR", "JP", "KR", "AU", "NL", "IT", "IN", "NG", "ZA", "ID", "PH", "DE")
_NORTH_AMERICAN = re.compile(r"(?:1[ .-]?)?(?:\([2-9]\d\d\)[ -]?|[2-9]\d\d[ ./-]?)\d{3}[ .-]?\d{4}")
# Without its area code. A round number is more likely the end of a range.
_LOCAL = re.compile(r"[2-9]\d\d-\d\d(?!00)\d\d")
_DATE = re.compile(r"(?:\d\d?([-./])\d\d?\1\d\d(?:\d\d)?|\d{4}([-./])\d\d?\2\d\d?)(?: |$)")
_AMOUNT = re.compile(r"0\.\d+|[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000|[1-9]\d*00000")
_COUNT = re.compile(r"\d+ (?:views|likes|followers|points|votes|seconds|bytes|dollars|euros)\b")
_MEASURE = re.compile(r"[%€$£]|:\d\d")


class _Fit(IntEnum):
    """How sure it is that some digits are a phone number."""

    NONE = 0
    # For numbers of other countries, and those that are mistyped or too new for the library.
    SHAPE = 1
    IN_USE = 2
    # And grouped just as its country groups it.
    EXACT = 3


class _Reading(NamedTuple):
    fit: _Fit
    start: int
    end: int


def _is_in_use(written: str, regions: Iterable[str], leniency: int) -> bool:
    from phonenumbers import PhoneNumberMatcher

    matches = (match for region in regions for match in PhoneNumberMatcher(written, region, leniency, max_tries=1))
    return any(match.raw_string == written for match in matches)


@lru_cache(maxsize=4096)
def _fit(written: str) -> _Fit:
    from phonenumbers import Leniency

    digits = "".join(filter(str.isdigit, written))
    regions: Sequence[str]
    if written.lstrip("(").startswith(("+", "＋", "00")):
        regions, leniency = ("GB",), Leniency.VALID
        has_shape = not digits.startswith("00") and len(digits) in _INTERNATIONAL_DIGITS
    elif digits.startswith("0"):
        regions, leniency = _WITH_ZERO if len(digits) in _NATIONAL_DIGITS else (), Leniency.VALID
        has_shape = len(digits) in (10, 11)
    else:
        regions, leniency = _WITHOUT_ZERO if len(digits) in _NATIONAL_DIGITS else (), Leniency.STRICT_GROUPING
        has_shape = bool(_NORTH_AMERICAN.fullmatch(written) or _LOCAL.fullmatch(written))
    if len(digits) >= min(_NATIONAL_DIGITS) and _is_in_use(written, regions, Leniency.EXACT_GROUPING):
        return _Fit.EXACT
    if _is_in_use(written, regions, leniency):
        return _Fit.IN_USE
    return _Fit.SHAPE if has_shape else _Fit.NONE


def _fit_in_place(text: str, start: int, end: int) -> _Fit:
    written = text[start:end]
    if _DATE.match(written) or _AMOUNT.fullmatch(written) or _MEASURE.match(text, end):
        return _Fit.NONE
    if written.isdigit() and _COUNT.match(text, start):
        return _Fit.NONE
    # A row of small numbers is a score.
    is_score = written[0] not in "(+＋0" and not re.search(r"\d{3}", written)
    return _Fit.NONE if is_score or not _ENOUGH_DIGITS.search(written) else _fit(written)


def _readings(text: str, start: int, end: int) -> Iterator[_Reading]:
    """For each place in a run where a number could start, the one that fits best."""
    groups = [match.span() for match in _GROUP.finditer(text, start, end)]
    for index, (first, group_end) in enumerate(groups):
        if index and text[first - 1] not in " \xa0/":
            continue
        if text[first] == "(" and (text[group_end : group_end + 1] != ")" or group_end - first > _LONGEST_CODE):
            # The bracket is around the whole number, and not around its area code.
            first += 1
        ends = [last for _, last in groups[index : index + _MOST_GROUPS] if last == end or text[last] in " \xa0/)"]
        fit, last = max(((_fit_in_place(text, first, last), last) for last in ends), default=(_Fit.NONE, 0))
        if fit:
            yield _Reading(fit, first, last)


def _chosen(text: str, reading: _Reading, following: _Reading) -> _Reading | None:
    """What becomes of a reading that the next one overlaps. In "iPhone 8 98765 43210" it starts too early."""
    before = text[reading.start - 1 : reading.start]
    ends_a_word = before.isascii() and before.isalpha()
    opens_clearly = text[reading.start] in "(+＋0" and not ends_a_word
    if opens_clearly or following.fit < reading.fit or not following.start < reading.end <= following.end:
        return reading
    if ends_a_word or following.fit > reading.fit:
        return None
    # Either may be the number, so both go.
    return reading._replace(end=following.end)


def _in_run(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    readings = [*_readings(text, start, end), _Reading(_Fit.NONE, end, end)]
    starts = {reading.start for reading in readings}
    for reading, following in pairwise(readings):
        is_before_another = reading.end + 1 in starts
        chosen = reading if is_before_another else _chosen(text, reading, following)
        if chosen and chosen.start >= start:
            yield chosen.start, chosen.end
            start = chosen.end


def find(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The start and end of each phone number in this part of the text, and of each pseudonym for one."""
    if not _ENOUGH_DIGITS.search(text, start, end):
        return
    for run in _RUN.finditer(text, start, end):
        if run[0].startswith("PHONE"):
            yield run.span()
        elif _ENOUGH_DIGITS.search(run[0]):
            yield from _in_run(text, *run.span())
