"""The posts in the JSON of Twitter, Mastodon and Bluesky. Profiles are never read."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from xml.sax.saxutils import unescape

from treecreeper.annotator.sources import flat_records
from treecreeper.annotator.sources.flat_records import visible_text
from treecreeper.annotator.sources.posts import QUOTE, REPLY, RETWEET, THREAD, Post
from treecreeper.annotator.sources.reading import TEXT_NAMES, BadPostError, FileReading, plain_name, read_id

Record = Mapping[str, Any]
_NOTICES = {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "warning", "disconnect"}
# Bluesky's events, and Mastodon's boosts, that hold no post.
_EVENTS = ({"did", "kind"}, {"type", "object"})
# Under these keys a reply or a file holds its posts.
_WRAPPERS = ("data", "statuses", "results", "tweets", "tweet", "posts", "feed", "records", "thread", "items")
_OUTBOX_PARTS = ("orderedItems", "object")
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


def _entities(tweet: Record) -> Iterator[str]:
    """The handles and links, as the text spells them. Their offsets are counted in more ways than one."""
    for part in (tweet, tweet.get("extended_tweet"), tweet.get("note_tweet")):
        entities = _at(part, "entities")
        for mention in _at(entities, "user_mentions") or _at(entities, "mentions") or []:
            if name := _at(mention, "screen_name") or _at(mention, "username"):
                yield f"@{name}"
        for link in [*(_at(entities, "urls") or []), *(_at(entities, "media") or [])]:
            if address := _at(link, "url"):
                yield str(address)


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
    source_id, marked = read_id(tweet.get("id_str") or tweet.get("id")), (*_entities(tweet), *_entities(original))
    return Post(line, unescape(text), source_id, ties, tweet.get("lang"), marked)


def _mastodon(line: int, status: Record) -> Post:
    shown = status.get("reblog") or status
    text = f"{shown.get('spoiler_text') or ''}\n{visible_text(shown['content'])}"
    ties = _ties(
        reply=status.get("in_reply_to_id"),
        retweet=_at(status, "reblog", "id"),
        quote=_at(shown, "quote", "quoted_status", "id") or _at(shown, "quote", "quoted_status_id"),
    )
    handles = tuple(f"@{mention['username']}" for mention in shown.get("mentions") or [])
    return Post(line, text, read_id(status.get("id")), ties, shown.get("language"), handles)


def _activity_note(line: int, note: Record) -> Post:
    """As Mastodon's `outbox.json` has it. A mention's text shows its name without the server."""
    text = f"{note.get('summary') or ''}\n{visible_text(note['content'])}"
    names = [tag["name"] for tag in note.get("tag") or [] if tag.get("type") == "Mention"]
    handles = tuple(f"@{name.lstrip('@').partition('@')[0]}" for name in names)
    language = next(iter(note.get("contentMap") or ()), None)
    return Post(line, text, read_id(note.get("id")), _ties(reply=note.get("inReplyTo")), language, handles)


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
    ties = _ties(
        reply=_at(record, "reply", "parent", "uri"),
        thread=_at(record, "reply", "root", "uri"),
        quote=_at(record, "embed", "record", "uri") or _at(record, "embed", "record", "record", "uri"),
    )
    return Post(line, text.decode(), read_id(uri), ties, (record.get("langs") or [None])[0], tuple(marked))


def _platform_post(line: int, value: Record, included: Mapping[str, Record] | None) -> Post | None:
    record = value.get("record") or value.get("value") or _at(value, "commit", "record") or value
    if _at(record, "$type") == _BLUESKY_POST:
        rkey = _at(value, "commit", "rkey")
        return _bluesky(line, f"at://{value['did']}/{_BLUESKY_POST}/{rkey}" if rkey else value.get("uri"), record)
    if _whole_text(value) and (included is not None or _TWITTER_ONLY & value.keys()):
        return _twitter(line, value, included or {})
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
    if reading.id_column and plain_name(reading.id_column) in fields:
        post.written_id = None if reading.text_column else post.source_id
        post.source_id = reading.named_id(fields)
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
    nested = [key for key in (*_WRAPPERS, *_THREAD_PARTS, *_OUTBOX_PARTS) if isinstance(value.get(key), dict | list)]
    if flat_records.is_private(fields) or _at(value, "reblog", "visibility") in flat_records.PRIVATE:
        reading.passed_over["private posts"] += 1
    elif post := _platform_post(line, value, included):
        yield _with_named_columns(post, fields, reading)
    elif any(isinstance(fields.get(name), str) for name in reading.text_names):
        yield from flat_records.posts_in(line, fields, reading)
    elif nested:
        if "data" in nested and {"includes", "meta", "matching_rules"} & value.keys():
            included = {tweet["id"]: tweet for tweet in _at(value, "includes", "tweets") or []}
        for key in nested:
            yield from _walk(line, value[key], reading, included)
    elif value.keys() & {*_NOTICES, "meta", "notFound", "blocked"} or any(keys <= value.keys() for keys in _EVENTS):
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
