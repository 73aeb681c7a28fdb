"""What all readers share: the user's choice of columns, and the account of what was not read."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from treecreeper.annotator.sources.posts import QUOTE, REPLY, RETWEET, THREAD, Post
from treecreeper.errors import UserError
from treecreeper.ud.conllu import Problem

# Names without case or punctuation, the likeliest first.
TEXT_NAMES = ("fulltext", "text", "tweettext", "posttext", "rawcontent", "content", "tweet", "body", "post", "message")
_ID_NAMES = ("idstr", "tweetid", "postid", "statusid", "sourceid", "id", "uri")
_TIE_NAMES = {
    REPLY: (
        "replyto",
        "inreplytostatusidstr",
        "inreplytostatusid",
        "inreplytotweetid",
        "inreplytoid",
        "parentid",
        "referencedtweetsrepliedtoid",
    ),
    RETWEET: ("retweetof", "retweetid", "retweetedstatusid", "retweetedtweetid", "referencedtweetsretweetedid"),
    QUOTE: ("quoteof", "quoteid", "quotedstatusidstr", "quotedstatusid", "quotedtweetid", "referencedtweetsquotedid"),
    THREAD: ("conversationid", "threadid", "linkid"),
}
_NO_VALUE = frozenset({"", "null", "none", "nan", "na", "n/a"})
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+?\d\d|\d{16,}[.,]0+|\d{1,3}(?:[,. \xa0]\d{3}){5,}(?:[.,]\d+)?")
# How spreadsheets are made to keep a number as text, and how data frames write a whole one.
_WRAPPED = re.compile(r"""(?:'|=")(\d+)"?|(\d+)\.0""")


class BadPostError(UserError):
    """One record cannot be read. The file goes on."""


def plain_name(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name))).casefold()


def read_id(value: object) -> str | None:
    """JSON's whole numbers arrive as text, so that they stay exact."""
    if value is None:
        return None
    if not isinstance(value, str):
        raise BadPostError("an id must be a string or a whole number")
    if _ROUNDED.fullmatch(value := value.strip()):
        raise BadPostError(
            f"the id {value} has been rounded or formatted as a number; export its column as text, or delete the column"
        )
    if wrapped := _WRAPPED.fullmatch(value):
        return wrapped[1] or wrapped[2]
    return None if value.lower() in _NO_VALUE else value


@dataclass
class FileReading:
    """The columns to read from one file, and what was wrong or passed over in it."""

    text_column: str | None = None
    id_column: str | None = None
    problems: list[Problem] = field(default_factory=list)
    # Records that are sound but are no posts to annotate, by the reason.
    passed_over: Counter[str] = field(default_factory=Counter)
    line_ends: list[str] = field(default_factory=list)

    @property
    def text_names(self) -> tuple[str, ...]:
        return (plain_name(self.text_column),) if self.text_column else TEXT_NAMES

    def note(self, line: int, cause: str) -> None:
        self.problems.append(Problem(line, cause))

    def named_id(self, fields: Mapping[str, object]) -> str | None:
        """From the column that the user has named."""
        if (name := plain_name(self.id_column or "")) not in fields:
            raise UserError(f"There is no column “{self.id_column}”.")
        return read_id(fields[name])

    def post(self, line: int, fields: Mapping[str, object]) -> Post:
        """From a row or a flat record whose keys are plain names."""

        def first(names: tuple[str, ...]) -> object:
            return next((fields[name] for name in names if name in fields), None)

        if not isinstance(text := first(self.text_names), str):
            raise BadPostError(f'expected an object with a "{self.text_column or "text"}"')
        source_id = self.named_id(fields) if self.id_column else read_id(first(_ID_NAMES))
        ties = {kind: key for kind, names in _TIE_NAMES.items() if (key := read_id(first(names)))}
        language = first(("lang", "language"))
        return Post(line, text, source_id, ties, language if isinstance(language, str) else None)
