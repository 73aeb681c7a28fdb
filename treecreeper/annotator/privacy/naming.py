"""Finds the tweets that a lead names, by anything that the product or a platform shows for one."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from treecreeper.annotator.sources.posts import LONGEST_ID, RETWEET, plain_id
from treecreeper.annotator.store.tables import MODEL, Annotation, Batch, Project, Tie, Tweet
from treecreeper.annotator.treebank.removals import is_platform_id
from treecreeper.annotator.treebank.tweets import CHUNK
from treecreeper.errors import NotFoundError, UserError
from treecreeper.ud.text import is_storable

MOST_NAMES = 10_000
_OUR_NAME = re.compile(r"t([0-9]{1,9})|\S*/projects/\d+/tweets/([0-9]{1,9})(?:[/?#]\S*)?")
_NUMBER = re.compile(r"#?([0-9]{1,9})")
_BLUESKY_ADDRESS = re.compile(r"bsky\.app/profile/[^/]+/post/(\w+)")
# A release adds our name to an id that is used twice, and a number to each sentence of a tweet that has several.
_MADE_UNIQUE = re.compile(r".+\.(t[0-9]{1,9})(?:-[0-9]+)?")
_SENTENCE = re.compile(r"(.+)-[0-9]{1,3}")
_ID_COMMENT = re.compile(r"^#\s*(?:sent_id|tweet_id)\s*=\s*(.*?)\s*$", re.MULTILINE)
_CHOICES_SHOWN = 10


def ids_in_comments(block: str | None) -> list[str]:
    return _ID_COMMENT.findall(block or "")


def source_ids_in(name: str) -> set[str]:
    """An address stands for the post's id. An older project may have the address itself."""
    return {name, plain_id(name)}


def _where(db: Session, project: Project, condition: ColumnElement[bool]) -> list[Tweet]:
    found = db.scalars(select(Tweet).where(Tweet.project_id == project.id, condition))
    return list(found)


def _by_index(db: Session, project: Project, name: str) -> list[Tweet]:
    ours = _OUR_NAME.fullmatch(name)
    if ours and (found := _where(db, project, Tweet.id == int(ours[1] or ours[2]))):
        return found
    found = _where(db, project, Tweet.source_id.in_(source_ids_in(name)))
    if number := _NUMBER.fullmatch(name):
        found += _where(db, project, Tweet.id == int(number[1]))
    if post := _BLUESKY_ADDRESS.search(name):
        found += _where(db, project, Tweet.source_id.endswith(f"/app.bsky.feed.post/{post[1]}", autoescape=True))
    return found


def _has_several_sentences(db: Session, tweet: Tweet) -> bool:
    return any(block.count("\t0\t") > 1 for block in db.scalars(select(Annotation.conllu).filter_by(tweet_id=tweet.id)))


def _as_released(db: Session, project: Project, name: str) -> list[Tweet]:
    if unique := _MADE_UNIQUE.fullmatch(name):
        return _by_index(db, project, unique[1])
    if sentence := _SENTENCE.fullmatch(name):
        return [tweet for tweet in _by_index(db, project, sentence[1]) if _has_several_sentences(db, tweet)]
    return []


def _retweets(db: Session, project: Project, name: str) -> list[Tweet]:
    """A collection often has a post only as its retweets."""
    ids = [each for each in source_ids_in(name) if is_platform_id(each)]
    tied = select(Tweet).join(Tie).where(Tie.project_id == project.id, Tie.key.in_(ids), Tie.kind == RETWEET)
    return list(db.scalars(tied))


def _by_search(db: Session, project: Project, names: Collection[str]) -> dict[str, list[Tweet]]:
    """A tree's other ids have no index, nor has the number in a stored address. One pass looks for all the names."""
    wanted = {source_id: name for name in names for source_id in source_ids_in(name)}
    found = defaultdict(list)
    query = select(Annotation.tweet_id, Annotation.conllu).filter_by(project_id=project.id)
    for tweet_id, block in db.execute(query.where(Annotation.layer != MODEL), execution_options={"yield_per": CHUNK}):
        for source_id in wanted.keys() & ids_in_comments(block):
            found[wanted[source_id]].append(tweet_id)
    addressed = select(Tweet.id, Tweet.source_id).filter_by(project_id=project.id).where(Tweet.source_id.contains("/"))
    for tweet_id, address in db.execute(addressed):
        if name := wanted.get(plain_id(address or "")):
            found[name].append(tweet_id)
    return {name: _where(db, project, Tweet.id.in_(ids)) for name, ids in found.items()}


def _refuse_ambiguity(db: Session, name: str, found: Sequence[Tweet]) -> None:
    """A platform's id names one post, in however many pieces or wordings the project has it."""
    if len({tweet.text_key for tweet in found}) < 2 or any(map(is_platform_id, source_ids_in(name))):
        return
    choices = [
        f"t{tweet.id} of {db.get_one(Batch, tweet.batch_id).name} (“{tweet.text[:40]}”)"
        for tweet in found[:_CHOICES_SHOWN]
    ]
    raise UserError(
        f"{name} is ambiguous, as {len(found)} tweets answer to it: {'; '.join(choices)}. "
        f"Name the one that you mean, such as t{found[0].id}."
    )


def resolve(db: Session, project: Project, names: Collection[str]) -> dict[str, list[Tweet]]:
    """The tweets of each name, which are none where it is unknown."""
    if not 0 < len(names) <= MOST_NAMES or not all(0 < len(name) <= LONGEST_ID and is_storable(name) for name in names):
        raise UserError(f"Name 1 to {MOST_NAMES:,} tweets, each by its source id, its address, or as t123.")
    found = {
        name: _by_index(db, project, name) or _as_released(db, project, name) or _retweets(db, project, name)
        for name in names
    }
    if unknown := [name for name, tweets in found.items() if not tweets and not _OUR_NAME.fullmatch(name)]:
        found |= _by_search(db, project, unknown)
    for name, tweets in found.items():
        found[name] = sorted(set(tweets), key=lambda tweet: tweet.id)
        _refuse_ambiguity(db, name, found[name])
    return found


def one_tweet(db: Session, project: Project, name: str) -> Tweet:
    found = resolve(db, project, [name])[name]
    if not found:
        raise NotFoundError(f"There is no tweet {name} in this project.")
    if len({tweet.text for tweet in found}) > 1:
        raise UserError(f"{name} is several tweets. Name one: {', '.join(f't{tweet.id}' for tweet in found)}.")
    return found[0]
