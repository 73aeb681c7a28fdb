"""What all readers share: the user's choice of columns, and the account of what was not read."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from treecreeper.annotator.sources.encodings import UTF8
from treecreeper.annotator.sources.posts import QUOTE, REPLY, RETWEET, THREAD, Post
from treecreeper.errors import UserError
from treecreeper.ud.conllu import Problem

Record = Mapping[str, Any]
# Reasons to pass a record over.
PRIVATE_POSTS, NOTICES = "private posts", "deletion and other notices"
# Names without case or punctuation, the likeliest first.
TEXT_NAMES = ("fulltext", "text", "tweettext", "posttext", "rawcontent", "content", "tweet", "body", "post", "message")
ID_NAMES = ("idstr", "tweetid", "postid", "statusid", "sourceid", "id", "uri")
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
    QUOTE: (
        "quoteof",
        "quoteid",
        "quotetweetid",
        "quotedstatusidstr",
        "quotedstatusid",
        "quotedtweetid",
        "referencedtweetsquotedid",
    ),
    THREAD: ("conversationid", "conversationidstr", "threadid", "linkid"),
}
_LANGUAGE_NAMES = ("lang", "language", "languageguess")
_USUAL_NAMES = ("author", "user", "username", "date", "createdat", "timestamp", "url")
# What a header may have beside its text column.
OTHER_NAMES = frozenset(ID_NAMES).union(_LANGUAGE_NAMES, _USUAL_NAMES, *_TIE_NAMES.values())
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


def ties_of(**keys: object) -> dict[str, str]:
    return {kind: key for kind, value in keys.items() if (key := read_id(value))}


def at(record: Any, *keys: str) -> Any:
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record


@dataclass
class Account:
    """What the other files of an X archive say of its tweets."""

    # The whole texts, by the second in which they were posted.
    long_posts: dict[int, list[str]] = field(default_factory=dict)
    # The tweets that only a Circle could see.
    circle_ids: set[str] = field(default_factory=set)


@dataclass
class FileReading:
    """The columns to read from one file, and what was wrong or passed over in it."""

    text_column: str | None = None
    id_column: str | None = None
    encoding: str = UTF8
    # The files of one import share it.
    account: Account = field(default_factory=Account)
    problems: list[Problem] = field(default_factory=list)
    # Records that are sound but are no posts to annotate, by the reason.
    passed_over: Counter[str] = field(default_factory=Counter)
    line_ends: list[str] = field(default_factory=list)
    # Whether any record had the id column. None until one was asked for it.
    has_id_column: bool | None = None

    @property
    def text_names(self) -> tuple[str, ...]:
        return (plain_name(self.text_column),) if self.text_column else TEXT_NAMES

    def note(self, line: int, cause: str) -> None:
        self.problems.append(Problem(line, cause))

    def named_id(self, fields: Mapping[str, object]) -> str | None:
        """From the column that the user has named. Some records may lack it."""
        name = plain_name(self.id_column or "")
        self.has_id_column = self.has_id_column or name in fields
        return read_id(fields.get(name))

    def post(self, line: int, fields: Mapping[str, object]) -> Post:
        """From a row or a flat record whose keys are plain names."""

        def first(names: tuple[str, ...]) -> object:
            return next((fields[name] for name in names if fields.get(name) is not None), None)

        texts = [text for name in self.text_names if isinstance(text := fields.get(name), str)]
        text = texts[0] if texts else ""
        source_id = self.named_id(fields) if self.id_column else read_id(first(ID_NAMES))
        ties = {kind: key for kind, names in _TIE_NAMES.items() if (key := read_id(first(names)))}
        language = first(_LANGUAGE_NAMES)
        return Post(line, text, source_id, ties, language if isinstance(language, str) else None)
