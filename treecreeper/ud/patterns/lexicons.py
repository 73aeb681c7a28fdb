"""Tables of words that a request looks values up in, written between `#BEGIN name` and `#END`."""

from collections.abc import Sequence
from dataclasses import dataclass

# A column, whether it must be equal or different, and the value.
Wanted = tuple[str, bool, str | None]


@dataclass(frozen=True)
class Lexicon:
    columns: list[str]
    rows: list[dict[str, str]]

    def rows_with(self, wanted: Sequence[Wanted]) -> list[dict[str, str]]:
        return [
            row
            for row in self.rows
            if all(value is not None and (row[column] == value) == equal for column, equal, value in wanted)
        ]


def read_lexicon(text: str) -> tuple[str, Lexicon]:
    """Its name and its table. Raises ValueError."""
    opening, *lines, _ = text.splitlines()
    table = [[cell.strip() for cell in line.split("\t")] for line in lines if line.strip() and line[0] != "%"]
    if not table:
        raise ValueError("a lexicon starts with a line that names its columns.")
    columns, *rows = table
    if odd := next((row for row in rows if len(row) != len(columns)), None):
        raise ValueError(f"the line of “{odd[0]}” needs {len(columns)} cells, with tabs between them.")
    return opening.split()[1], Lexicon(columns, [dict(zip(columns, row, strict=True)) for row in rows])
