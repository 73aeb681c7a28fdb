"""A table's row or a flat JSON object. Its column names tell which platform's it is, whichever holds the text."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from html.parser import HTMLParser
from typing import NamedTuple

from treecreeper.annotator.sources import twitter
from treecreeper.annotator.sources.posts import QUOTE, RETWEET, Post, unescape
from treecreeper.annotator.sources.reading import NOTICES, PRIVATE_POSTS, TEXT_NAMES, FileReading

# By plain name.
Fields = Mapping[str, object]
PRIVATE = ("private", "direct", "limited", "followers", "specified")
_AUDIENCES = ("to", "cc", "objectto", "objectcc")
_ACTIVITIES = ("Create", "Note", "Question")
_MARKUP = ("content", "objectcontent", "reblogcontent")
_DELETED = ("[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]")
# Reddit writes the kind of thing before an id: t1 for a comment, t3 for a submission.
_REDDIT_KIND = re.compile(r"^t[13]_")
_MARKDOWN_ESCAPE = re.compile(r"\\([\\_*~^#>\[\]()&.!+-])")
_STATUS = re.compile(r"/status/(\d+)")
_USERNAME = re.compile(r"""username['"]?[:=] ?['"](\w+)""")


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


def _is_true(value: object) -> bool:
    return str(value).strip().lower() in ("true", "yes", "1")


def _mastodon(post: Post, fields: Fields) -> None:
    if any(fields.get(name) == post.text for name in _MARKUP):
        post.text = f"{fields.get('spoilertext') or ''}\n{visible_text(post.text)}"


def _twitter(post: Post, fields: Fields) -> None:
    post.text = unescape(post.text)
    post.is_cut = _is_true(fields.get("truncated")) and "…" in post.text and "fulltext" not in fields
    # A table's cell has the names, or the objects that hold them, written out.
    mentions = str(fields.get("entitiesmentions") or fields.get("mentionedusers") or fields.get("mentions") or "")
    post.marked = tuple(f"@{name}" for name in _USERNAME.findall(mentions) or re.findall(r"\w+", mentions))


def _twarc(post: Post, fields: Fields) -> None:
    """It writes line breaks out, and gives a retweet the text of its original."""
    post.text = post.text.replace("\\n", "\n")
    if (author := fields.get("retweetedusername")) and post.text and not post.text.startswith("RT @"):
        post.text = f"RT @{author}: {post.text}"
    _twitter(post, fields)


def _snscrape(post: Post, fields: Fields) -> None:
    """Its cells hold the other tweets' addresses."""
    for kind, name in ((RETWEET, "retweetedtweet"), (QUOTE, "quotedtweet")):
        if status := _STATUS.search(str(fields.get(name))):
            post.ties[kind] = status[1]
    _twitter(post, fields)


def _reddit(post: Post, fields: Fields) -> None:
    body = post.text or str(fields.get("selftext") or "")
    # Beside a comment, a title is its submission's. 4CAT has a subject, which is empty for a comment.
    title = str(fields.get("subject") or ("" if post.text else fields.get("title")) or "")
    if title in _DELETED or body in _DELETED:
        post.text = _DELETED[0]
        return
    # The editor fills an empty paragraph with a space of no width.
    body = _MARKDOWN_ESCAPE.sub(r"\1", unescape(body).replace("&#x200B;", ""))
    post.text = body if title == post.text else f"{unescape(title)}\n{body}"
    if isinstance(original := fields.get("crosspostparent"), str) and original:
        post.ties[QUOTE] = original
    if not _REDDIT_KIND.match(post.source_id or ""):
        post.ties = {kind: _REDDIT_KIND.sub("", key) for kind, key in post.ties.items()}


class Platform(NamedTuple):
    # Any of these columns gives it away.
    signs: tuple[str, ...]
    # Makes a post that was read from the usual columns what the platform's users saw.
    mend: Callable[[Post, Fields], None]


# The first that fits counts. 4CAT's tables have the signs of the platform that they were collected from.
_PLATFORMS = (
    Platform(("subreddit", "selftext", "linkid"), _reddit),
    Platform(("twarcversion", "referencedtweetsretweetedid", "referencedtweetsrepliedtoid"), _twarc),
    Platform(("renderedcontent", "retweetedtweet", "inreplytotweetid"), _snscrape),
    Platform(("idstr", "isretweet", "inreplytostatusid", "retweetcount"), _twitter),
    Platform(("visibility", "spoilertext", "inreplytoaccountid", "attributedto", "objecttype"), _mastodon),
)


def _platform(names: Collection[str]) -> Platform | None:
    return next((platform for platform in _PLATFORMS if any(sign in names for sign in platform.signs)), None)


def is_platforms(names: Collection[str]) -> bool:
    """Whether these are the names in a platform's header."""
    return bool(_platform(names)) and any(name in names for name in (*TEXT_NAMES, *_MARKUP))


def is_submission(names: Collection[str], reading: FileReading) -> bool:
    """Reddit's have no text column, but a title and perhaps a body."""
    return "selftext" in names and "title" in names and not reading.text_column


def has_text(fields: Fields, reading: FileReading) -> bool:
    return any(isinstance(fields.get(name), str) for name in reading.text_names) or is_submission(fields, reading)


def is_private(fields: Fields) -> bool:
    """By the label of a post or its subreddit, or by the audience of an ActivityPub post."""
    if fields.get("subreddittype") == "private":
        return True
    if str(fields.get("visibility")).strip().lower() in PRIVATE:
        return True
    if fields.get("type") not in _ACTIVITIES:
        return False
    audiences = [str(fields[name]) for name in _AUDIENCES if name in fields]
    return bool(audiences) and not any(public in each for each in audiences for public in ("#Public", "as:Public"))


def posts_in(line: int, fields: Fields, reading: FileReading) -> Iterator[Post]:
    if is_private(fields):
        reading.passed_over[PRIVATE_POSTS] += 1
        return
    post = reading.post(line, fields)
    written = post.text
    if platform := _platform(fields):
        platform.mend(post, fields)
    if platform and post.text in _DELETED:
        reading.passed_over[NOTICES] += 1
        return
    if post.text != written:
        post.written_text = written
    post.is_cut = post.is_cut or twitter.looks_cut(post.text)
    yield post
