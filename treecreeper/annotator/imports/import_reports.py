"""What an import is asked to do, and its account of what it did."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from treecreeper.annotator.sources import encodings, languages
from treecreeper.annotator.store.tables import GOLD
from treecreeper.settings import Settings

_NOTES_KEPT = 1000
Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]
Percent = Annotated[int, Field(ge=0, le=50)]


class ImportOptions(Settings):
    # gold, model or a person's name
    layer: Name = GOLD
    split: Literal["train", "dev", "test"] | None = None
    # By default the project's.
    dev_percent: Percent | None = None
    test_percent: Percent | None = None
    keep_handles: bool = False
    # In CoNLL-U too.
    replace_addresses: bool = False
    skip_invalid: bool = False
    batch_name: Name | None = None
    text_column: Name | None = None
    id_column: Name | None = None
    encoding: Annotated[Name, AfterValidator(encodings.known)] = encodings.UTF8
    # Posts of which the file has only the start.
    keep_truncated: bool = False
    language: Annotated[Name, AfterValidator(languages.known)] | None = None
    # These two need the project's aids.
    romanised_percent: Annotated[int, Field(ge=1, le=100)] | None = None
    only_scrambled: bool = False
    drop_copies: bool = False
    sample: Annotated[int, Field(ge=1, le=10**6)] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1

    @property
    def filters(self) -> bool:
        return bool(self.language or self.romanised_percent or self.only_scrambled)


class ImportReport(BaseModel):
    new: int = 0
    # Trees added to tweets that the project had.
    added_trees: int = 0
    unchanged: int = 0
    # Trees that changed only in their file, and trees that the file no longer has.
    updated: int = 0
    deleted: int = 0
    # Trees that are now in the file of another split.
    moved: int = 0
    conflicts: int = 0
    invalid: int = 0
    passed_over: Counter[str] = Counter()
    # How many of the new tweets each split gets.
    splits: dict[str, int] = {}
    addresses_replaced: int = 0
    # Real addresses in new CoNLL-U, which is kept as it is.
    addresses_in_trees: int = 0
    # Tweets with words that look like addresses and were kept: how many, and the ids of the first.
    doubtful: int = 0
    first_doubtful: list[int] = []
    # The first notes, and how many there are.
    notes: list[str] = []
    noted: int = 0

    def note(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.noted += 1
            if self.noted <= _NOTES_KEPT:
                self.notes.append(line)

    def warn(self, line: str) -> None:
        """A note that is shown however many there are."""
        self.notes.append(line)
        self.noted += 1

    def summary(self) -> str:
        conflicts = "1 conflict" if self.conflicts == 1 else f"{self.conflicts} conflicts"
        usual = f"{self.new} new, {self.unchanged} already there, {conflicts}"
        others = {
            "trees added to known tweets": self.added_trees,
            "updated from their file": self.updated,
            "no longer in their file": self.deleted,
            "moved to another split": self.moved,
            "invalid lines skipped": self.invalid,
        } | {f"{reason} left out": count for reason, count in self.passed_over.items()}
        return ", ".join([usual, *(f"{count} {what}" for what, count in others.items() if count)])

    def lines(self) -> list[str]:
        more = self.noted - len(self.notes)
        return [*self.notes, *([f"And {more:,} more."] if more else [])]


class Record(BaseModel):
    """All that publishing a staged batch needs. It stays with the batch."""

    options: ImportOptions
    report: ImportReport = ImportReport()
    # The ranges of positions whose split was given.
    fixed: list[tuple[int, int]] = []
    # Whether a file holds other tweets than at its last import, in another order or with other line ends.
    rearranged: bool = False
    # By their new split, the known tweets that move.
    moves: dict[str, list[int]] = {}
