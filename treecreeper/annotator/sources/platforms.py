"""Finds the posts in JSON, and reads those of Mastodon and Bluesky. Profiles are never read."""

from collections.abc import Iterator, Mapping

from treecreeper.annotator.sources import chats, flat_records, twitter
from treecreeper.annotator.sources.flat_records import visible_text
from treecreeper.annotator.sources.posts import THREAD, Post
from treecreeper.annotator.sources.reading import (
    NOTICES,
    PRIVATE_POSTS,
    TEXT_NAMES,
    BadPostError,
    FileReading,
    Record,
    at,
    plain_name,
    read_id,
    ties_of,
)

_NOTICES = {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "warning", "disconnect"}
# Bluesky's events, and Mastodon's boosts and profile, which hold no post.
_EVENTS = ({"did", "kind"}, {"type", "object"}, {"inbox", "outbox"})
# Under these keys a reply or a file holds its posts.
_WRAPPERS = ("data", "statuses", "results", "tweets", "tweet", "posts", "feed", "records", "thread", "items")
_OUTBOX_PARTS = ("orderedItems", "object")
_THREAD_PARTS = ("parent", "post", "replies", "ancestors", "descendants")
_REDDIT_PARTS = ("children",)
_NESTING = (*_WRAPPERS, *_THREAD_PARTS, *_OUTBOX_PARTS, *_REDDIT_PARTS)
_LABEL_STUDIO_KEYS = {"annotations", "predictions", "completions"}
_BLUESKY_POST = "app.bsky.feed.post"


def _mastodon(line: int, status: Record) -> Post:
    shown = status.get("reblog") or status
    text = f"{shown.get('spoiler_text') or ''}\n{visible_text(shown['content'])}"
    ties = ties_of(
        reply=status.get("in_reply_to_id"),
        retweet=at(status, "reblog", "id"),
        quote=at(shown, "quote", "quoted_status", "id") or at(shown, "quote", "quoted_status_id"),
    )
    handles = tuple(f"@{mention['username']}" for mention in shown.get("mentions") or [])
    return Post(line, text, read_id(status.get("id")), ties, shown.get("language"), handles)


def _activity_note(line: int, note: Record) -> Post:
    """As Mastodon's `outbox.json` has it. A mention's text shows its name without the server."""
    text = f"{note.get('summary') or ''}\n{visible_text(note['content'])}"
    names = [tag["name"] for tag in note.get("tag") or [] if tag.get("type") == "Mention"]
    handles = tuple(f"@{name.lstrip('@').partition('@')[0]}" for name in names)
    language = next(iter(note.get("contentMap") or ()), None)
    return Post(line, text, read_id(note.get("id")), ties_of(reply=note.get("inReplyTo")), language, handles)


def _bluesky(line: int, uri: object, record: Record) -> Post:
    """Facets count bytes. They mark handles, which are any domain, and links, which are shown cut short."""
    text, marked = record["text"].encode(), []
    for facet in sorted(record.get("facets") or [], key=lambda each: -int(each["index"]["byteStart"])):
        start, end = int(facet["index"]["byteStart"]), int(facet["index"]["byteEnd"])
        shown = text[start:end].decode()
        for feature in facet["features"]:
            if "did" in feature and shown.startswith("@"):
                marked.append(shown)
            elif "." in shown and shown.rstrip(".…") in feature.get("uri", ""):
                text = text[:start] + feature["uri"].encode() + text[end:]
                marked.append(feature["uri"])
    ties = ties_of(
        reply=at(record, "reply", "parent", "uri"),
        thread=at(record, "reply", "root", "uri"),
        quote=at(record, "embed", "record", "uri") or at(record, "embed", "record", "record", "uri"),
    )
    return Post(line, text.decode(), read_id(uri), ties, (record.get("langs") or [None])[0], tuple(marked))


def _platform_post(line: int, value: Record) -> Post | None:
    record = value.get("record") or value.get("value") or at(value, "commit", "record") or value
    if at(record, "$type") == _BLUESKY_POST:
        rkey = at(value, "commit", "rkey")
        return _bluesky(line, f"at://{value['did']}/{_BLUESKY_POST}/{rkey}" if rkey else value.get("uri"), record)
    if {"content", "visibility"} <= value.keys():
        return _mastodon(line, value)
    if {"content", "type", "to"} <= value.keys():
        return _activity_note(line, value)
    return None


def _with_named_columns(post: Post, fields: Record, reading: FileReading) -> Post:
    """Naming a platform's own text column changes nothing. Another, such as a translation, takes its place."""
    name = plain_name(reading.text_column or "")
    if reading.text_column and isinstance(named := fields.get(name), str):
        post.written_text = named
        if name not in TEXT_NAMES:
            post.text = named
    elif reading.text_column and name not in TEXT_NAMES:
        raise BadPostError(f'expected an object with a "{reading.text_column}"')
    if reading.id_column and (named_id := reading.named_id(fields)):
        post.written_id = None if reading.text_column else post.source_id
        post.source_id = named_id
    return post


def _walk(line: int, value: object, reading: FileReading, included: Mapping[str, Record] | None) -> Iterator[Post]:
    """`included` holds the tweets that a page of Twitter's v2 refers to. It is None outside such a page."""
    if isinstance(value, list):
        for place, item in enumerate(value, 1):
            try:
                yield from [Post(line, item)] if isinstance(item, str) else _walk(line, item, reading, included)
            except BadPostError as error:
                reading.note(line, f"item {place}: {error}")
        return
    if not isinstance(value, dict):
        raise BadPostError('expected an object with a "text"')
    fields = {plain_name(key): each for key, each in value.items()}
    tweet = twitter.as_tweet(value) or (value if included is not None and twitter.whole_text(value) else None)
    if _is_private(value, fields) or (tweet and twitter.is_private(tweet, reading)):
        reading.passed_over[PRIVATE_POSTS] += 1
    elif tweet:
        post = twitter.post_of(line, tweet, included or {}, reading)
        if tweet is not value and isinstance(written := fields.get("rawcontent") or fields.get("content"), str):
            post.written_text = written
        yield _with_named_columns(post, fields, reading)
    elif other := _platform_post(line, value):
        yield _with_named_columns(other, fields, reading)
    elif flat_records.has_text(fields, reading):
        yield from flat_records.posts_in(line, fields, reading)
        if "subreddit" in value and isinstance(value.get("replies"), dict):
            yield from _walk(line, value["replies"], reading, None)
    else:
        yield from _inside(line, value, reading, included)


def _is_private(value: Record, fields: Record) -> bool:
    return flat_records.is_private(fields) or at(value, "reblog", "visibility") in flat_records.PRIVATE


def _is_notice(value: Record) -> bool:
    # Mastodon's likes and bookmarks are lists of addresses.
    if isinstance(items := value.get("orderedItems"), list) and all(isinstance(item, str) for item in items):
        return True
    return value.get("kind") == "more" or value.get("__typename") in ("TweetTombstone", "TweetUnavailable")


def _inside(line: int, value: Record, reading: FileReading, included: Mapping[str, Record] | None) -> Iterator[Post]:
    """The posts in an object that is none itself."""
    nested = [key for key in _NESTING if isinstance(value.get(key), dict | list)]
    if chats.is_telegram(value):
        yield from chats.from_telegram(line, value, reading)
    elif "noteTweet" in value:
        twitter.remember_long_post(value["noteTweet"], reading)
    elif _is_notice(value):
        reading.passed_over[NOTICES] += 1
    elif nested:
        is_page = {"includes", "meta", "matching_rules"} & value.keys() and not _LABEL_STUDIO_KEYS & value.keys()
        if "data" in nested and is_page:
            included = {tweet["id"]: tweet for tweet in at(value, "includes", "tweets") or []}
        for key in nested:
            yield from _walk(line, value[key], reading, included)
    elif any(plain_name(key) in reading.text_names and each is None for key, each in value.items()):
        yield Post(line, "")
    elif value.keys() & {*_NOTICES, "meta", "notFound", "blocked"} or any(keys <= value.keys() for keys in _EVENTS):
        reading.passed_over[NOTICES] += 1
    else:
        raise BadPostError(f'expected an object with a "{reading.text_column or "text"}"')


def posts_in(line: int, value: object, reading: FileReading) -> Iterator[Post]:
    try:
        for post in _walk(line, value, reading, None):
            if post.ties.get(THREAD) == post.source_id:
                post.ties.pop(THREAD, None)
            yield post
    except BadPostError as error:
        reading.note(line, str(error))
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        reading.note(line, f"the record is not as its platform writes it ({type(error).__name__}: {error})")
