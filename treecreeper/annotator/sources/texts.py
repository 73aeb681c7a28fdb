"""The posts of any files that can be imported, as they stand: for parsing, which stores nothing and has no limits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO

from treecreeper.annotator.sources import archives, encodings, formats
from treecreeper.annotator.sources.posts import Post, plain_id
from treecreeper.annotator.sources.reading import Account, FileReading
from treecreeper.errors import UserError
from treecreeper.ud.conllu import MalformedError
from treecreeper.ud.text import is_storable

_BAD_LINES_SHOWN = 20


@dataclass
class Texts:
    sources: Sequence[archives.Source]
    text_column: str | None = None
    id_column: str | None = None
    encoding: str = encodings.UTF8
    # Whether each line is a post, whatever the file looks like.
    as_lines: bool = False
    # These fill as the posts are read.
    failures: list[str] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    truncated: int = 0

    def __post_init__(self) -> None:
        try:
            self.encoding = encodings.known(self.encoding)
        except ValueError as error:
            raise UserError(f"The posts cannot be read: {error}.") from None

    def _posts(self, name: str, stream: IO[bytes], account: Account) -> Iterator[Post]:
        reading = FileReading(self.text_column, self.id_column, self.encoding, account)
        for post in formats.read_unchecked(name, stream, reading, as_lines=self.as_lines):
            if not post.text.strip():
                reading.passed_over["posts without text"] += 1
            elif not is_storable(post.text + (post.source_id or "")):
                reading.note(post.line, "the post holds a NUL or half of a surrogate pair")
            else:
                self.truncated += post.is_cut
                yield post
        self.passed_over += reading.passed_over
        if reading.problems:
            self.failures.append(str(MalformedError(name, sorted(reading.problems), _BAD_LINES_SHOWN)))

    def __iter__(self) -> Iterator[tuple[int | str, str]]:
        """Each text with its own id, or else with its line's number. The numbers go on from file to file."""
        name, number, account = None, 0, Account()
        for name, stream in archives.unpack(self.sources):
            before = number
            for post in self._posts(name, stream, account):
                number = max(number + 1, before + post.line)
                yield "_".join(plain_id(post.source_id).split()) if post.source_id else number, post.text
        if name is None:
            raise UserError(f"{self.sources[0][0]} holds no file of a kind that can be read.")

    def notes(self) -> Iterator[str]:
        yield from (f"Passed over {count:,} {reason}." for reason, count in self.passed_over.items())
        if self.truncated:
            yield f"Posts of which the file has only the start, and which were parsed so: {self.truncated:,}."
