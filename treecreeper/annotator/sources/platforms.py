"""The posts in the JSON of Twitter, Mastodon and Bluesky. Profiles are never read."""

import re
from collections.abc import Iterator, Mapping
from html.parser import HTMLParser
from typing import Any
from xml.sax.saxutils import unescape

from treecreeper.annotator.sources.posts import QUOTE, REPLY, RETWEET, THREAD, Post
from treecreeper.annotator.sources.reading import BadPostError, FileReading, plain_name, read_id

Record = Mapping[str, Any]
_NOTICES = {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "warning", "disconnect"}
# Under these keys a reply or a file holds its posts.
_WRAPPERS = ("data", "statuses", "results", "tweets", "tweet", "posts", "feed", "records", "thread", "items")
_THREAD_PARTS = ("parent", "post", "replies", "ancestors", "descendants")
_TWITTER_ONLY = {"id_str", "edit_history_tweet_ids", "referenced_tweets", "public_metrics", "reply_settings"}
_REFERENCES = {"replied_to": REPLY, "retweeted": RETWEET, "quoted": QUOTE}
_RETWEET_START = re.compile(r"RT @\w+: ")
_BLUESKY_POST = "app.bsky.feed.post"


def _at(record: Any, *keys: str) -> Any:
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def _ties(**keys: object) -> dict[str, str]:
    return {kind: key for kind, value in keys.items() if (key := read_id(value))}


def _whole_text(tweet: Record) -> str:
    text = _at(tweet, "note_tweet", "text") or _at(tweet, "extended_tweet", "full_text") or tweet.get("full_text")
    return str(text or tweet.get("text") or "")


def _twitter(line: int, tweet: Record, included: Mapping[str, Record]) -> Post:
    references = {_REFERENCES.get(each["type"]): each for each in tweet.get("referenced_tweets") or []}
    original = tweet.get("retweeted_status") or references.get(RETWEET) or {}
    original, text = included.get(original.get("id", "")) or original, _whole_text(tweet)
    # A retweet's own text is cut short.
    if (start := _RETWEET_START.match(text)) and (whole := _whole_text(original)):
        text = start[0] + whole
    ties = _ties(
        reply=tweet.get("in_reply_to_status_id_str") or _at(references.get(REPLY), "id"),
        quote=tweet.get("quoted_status_id_str") or _at(references.get(QUOTE), "id"),
        retweet=original.get("id_str") or original.get("id"),
        thread=tweet.get("conversation_id"),
    )
    return Post(line, unescape(text), read_id(tweet.get("id_str") or tweet.get("id")), ties, tweet.get("lang"))


class _VisibleText(HTMLParser):
    def __init__(self, markup: str) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.feed(markup)
        self.close()

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in ("p", "br", "li", "blockquote", "pre"):
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        self.parts.append(data)


def _mastodon(line: int, status: Record) -> Post:
    shown = status.get("reblog") or status
    text = f"{shown.get('spoiler_text') or ''}\n{''.join(_VisibleText(shown['content']).parts).strip()}"
    ties = _ties(
        reply=status.get("in_reply_to_id"),
        retweet=_at(status, "reblog", "id"),
        quote=_at(shown, "quote", "quoted_status", "id") or _at(shown, "quote", "quoted_status_id"),
    )
    handles = tuple(f"@{mention['username']}" for mention in shown.get("mentions") or [])
    return Post(line, text, read_id(status.get("id")), ties, shown.get("language"), handles)


def _bluesky(line: int, uri: object, record: Record) -> Post:
    """Facets count bytes. They mark handles, which are any domain, and links, which are shown cut short."""
    text, handles = record["text"].encode(), []
    for facet in sorted(record.get("facets") or [], key=lambda each: -int(each["index"]["byteStart"])):
        start, end = int(facet["index"]["byteStart"]), int(facet["index"]["byteEnd"])
        shown = text[start:end].decode()
        for feature in facet["features"]:
            if "did" in feature and shown.startswith("@"):
                handles.append(shown)
            elif "." in shown and shown.rstrip(".…") in feature.get("uri", ""):
                text = text[:start] + feature["uri"].encode() + text[end:]
    ties = _ties(
        reply=_at(record, "reply", "parent", "uri"),
        thread=_at(record, "reply", "root", "uri"),
        quote=_at(record, "embed", "record", "uri") or _at(record, "embed", "record", "record", "uri"),
    )
    return Post(line, text.decode(), read_id(uri), ties, (record.get("langs") or [None])[0], tuple(handles))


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
    record = value.get("record") or value.get("value") or _at(value, "commit", "record") or value
    nested = [key for key in (*_WRAPPERS, *_THREAD_PARTS) if isinstance(value.get(key), dict | list)]
    if _at(record, "$type") == _BLUESKY_POST:
        rkey = _at(value, "commit", "rkey")
        yield _bluesky(line, f"at://{value['did']}/{_BLUESKY_POST}/{rkey}" if rkey else value.get("uri"), record)
    elif not reading.text_column and _whole_text(value) and (included is not None or _TWITTER_ONLY & value.keys()):
        yield _twitter(line, value, included or {})
    elif not reading.text_column and {"content", "visibility"} <= value.keys():
        if value["visibility"] in ("private", "direct"):
            reading.passed_over["private posts"] += 1
        else:
            yield _mastodon(line, value)
    elif any(isinstance(value[key], str) and plain_name(key) in reading.text_names for key in value):
        yield reading.post(line, {plain_name(key): each for key, each in value.items()})
    elif nested:
        if "data" in nested and {"includes", "meta", "matching_rules"} & value.keys():
            included = {tweet["id"]: tweet for tweet in _at(value, "includes", "tweets") or []}
        for key in nested:
            yield from _walk(line, value[key], reading, included)
    elif value.keys() & {*_NOTICES, "meta", "notFound", "blocked"} or {"did", "kind"} <= value.keys():
        reading.passed_over["deletion and other notices"] += 1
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
