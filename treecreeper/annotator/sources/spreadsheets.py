"""Posts from CSV, TSV and xlsx files. The header is the first row that names a text column."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO

from treecreeper.annotator.sources import flat_records
from treecreeper.annotator.sources.posts import Post
from treecreeper.annotator.sources.reading import BadPostError, FileReading, plain_name
from treecreeper.errors import UserError
from treecreeper.ud.conllu import Problem

# A row's first line and its cells.
Row = tuple[int, list[str]]
_HEADER_WITHIN = 20
_DELIMITERS = ",;\t|"
# For a file of one column, in which any other character is text.
_NO_DELIMITER = "\x1f"
_EXACT_BELOW = 10**15


def _rows(lines: Iterable[str], delimiter: str, problems: list[Problem]) -> Iterator[Row]:
    source, again, taken = enumerate(lines, 1), deque[tuple[int, str]](), list[tuple[int, str]]()

    def next_line() -> str | None:
        if item := again.popleft() if again else next(source, None):
            taken.append(item)
        return item and item[1]

    while True:
        reader = csv.reader(iter(next_line, None), delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                if delimiter == "\t" and len(taken) > 1 and any("\t" in cell for cell in cells):
                    raise csv.Error("a quotation mark runs into the next row")
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error as error:
            (number, line), *others = taken
            # Most TSV files quote nothing, so a quotation mark that opens no cell is text.
            if delimiter in ("\t", _NO_DELIMITER):
                yield number, line.rstrip("\n").split(delimiter)
            else:
                problems.append(Problem(number, f"not CSV: {error}; is a quotation mark missing, or not doubled?"))
            again.extendleft(reversed(others))
            taken.clear()


def _header(rows: Sequence[Row], reading: FileReading) -> Row | None:
    """Of several rows that could be, the widest: a title is one cell."""
    named = [row for row in rows if set(map(plain_name, row[1])).intersection(reading.text_names)]
    return max(named, key=lambda row: sum(map(bool, row[1])) > 1, default=None)


def _numbered(reading: FileReading) -> bool:
    return bool(reading.text_column and reading.text_column.isdecimal())


def _no_header(rows: Sequence[Row], reading: FileReading) -> UserError:
    found = ", ".join(cell[:30] for cell in max((row[1] for row in rows), key=len, default=[])[:20] if cell)
    return UserError(
        f"No column is called “{reading.text_column or 'text'}” (found: {found or 'nothing'}). "
        "Name the text column, or give its number if the table has no header."
    )


def _posts(opening: Sequence[Row], rest: Iterable[Row], reading: FileReading) -> Iterator[Post]:
    own_names = list[str]()
    if _numbered(reading):
        width = next((len(cells) for _, cells in opening if any(cells)), 0)
        start, header = 0, [str(place) for place in range(1, width + 1)]
        # A platform's header still says which posts are private, and how they are written.
        for number, cells in opening:
            if flat_records.is_platforms(candidate := [plain_name(cell) for cell in cells]):
                start, own_names = number, candidate
                break
    elif found := _header(opening, reading):
        start, header = found
    else:
        raise _no_header(opening, reading)
    names = [plain_name(cell) for cell in header]
    text_name = next((name for name in reading.text_names if name in names), None)
    if names.count(text_name or "") != 1 or not text_name:
        raise UserError(f"The table needs exactly one column “{text_name or reading.text_column}”.")
    width = max(place for place, name in enumerate(names, 1) if name)
    for number, cells in chain(opening, rest):
        if number <= start or not "".join(cells).strip() or cells == header:
            continue
        try:
            if len(cells) < width or "".join(cells[len(names) :]).strip():
                raise BadPostError(f"expected {width} cells, found {len(cells)}; does a text lack its quotation marks?")
            fields = dict(zip(own_names, cells, strict=False)) | dict(zip(names, cells, strict=False))
            yield from flat_records.posts_in(number, fields, reading)
        except BadPostError as error:
            reading.note(number, str(error))


def has_tabbed_header(line: str, reading: FileReading) -> bool:
    """Spreadsheets save tab-separated files as .txt."""
    return "\t" in line and bool(reading.text_column or _header([(1, line.split("\t"))], reading))


def from_delimited(lines: Iterator[str], reading: FileReading) -> Iterator[Post]:
    opening = list(islice(lines, _HEADER_WITHIN))

    def width(delimiter: str) -> int:
        rows = list(_rows(opening, delimiter, []))
        if _numbered(reading):
            return min((len(cells) for _, cells in rows if cells), default=0)
        header = _header(rows, reading)
        return len(header[1]) if header else 0

    widths = {delimiter: width(delimiter) for delimiter in (_NO_DELIMITER, *_DELIMITERS)}
    if any(widths.values()):
        delimiter = max(widths, key=widths.__getitem__)
    else:
        delimiter = max(_DELIMITERS, key="".join(opening[:1]).count)
    rows = _rows(chain(opening, lines), delimiter, reading.problems)
    yield from _posts(list(islice(rows, _HEADER_WITHIN)), rows, reading)


def _written(value: object) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, int | float) and abs(value) >= _EXACT_BELOW:
        # A spreadsheet keeps 15 digits of a number, and this form says so.
        return f"{value:.14E}"
    return "" if value is None else unescape(str(value))


def from_workbook(stream: IO[bytes], reading: FileReading) -> Iterator[Post]:
    """From every sheet that has a text column."""
    from xml.etree.ElementTree import ParseError

    from openpyxl import load_workbook

    any_read, openings = False, list[Row]()
    try:
        for sheet in load_workbook(stream, read_only=True).worksheets:
            # The size that a sheet states can be too small.
            sheet.reset_dimensions()
            cells = ([*map(_written, row)] for row in sheet.iter_rows(values_only=True))
            first = list(islice(cells, _HEADER_WITHIN))
            width = max(map(len, first), default=0)
            rows = enumerate((row + [""] * (width - len(row)) for row in chain(first, cells)), 1)
            openings += (opening := list(islice(rows, _HEADER_WITHIN)))
            if width and (_numbered(reading) or _header(opening, reading)):
                any_read = True
                yield from _posts(opening, rows, reading)
    except (KeyError, ValueError, TypeError, ParseError) as error:
        raise UserError(f"This is not an xlsx workbook: {error}") from None
    if not any_read:
        raise _no_header(openings, reading)
