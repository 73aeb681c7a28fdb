"""The `sent_id` by which a person knows a tweet: the one that their own exports give it.

An imported tree's may be a source id, so those who see no sources have our own, such as t123.
"""

import re
from collections.abc import Collection, Sequence

from sqlalchemy import select, union
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.store.tables import Tweet
from treecreeper.annotator.treebank import tweets
from treecreeper.ud.text import is_storable

_OURS = re.compile(r"t([0-9]{1,9})")
_COMMENT_START = re.compile(r"^#?\s*sent_id\s*=\s*")
_MOST_NAMESAKES = 50


def of_tweet(actor: Actor, tweet: Tweet) -> str:
    if actor.sees_sources and tweet.written_id:
        return tweet.written_id
    if actor.sees_sources and tweet.source_id and tweet.given is not None:
        return tweet.source_id
    return f"t{tweet.id}"


def of_tweets(db: Session, actor: Actor, tweet_ids: Collection[int]) -> dict[int, str]:
    found = {tweet_id: f"t{tweet_id}" for tweet_id in tweet_ids}
    if actor.sees_sources:
        imported = select(Tweet.id, Tweet.source_id).where(Tweet.id.in_(tweet_ids), Tweet.given.is_not(None))
        found |= {tweet_id: name for tweet_id, name in db.execute(imported) if name}
        written = select(Tweet.id, Tweet.written_id).where(Tweet.id.in_(tweet_ids))
        found |= {tweet_id: name for tweet_id, name in db.execute(written) if name}
    return found


def named(db: Session, actor: Actor, typed: str) -> Sequence[Tweet]:
    """The tweets with this id, which may be pasted with its `# sent_id =`. Real treebanks repeat some."""
    name = _COMMENT_START.sub("", typed.strip())
    ours = _OURS.fullmatch(name)
    ids = [select(Tweet.id).filter_by(id=int(ours[1]))] if ours else []
    if actor.sees_sources and is_storable(name):
        ids.append(select(Tweet.id).filter_by(project_id=actor.project.id, source_id=name))
        ids.append(select(Tweet.id).filter_by(project_id=actor.project.id, written_id=name))
    if not ids:
        return []
    query = select(Tweet).where(tweets.visible(actor.project, by_id=True), Tweet.id.in_(union(*ids)))
    return db.scalars(query.order_by(Tweet.position).limit(_MOST_NAMESAKES)).all()
