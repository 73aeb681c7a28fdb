"""Tweets, as Twitter's APIs, its web pages (Zeeschuimer, 4CAT), snscrape and an account's archive write them."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from email.utils import parsedate_to_datetime

from treecreeper.annotator.sources.posts import QUOTE, REPLY, RETWEET, Post, unescape
from treecreeper.annotator.sources.reading import FileReading, Record, at, read_id, ties_of

OWN_KEYS = frozenset({"id_str", "edit_history_tweet_ids", "referenced_tweets", "public_metrics", "reply_settings"})
_REFERENCES = {"replied_to": REPLY, "retweeted": RETWEET, "quoted": QUOTE}
_RETWEET_START = re.compile(r"RT @\w+: ")
_REPLY_START = re.compile(r"(?:@\w+ +)*")
_CUT_END = re.compile(r"…(?: ?(?P<link>https?://t\.co/\w+))?(?: https?://t\.co/\w+)?$")
_LINK = re.compile(r"https?://\S+")
_IS_PRIVATE = "is_private"
_COMPARED = 40
# The lengths at which Twitter cuts, less what a cut at a word's end saves.
_CUT_RETWEET, _CUT_TWEET, _CUT_LONG_POST = range(135, 145), range(125, 141), 265


def whole_text(tweet: Record) -> str:
    text = at(tweet, "note_tweet", "text") or at(tweet, "extended_tweet", "full_text") or tweet.get("full_text")
    return str(text or tweet.get("text") or "")


def _unwrapped(result: Record | None) -> Record:
    """A tweet whose visibility is limited lies one level deeper."""
    return at(result, "tweet") or result or {}


def _from_web_page(result: Record) -> Record:
    legacy, user = result["legacy"], at(result, "core", "user_results", "result")
    note = at(result, "note_tweet", "note_tweet_results", "result") or {}
    original = _unwrapped(at(legacy, "retweeted_status_result", "result"))
    is_protected = at(user, "legacy", "protected") or at(user, "privacy", "protected")
    start = _reply_start(legacy["full_text"], note["text"]) if note.get("text") else ""
    return {
        **legacy,
        "id_str": result.get("rest_id") or legacy["id_str"],
        "conversation_id": legacy.get("conversation_id_str"),
        "note_tweet": {"text": start + note.get("text", ""), "entities": note.get("entity_set")},
        "truncated": "note_tweet" in result and not note.get("text"),
        "retweeted_status": _from_web_page(original) if "legacy" in original else {"id_str": original.get("rest_id")},
        # A browser records all that scrolls by, also what only followers or a Circle may see.
        _IS_PRIVATE: is_protected or "trusted_friends_info_result" in result,
    }


def _from_snscrape(tweet: Record) -> Record:
    links = [link.get("tcourl") for link in tweet.get("links") or []] or tweet.get("tcooutlinks") or []
    return {
        "id_str": tweet["id"],
        "text": tweet.get("rawContent") or tweet.get("content"),
        "lang": tweet.get("lang"),
        "conversation_id": tweet.get("conversationId"),
        "in_reply_to_status_id_str": tweet.get("inReplyToTweetId"),
        "quoted_status_id_str": at(tweet, "quotedTweet", "id"),
        "retweeted_status": _from_snscrape(tweet["retweetedTweet"]) if tweet.get("retweetedTweet") else None,
        "entities": {"mentions": tweet.get("mentionedUsers"), "urls": [{"url": link} for link in links]},
        _IS_PRIVATE: at(tweet, "user", "protected"),
    }


def as_tweet(value: Record) -> Record | None:
    """In the API's shape, if it is a tweet in any of the others."""
    if isinstance(value.get("legacy"), dict) and "full_text" in value["legacy"]:
        return _from_web_page(value)
    if {"id", "conversationId", "retweetedTweet"} <= value.keys() and not isinstance(value["retweetedTweet"], str):
        return _from_snscrape(value)
    return value if whole_text(value) and OWN_KEYS & value.keys() else None


def is_private(tweet: Record, reading: FileReading) -> bool:
    return tweet.get(_IS_PRIVATE) is True or tweet.get("id_str") in reading.account.circle_ids


def _entities(tweet: Record) -> Iterator[str]:
    """The handles and links, as the text spells them. Their offsets are counted in more ways than one."""
    for part in (tweet, tweet.get("extended_tweet"), tweet.get("note_tweet")):
        entities = at(part, "entities")
        for mention in at(entities, "user_mentions") or at(entities, "mentions") or []:
            if name := at(mention, "screen_name") or at(mention, "username"):
                yield f"@{name}"
        for link in [*(at(entities, "urls") or []), *(at(entities, "media") or [])]:
            if address := at(link, "url"):
                yield str(address)


def _reply_start(short: str, long: str) -> str:
    """A long post's text lacks the handles that a reply begins with."""
    handles, own = (match[0] if (match := _REPLY_START.match(text)) else "" for text in (short, long))
    return handles.removesuffix(own)


def _opening(text: str) -> str:
    """What a long post and its short form have in common."""
    words = _LINK.sub("", _REPLY_START.sub("", unescape(text), count=1))
    return "".join(filter(str.isalnum, words))[:_COMPARED]


def remember_long_post(note: Record, reading: FileReading) -> None:
    """An archive keeps long posts in `note-tweet.js`. Only their time and their start tell whose they are."""
    second = int(datetime.fromisoformat(note["createdAt"]).timestamp())
    reading.account.long_posts.setdefault(second, []).append(note["core"]["text"])


def _long_post(tweet: Record, reading: FileReading) -> str | None:
    if not (reading.account.long_posts and "id_str" in tweet and "created_at" in tweet):
        return None
    second, short = int(parsedate_to_datetime(tweet["created_at"]).timestamp()), whole_text(tweet)
    for near in (second, second - 1, second + 1):
        for long in reading.account.long_posts.get(near, ()):
            if (start := _opening(short)) and _opening(long).startswith(start):
                return _reply_start(short, long) + long
    return None


def looks_cut(text: str) -> bool:
    """By its shape alone: an ellipsis just where Twitter cuts a retweet, an older API's tweet or a long post."""
    if "…" not in text or not (end := _CUT_END.search(text)):
        return False
    if _RETWEET_START.match(text) and len(text) in _CUT_RETWEET:
        return True
    return bool(end["link"]) and (len(text) in _CUT_TWEET or len(text) >= _CUT_LONG_POST)


def _is_cut(tweet: Record) -> bool:
    if at(tweet, "note_tweet", "text") or at(tweet, "extended_tweet", "full_text"):
        return False
    text = unescape(whole_text(tweet))
    if tweet.get("truncated") is True and ("full_text" not in tweet or "note_tweet" in tweet):
        return True
    if "id_str" in tweet and "…" in text and (end := _CUT_END.search(text)) and end["link"]:
        # The author's own link is among the entities, and leads elsewhere.
        links = [*(at(tweet, "entities", "urls") or []), *(at(tweet, "entities", "media") or [])]
        targets = [str(link.get("expanded_url")) for link in links if link.get("url") == end["link"]]
        leads_to_itself = all(target.endswith(f"/status/{tweet['id_str']}") for target in targets)
        return leads_to_itself or len(text) >= _CUT_LONG_POST
    return looks_cut(text)


def post_of(line: int, tweet: Record, included: Mapping[str, Record], reading: FileReading) -> Post:
    references = {_REFERENCES.get(each["type"]): each for each in tweet.get("referenced_tweets") or []}
    original = tweet.get("retweeted_status") or references.get(RETWEET) or {}
    original, text = included.get(original.get("id", "")) or original, whole_text(tweet)
    written, is_cut = None, _is_cut(tweet)
    # A retweet's own text is cut short.
    if (start := _RETWEET_START.match(text)) and (whole := whole_text(original)):
        text, is_cut = start[0] + whole, _is_cut(original)
    elif long := _long_post(tweet, reading):
        text, written, is_cut = long, unescape(text), False
    ties = ties_of(
        reply=tweet.get("in_reply_to_status_id_str") or at(references.get(REPLY), "id"),
        quote=tweet.get("quoted_status_id_str") or at(references.get(QUOTE), "id"),
        retweet=original.get("id_str") or original.get("id"),
        thread=tweet.get("conversation_id"),
    )
    source_id, marked = read_id(tweet.get("id_str") or tweet.get("id")), (*_entities(tweet), *_entities(original))
    return Post(line, unescape(text), source_id, ties, tweet.get("lang"), marked, written_text=written, is_cut=is_cut)
