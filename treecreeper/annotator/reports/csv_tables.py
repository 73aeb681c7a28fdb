"""Tables as CSV that a spreadsheet opens as they are."""

import csv
import io
from collections.abc import Iterable

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def csv_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """With a byte order mark, by which spreadsheets know UTF-8. No text is taken for a formula."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(_as_text, row) for row in (header, *rows))
    return f"\ufeff{buffer.getvalue()}"
