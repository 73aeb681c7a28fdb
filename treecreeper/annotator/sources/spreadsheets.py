"""Posts from CSV, TSV and xlsx files. The header is the row near the top that is most like one."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from treecreeper.annotator.sources import flat_records
from treecreeper.annotator.sources.posts import Post
from treecreeper.annotator.sources.reading import ID_NAMES, OTHER_NAMES, BadPostError, FileReading, plain_name
from treecreeper.errors import UserError
from treecreeper.ud.conllu import Problem

# A row's first line and its cells.
Row = tuple[int, list[str]]
HEADER_WITHIN = 20
_DELIMITERS = ",;\t|"
# For a file of one column, in which any other character is text.
_NO_DELIMITER = "\x1f"
# A spreadsheet keeps this many digits of a number, and writes zeros for the rest.
_KEPT_DIGITS = 15
_EXACT_BELOW = 10**_KEPT_DIGITS
# How many such zeros cannot be chance: in a file with no exact long id, and in a run of rows.
_ZEROS_IN_FILE, _ZEROS_IN_RUN = 4, 16
_UNCOMPUTED = "#FORMULA?"
_FORMULA_ERRORS = frozenset({_UNCOMPUTED, "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"})
_NUMBER = re.compile(r"\b\d+\b")
_MOST_WORDS_IN_NAME = 4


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


class _Likeness(NamedTuple):
    """How much a row is like a header, with the weightiest sign first."""

    has_other_names: bool
    has_only_names: bool
    fits_next_rows: bool
    # A title is one cell.
    is_wide: bool
    minus_line: int


def _text_name(names: Sequence[str], reading: FileReading) -> str | None:
    named = next((name for name in reading.text_names if name in names), None)
    return named or ("selftext" if flat_records.is_submission(names, reading) else None)


def _headers(rows: Sequence[Row], reading: FileReading) -> Iterator[tuple[_Likeness, Row]]:
    """The rows that name a text column. A title or a post may hold such a word too."""
    filled = [row for row in rows if any(row[1])]
    for place, (number, cells) in enumerate(filled):
        if not _text_name(names := [plain_name(cell) for cell in cells], reading):
            continue
        fitting = [len(later) == len(cells) for _, later in filled[place + 1 :]]
        likeness = _Likeness(
            has_other_names=not OTHER_NAMES.isdisjoint(names),
            has_only_names=all(len(cell.split()) <= _MOST_WORDS_IN_NAME and not _NUMBER.search(cell) for cell in cells),
            fits_next_rows=bool(fitting) and 2 * sum(fitting) >= len(fitting),
            is_wide=sum(map(bool, cells)) > 1,
            minus_line=-number,
        )
        is_post = any(cell.strip().isdigit() for cell in cells) or not (
            likeness.has_only_names or likeness.fits_next_rows
        )
        if not (place and is_post) or likeness.has_other_names:
            yield likeness, (number, cells)


def _header(rows: Sequence[Row], reading: FileReading) -> Row | None:
    best = max(_headers(rows, reading), default=None)
    return best and best[1]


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
    text_name = _text_name(names, reading)
    if names.count(text_name or "") != 1 or not text_name:
        raise UserError(f"The table needs exactly one column “{text_name or reading.text_column}”.")
    id_names = [plain_name(reading.id_column)] if reading.id_column else ID_NAMES
    id_name = next((name for name in id_names if name in names), "")
    if reading.id_column and not id_name:
        raise UserError(f"There is no column “{reading.id_column}”.")
    width, last_id = max(place for place, name in enumerate(names, 1) if name), ""
    for number, cells in chain(opening, rest):
        if number <= start or not "".join(cells).strip() or cells == header:
            continue
        fields = dict(zip(own_names, cells, strict=False)) | dict(zip(names, cells, strict=False))
        is_broken = len(cells) < width and not _only_lacks_empty_cells(
            fields, width - len(cells), text_name, id_name, last_id
        )
        last_id = last_id if is_broken else fields.get(id_name, "")
        try:
            if is_broken or "".join(cells[len(names) :]).strip():
                raise BadPostError(f"expected {width} cells, found {len(cells)}; does a text lack its quotation marks?")
            if fields.get(text_name) in _FORMULA_ERRORS or fields.get(id_name) in _FORMULA_ERRORS:
                raise BadPostError("a cell holds a formula that has no value; format its column as text")
            yield from flat_records.posts_in(number, dict.fromkeys(names, "") | fields, reading)
        except BadPostError as error:
            reading.note(number, str(error))


def _only_lacks_empty_cells(fields: dict[str, str], lacking: int, text_name: str, id_name: str, last_id: str) -> bool:
    """Some tools end a row at its last value. The second line of a text without quotation marks is short too."""
    if id_name not in fields:
        return lacking == 1 and text_name in fields
    own_id = fields[id_name].strip()
    if own_id.isdigit():
        return True
    return text_name in fields and " " not in own_id and not (own_id and last_id.isdigit())


def _best_header(opening: Sequence[str], reading: FileReading) -> tuple[_Likeness, str] | None:
    """With the delimiter that makes it one."""
    found = []
    for delimiter in (_NO_DELIMITER, *_DELIMITERS):
        for likeness, (number, cells) in _headers(list(_rows(opening, delimiter, [])), reading):
            is_prose = number > 1 and f"{delimiter} " in opening[number - 1] and not likeness.has_other_names
            if not is_prose:
                found.append((likeness, len(cells), delimiter))
    best = max(found, key=lambda each: each[:2], default=None)
    return best and (best[0], best[2])


def is_table(opening: Sequence[str], reading: FileReading, *, is_pasted: bool) -> bool:
    """Spreadsheets save tab-separated files as .txt, and copy cells with tabs between them."""
    filled = [line for line in opening if line.strip()]
    tabbed = sum("\t" in line.strip() for line in filled)
    if tabbed and (reading.text_column or (tabbed > 1 and 2 * tabbed > len(filled))):
        return True
    if not (best := _best_header(opening[:HEADER_WITHIN], reading)):
        return False
    likeness, delimiter = best
    if delimiter == _NO_DELIMITER:
        return (
            is_pasted and likeness.minus_line == -1 and len(filled) > 1 and filled[0].strip().replace("_", "").isalpha()
        )
    return likeness.has_only_names and (delimiter == "\t" or (likeness.has_other_names and likeness.fits_next_rows))


def _delimiter(opening: Sequence[str], reading: FileReading) -> str:
    def least_width(delimiter: str) -> int:
        return min((len(cells) for _, cells in _rows(opening, delimiter, []) if cells), default=0)

    if _numbered(reading):
        return max((_NO_DELIMITER, *_DELIMITERS), key=least_width)
    best = _best_header(opening, reading)
    return best[1] if best else max(_DELIMITERS, key="".join(opening[:1]).count)


def from_delimited(lines: Iterator[str], reading: FileReading) -> Iterator[Post]:
    opening = list(islice(lines, HEADER_WITHIN))
    rows = _rows(chain(opening, lines), _delimiter(opening, reading), reading.problems)
    yield from _posts(list(islice(rows, HEADER_WITHIN)), rows, reading)


def unless_rounded(posts: Iterable[Post]) -> Iterator[Post]:
    """Refuses ids that a spreadsheet has held as numbers. One id can end in zeros by chance, and many cannot."""
    first, zeros, any_exact = None, 0, False
    for post in posts:
        if not post.tree and post.source_id and post.source_id.isdigit() and (end := post.source_id[_KEPT_DIGITS:]):
            if end.strip("0"):
                first, zeros, any_exact = None, 0, True
            else:
                first, zeros = first or post, zeros + len(end)
        if zeros >= _ZEROS_IN_RUN:
            break
        yield post
    if first and zeros >= (_ZEROS_IN_RUN if any_exact else _ZEROS_IN_FILE):
        raise UserError(
            f"From line {first.line} on, ids such as {first.source_id} have been rounded to zeros by a spreadsheet. "
            "Export their column as text from the original file, or delete the column."
        )


def _written(value: object) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, int | float) and abs(value) >= _EXACT_BELOW:
        # This form says that it has been rounded.
        return f"{value:.14E}"
    return "" if value is None else unescape(str(value))


def _shown_rows(stream: IO[bytes], sheet: Any) -> Iterator[list[str]]:
    """A formula gives the value that was saved with it. openpyxl reads only one of the two in a pass."""
    from openpyxl import load_workbook

    def saved_rows() -> Iterator[tuple[int, Sequence[Any]]]:
        saved: Any = load_workbook(stream, read_only=True, data_only=True)[sheet.title]
        saved.reset_dimensions()
        yield from enumerate(saved.iter_rows())

    def shown(cell: Any, saved: Any) -> str:
        is_uncomputed = cell.data_type == "f" and saved.value is None and saved.data_type != "str"
        return _UNCOMPUTED if is_uncomputed else _written(saved.value)

    # The size that a sheet states can be too small.
    sheet.reset_dimensions()
    second_pass = saved_rows()
    for place, row in enumerate(sheet.iter_rows()):
        has_formula = any(cell.data_type == "f" for cell in row)
        values = next(cells for number, cells in second_pass if number == place) if has_formula else row
        yield [*map(shown, row, values)]


def from_workbook(stream: IO[bytes], reading: FileReading) -> Iterator[Post]:
    """From every sheet that has a text column."""
    from xml.etree.ElementTree import ParseError

    from openpyxl import load_workbook

    any_read, openings = False, list[Row]()
    try:
        for sheet in load_workbook(stream, read_only=True).worksheets:
            cells = _shown_rows(stream, sheet)
            first = list(islice(cells, HEADER_WITHIN))
            width = max(map(len, first), default=0)
            rows = enumerate((row + [""] * (width - len(row)) for row in chain(first, cells)), 1)
            openings += (opening := list(islice(rows, HEADER_WITHIN)))
            if width and (_numbered(reading) or _header(opening, reading)):
                any_read = True
                yield from _posts(opening, rows, reading)
    except (KeyError, ValueError, TypeError, ParseError) as error:
        raise UserError(f"This is not an xlsx workbook: {error}") from None
    if not any_read:
        raise _no_header(openings, reading)
