"""A post on its way into a project, and the limits on one."""

from dataclasses import dataclass, field

from treecreeper.ud.plain_tokens import plain_tree
from treecreeper.ud.tree import Tree

LONGEST_POST = 5000
MOST_WORDS = 1000
LONGEST_ID = 500
# The kinds of tie. A part is half of a unit that the lead has cut or joined.
REPLY, RETWEET, QUOTE, THREAD, DOCUMENT, PART = "reply", "retweet", "quote", "thread", "document", "part"
_SERIAL_DIGITS = 7


@dataclass(slots=True)
class Post:
    line: int
    text: str
    source_id: str | None = None
    # For each kind of tie, the source id at its other end.
    ties: dict[str, str] = field(default_factory=dict)
    language: str | None = None
    # Handles that the platform has marked, whatever they look like.
    handles: tuple[str, ...] = ()
    tree: Tree | None = None

    def tokens(self) -> Tree:
        return self.tree or plain_tree(self.text)


def limit_passed(text: str, words: int) -> str | None:
    if len(text) > LONGEST_POST:
        return f"the post has {len(text):,} characters; the limit is {LONGEST_POST:,}"
    return f"the post has {words:,} words; the limit is {MOST_WORDS:,}" if words > MOST_WORDS else None


def is_lasting(source_id: str | None) -> bool:
    """Many tools number each file's posts from 1, so a small number says nothing across files."""
    return bool(source_id) and not (str(source_id).isdigit() and len(str(source_id)) <= _SERIAL_DIGITS)
