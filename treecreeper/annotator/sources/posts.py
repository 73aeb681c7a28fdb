"""A post on its way into a project, and the limits on one."""

import hashlib
import re
from dataclasses import dataclass, field

from treecreeper.ud.plain_tokens import plain_tree
from treecreeper.ud.tree import Tree

LONGEST_POST = 5000
MOST_WORDS = 1000
LONGEST_ID = 500
# Pseudonyms lengthen a post and tokenizing adds words. The tree of any post that was let in must be let in too.
LONGEST_TREE_TEXT = 8 * LONGEST_POST
MOST_TREE_WORDS = 2 * LONGEST_POST
# The kinds of tie. A part is half of a unit that the lead has cut or joined.
REPLY, RETWEET, QUOTE, THREAD, DOCUMENT, PART = "reply", "retweet", "quote", "thread", "document", "part"
_SERIAL_DIGITS = 7
_WEB_ADDRESS = re.compile(r"(?:https?://|at://(?!did:plc:)|(?=[\w-]+(?:\.[\w-]+)+/.+/))(?:www\.)?([^?#]*[^?#/])")
_STATUS_NUMBER = re.compile(r"(?:/status(?:es)?|/@[^/]+(?:/video)?)/(\d{8,})(?:/|$)")


@dataclass(slots=True)
class Post:
    line: int
    text: str
    source_id: str | None = None
    # For each kind of tie, the source id at its other end.
    ties: dict[str, str] = field(default_factory=dict)
    language: str | None = None
    # The handles and links that the platform has marked, whatever they look like.
    marked: tuple[str, ...] = ()
    tree: Tree | None = None
    # The text and the id as version 0.1.0 read them, where that differs.
    written_text: str | None = None
    written_id: str | None = None
    # Whether the file has only the start of the text.
    is_cut: bool = False

    @property
    def handles(self) -> tuple[str, ...]:
        return tuple(each for each in self.marked if each.startswith("@"))

    def tokens(self) -> Tree:
        return self.tree or plain_tree(self.text)


def limit_passed(text: str, words: int, *, is_tree: bool = False) -> str | None:
    longest, most_words = (LONGEST_TREE_TEXT, MOST_TREE_WORDS) if is_tree else (LONGEST_POST, MOST_WORDS)
    if len(text) > longest:
        return f"the post has {len(text):,} characters; the limit is {longest:,}"
    return f"the post has {words:,} words; the limit is {most_words:,}" if words > most_words else None


def digest_id(address: str) -> str:
    return f"post://{hashlib.blake2b(address.encode(errors='replace'), digest_size=10).hexdigest()}"


def plain_id(source_id: str) -> str:
    """A post's web address names its author. Its number on the platform stands for it, or else a digest."""
    if not (address := _WEB_ADDRESS.match(source_id)):
        return source_id
    if number := _STATUS_NUMBER.search(address[1]):
        return number[1]
    return digest_id(source_id)


def is_lasting(source_id: str | None) -> bool:
    """Many tools number each file's posts from 1, so a small number says nothing across files."""
    return bool(source_id) and not (str(source_id).isdigit() and len(str(source_id)) <= _SERIAL_DIGITS)


def unescape(text: str) -> str:
    """Platforms escape `&`, `<` and `>`, and nothing else."""
    # It imports urllib, which plain text need not wait for.
    from xml.sax import saxutils

    return saxutils.unescape(text)
