"""A table's row or a flat JSON object. Its column names tell which platform's it is, whichever holds the text."""

from collections.abc import Collection, Iterator, Mapping
from html.parser import HTMLParser
from xml.sax.saxutils import unescape

from treecreeper.annotator.sources.posts import Post
from treecreeper.annotator.sources.reading import TEXT_NAMES, FileReading

# By plain name.
Fields = Mapping[str, object]
PRIVATE = ("private", "direct", "limited", "followers", "specified")
_AUDIENCES = ("to", "cc", "objectto", "objectcc")
_ACTIVITIES = ("Create", "Note", "Question")
_MARKUP = ("content", "objectcontent", "reblogcontent")
_MASTODON = frozenset({"visibility", "spoilertext", "inreplytoaccountid", "attributedto", "objecttype"})
_TWARC = frozenset({"twarcversion", "referencedtweetsretweetedid", "referencedtweetsrepliedtoid"})
# Twitter and Reddit write &, < and > as entities.
_ESCAPING = _TWARC | {"idstr", "isretweet", "inreplytostatusid", "retweetcount", "subreddit"}
_DELETED = ("[deleted]", "[removed]")


class _VisibleText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in ("p", "br", "li", "blockquote", "pre"):
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        self.parts.append(data)


def visible_text(markup: str) -> str:
    parser = _VisibleText()
    parser.feed(markup)
    parser.close()
    return "".join(parser.parts).strip()


def is_platforms(names: Collection[str]) -> bool:
    """Whether these are the names in a platform's header."""
    return not (_MASTODON | _ESCAPING).isdisjoint(names) and any(name in names for name in (*TEXT_NAMES, *_MARKUP))


def is_private(fields: Fields) -> bool:
    """By Mastodon's label, or by the audience of an ActivityPub post."""
    if str(fields.get("visibility")).strip().lower() in PRIVATE:
        return True
    if fields.get("type") not in _ACTIVITIES:
        return False
    audiences = [str(fields[name]) for name in _AUDIENCES if name in fields]
    return bool(audiences) and not any(public in each for each in audiences for public in ("#Public", "as:Public"))


def _as_shown(text: str, fields: Fields) -> str:
    """The text as the platform's users saw it."""
    if not _MASTODON.isdisjoint(fields) and any(fields.get(name) == text for name in _MARKUP):
        return f"{fields.get('spoilertext') or ''}\n{visible_text(text)}"
    if not _TWARC.isdisjoint(fields):
        # twarc writes line breaks out, and gives a retweet the text of its original.
        text = text.replace("\\n", "\n")
        if (author := fields.get("retweetedusername")) and not text.startswith("RT @"):
            text = f"RT @{author}: {text}"
    return text if _ESCAPING.isdisjoint(fields) else unescape(text)


def posts_in(line: int, fields: Fields, reading: FileReading) -> Iterator[Post]:
    if is_private(fields):
        reading.passed_over["private posts"] += 1
        return
    post = reading.post(line, fields)
    if "subreddit" in fields and post.text in _DELETED:
        reading.passed_over["deletion and other notices"] += 1
        return
    if (shown := _as_shown(post.text, fields)) != post.text:
        post.text, post.written_text = shown, post.text
    yield post
