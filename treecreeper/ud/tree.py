"""The tree model. Cells keep their text until they are edited, so that files come back byte for byte."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

BLANK = "_"
ROOT = "root"
NO_SPACE = "SpaceAfter=No"
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b")
# In MISC: a word's language, and its standard spelling.
LANGUAGE, NORM = "Lid", "Norm"
# In MISC: what a conversion could not decide.
UNDECIDED = "Undecided"


@dataclass(slots=True)
class Word:
    """The cells of one line. `head` is 0 for a root and None where it is not annotated."""

    form: str
    lemma: str = BLANK
    upos: str = BLANK
    xpos: str = BLANK
    feats: str = BLANK
    head: int | None = None
    deprel: str = BLANK
    deps: str = BLANK
    misc: str = BLANK

    def copy(self) -> "Word":
        return Word(
            self.form, self.lemma, self.upos, self.xpos, self.feats, self.head, self.deprel, self.deps, self.misc
        )

    @property
    def space_after(self) -> bool:
        return NO_SPACE not in self.misc or NO_SPACE not in self.misc.split("|")

    @property
    def with_space(self) -> str:
        return f"{self.form} " if self.space_after else self.form

    @property
    def reading(self) -> str:
        """What models read: the standard spelling where MISC has one, and else the form."""
        return (NORM in self.misc and self.misc_value(NORM)) or self.form

    def misc_value(self, key: str) -> str | None:
        return next((item[len(key) + 1 :] for item in self.misc.split("|") if item.startswith(f"{key}=")), None)

    def set_misc(self, key: str, value: str | None) -> None:
        """Set or remove one MISC item, leaving the others as they were written."""
        items = [] if self.misc == BLANK else self.misc.split("|")
        place = next((i for i, item in enumerate(items) if item.startswith(f"{key}=")), len(items))
        items[place : place + 1] = [] if value is None else [f"{key}={value}"]
        self.misc = "|".join(items) or BLANK


@dataclass(slots=True)
class Multiword:
    """A surface token that stands for the words `first` to `last`."""

    first: int
    last: int
    cells: Word


class Token(NamedTuple):
    """A surface token. `start` and `end` count characters of the text with its white space removed."""

    cells: Word
    first: int
    last: int
    start: int
    end: int


class Anchor(NamedTuple):
    """Where a word is in the text, whatever its number: its token's span, and its place in that token."""

    start: int
    end: int
    part: int


def universal(deprel: str) -> str:
    """The relation without its subtype."""
    return deprel.partition(":")[0]


def squeeze(text: str) -> str:
    """Remove all white space."""
    return "".join(text.split())


@dataclass(slots=True)
class Tree:
    """One CoNLL-U block: a whole tweet, with a root for each of its sentences. Word `n` is `words[n - 1]`."""

    words: list[Word]
    comments: list[str] = field(default_factory=list)
    multiwords: list[Multiword] = field(default_factory=list)
    # The nodes n.1, n.2, ... are `empty_nodes[n]`.
    empty_nodes: dict[int, list[Word]] = field(default_factory=dict)

    def copy(self) -> "Tree":
        return Tree(
            [word.copy() for word in self.words],
            list(self.comments),
            [Multiword(token.first, token.last, token.cells.copy()) for token in self.multiwords],
            {after: [node.copy() for node in nodes] for after, nodes in self.empty_nodes.items()},
        )

    def _comment_place(self, key: str) -> int | None:
        for place, line in enumerate(self.comments):
            name, equals, _ = line[1:].partition("=")
            if equals and name.strip() == key:
                return place
        return None

    def comment(self, key: str) -> str | None:
        place = self._comment_place(key)
        return None if place is None else self.comments[place].partition("=")[2].strip()

    def set_comment(self, key: str, value: str | None, *, first: bool = False) -> None:
        """Replace, add or (with None) remove a `# key = value` line."""
        lines = [] if value is None else [f"# {key} = {value}"]
        if (place := self._comment_place(key)) is not None:
            self.comments[place : place + 1] = lines
        else:
            place = 0 if first else len(self.comments)
            self.comments[place:place] = lines

    @property
    def source_id(self) -> str | None:
        return self.comment("sent_id") or self.comment("tweet_id") or None

    @property
    def starts_document(self) -> bool:
        return any(map(_NEW_DOCUMENT.match, self.comments))

    def tokens(self) -> Iterator[Token]:
        starting = {token.first: token for token in self.multiwords}
        number, offset = 1, 0
        while number <= len(self.words):
            multiword = starting.get(number)
            cells, last = (multiword.cells, multiword.last) if multiword else (self.words[number - 1], number)
            end = offset + len(squeeze(cells.form))
            yield Token(cells, number, last, offset, end)
            number, offset = last + 1, end

    def anchors(self) -> list[Anchor]:
        if not self.multiwords:
            ends = accumulate((len(squeeze(word.form)) for word in self.words), initial=0)
            return [Anchor(start, end, 0) for start, end in pairwise(ends)]
        return [
            Anchor(token.start, token.end, part)
            for token in self.tokens()
            for part in range(token.last - token.first + 1)
        ]

    def spelling(self) -> str:
        """The text that the tokens and their `SpaceAfter` give."""
        return "".join(token.cells.with_space for token in self.tokens()).rstrip(" ")

    @property
    def text(self) -> str:
        """`# text` where the tokens spell it, else their own spelling."""
        stated, spelled = self.comment("text"), self.spelling()
        return stated if stated and squeeze(stated) == squeeze(spelled) else spelled

    @property
    def roots(self) -> list[int]:
        return [number for number, word in enumerate(self.words, 1) if word.head == 0]

    @property
    def is_complete(self) -> bool:
        """Whether every word has a head and a relation."""
        return all(word.head is not None and word.deprel != BLANK for word in self.words)

    def ancestors(self, number: int) -> Iterator[int]:
        """The word itself and then its heads, upwards. The tree must have no cycle."""
        current: int | None = number
        while current:
            yield current
            current = self.words[current - 1].head

    def sentence_roots(self) -> list[int]:
        """For each word, the word at the top of its sentence."""
        return [[*self.ancestors(number)][-1] for number in range(1, len(self.words) + 1)]

    def without_annotation(self, attributes: Iterable[str] = ()) -> "Tree":
        """The same tokens, comments and MISC but for these attributes, with nothing to learn from or to peek at."""
        bare = self.copy()
        bare.words = [Word(word.form, misc=word.misc) for word in self.words]
        bare.empty_nodes = {}
        for name in attributes:
            for word in bare.words:
                word.set_misc(name, None)
        return bare


def find_cycle(heads: list[int | None]) -> list[int]:
    """The words of one cycle among these heads (word `n` has `heads[n - 1]`), or an empty list."""
    reached_from = [0] * (len(heads) + 1)
    for start in range(1, len(heads) + 1):
        path = []
        current: int | None = start
        while current and not reached_from[current]:
            reached_from[current] = start
            path.append(current)
            current = heads[current - 1]
        if current and reached_from[current] == start:
            return path[path.index(current) :]
    return []
