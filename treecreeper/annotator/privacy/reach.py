"""Finds all the tweets that hold a post's words: retweets, copies, parts of a cut or joined unit, and conversions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from more_itertools import chunked
from sqlalchemy import or_, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from treecreeper.annotator.auth import access
from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.privacy.naming import ids_in_comments
from treecreeper.annotator.privacy.wording import is_cut_short, letters_of, longest_word, words_of
from treecreeper.annotator.sources.posts import PART, RETWEET, Post, is_lasting, plain_id
from treecreeper.annotator.store.tables import Annotation, Project, Revision, Status, Tie, Tweet
from treecreeper.annotator.treebank import removals, tweets
from treecreeper.annotator.treebank.removals import DISTINCTIVE_LETTERS, is_platform_id
from treecreeper.errors import NotFoundError
from treecreeper.ud import conllu
from treecreeper.ud.copies import copy_key
from treecreeper.ud.tree import squeeze

# Letters enough that nobody writes them all by chance in the middle of another post.
_UNMISTAKABLE_LETTERS = 30
# The database is quicker at looking for a few words, and Python at looking for many.
_MOST_WORDS_IN_A_QUERY = 10


class Why(StrEnum):
    NAMED = "named"
    RETWEET = "a retweet"
    COPY = "a copy"
    QUOTES = "repeats it"
    PART = "cut from it, or joined with it"
    CONVERTED = "the same tweet in a linked project"


@dataclass(frozen=True)
class Found:
    tweet: Tweet
    why: Why
    # As they were when it was found.
    text: str
    is_retired: bool
    # The present text, and all that its history holds.
    texts: frozenset[str]
    source_ids: frozenset[str]

    @property
    def key(self) -> str:
        return f"t{self.tweet.id}"


def marks_of(found: Collection[Found]) -> set[int]:
    source_ids = [source_id for each in found for source_id in each.source_ids]
    texts = [text for each in found for text in each.texts]
    return removals.marks_left_by(source_ids, texts) | {each.tweet.text_key for each in found}


def leads(db: Session, actor: Actor, project: Project) -> bool:
    try:
        return not actor.user or access.enter(db, actor.user, project.id).may(Right.MANAGE)
    except NotFoundError:
        return False


def linked_projects(db: Session, project: Project) -> list[Project]:
    """The project, and all that conversions link it with."""
    family, everything = [project], db.scalars(select(Project).order_by(Project.id)).all()
    for member in family:
        neighbours = [each for each in everything if member.id == each.origin_id or member.origin_id == each.id]
        family += [each for each in neighbours if each.id not in {known.id for known in family}]
    return family


def projects_in_reach(db: Session, actor: Actor) -> list[Project]:
    """A removal follows the trees into every conversion of them. It goes back up only for a lead of that project."""
    reached = list[Project]()
    for project in linked_projects(db, actor.project):
        is_converted = project.origin_id in {each.id for each in reached}
        if project.id == actor.project.id or is_converted or leads(db, actor, project):
            reached.append(project)
    return reached


def _describe(db: Session, new: dict[Tweet, Why]) -> list[Found]:
    texts, ids = defaultdict[int, set[str]](set), defaultdict[int, set[str]](set)
    for chunk in chunked([tweet.id for tweet in new], tweets.CHUNK):
        history = select(Annotation.tweet_id, Revision.conllu).join(Revision).where(Annotation.tweet_id.in_(chunk))
        for tweet_id, block in db.execute(history):
            texts[tweet_id].add(conllu.read_tree(block).text)
            ids[tweet_id].update(filter(is_platform_id, ids_in_comments(block)))
    return [
        Found(
            tweet,
            why,
            tweet.text,
            tweet.status == Status.RETIRED,
            frozenset({tweet.text, *texts[tweet.id]}),
            frozenset(filter(None, {tweet.source_id, plain_id(tweet.source_id or ""), *ids[tweet.id]})),
        )
        for tweet, why in new.items()
    ]


def _having(db: Session, project: Project, column: InstrumentedAttribute[Any], keys: Iterable[object]) -> list[Tweet]:
    # With a list of ids, the project's index would be a walk through all its tweets.
    owner = tweets.unindexed(Tweet.project_id) if column is Tweet.id else Tweet.project_id
    query = select(Tweet).where(owner == project.id).execution_options(populate_existing=True)
    return [each for chunk in chunked(set(keys), tweets.CHUNK) for each in db.scalars(query.where(column.in_(chunk)))]


def _tied_to(db: Session, project: Project, keys: Iterable[str]) -> Iterator[tuple[Tweet, Tie]]:
    query = select(Tweet, Tie).join(Tie).where(Tie.project_id == project.id).execution_options(populate_existing=True)
    for chunk in chunked(keys, tweets.CHUNK):
        yield from ((tweet, tie) for tweet, tie in db.execute(query.where(Tie.key.in_(chunk))))


def _parts(db: Session, project: Project, found: Sequence[Found]) -> list[Tweet]:
    """Both ways, since the history of each part can hold the other's words."""
    own = [each.tweet.id for each in found if each.tweet.project_id == project.id]
    parts = [tweet for tweet, tie in _tied_to(db, project, [f"t{each}" for each in own]) if tie.kind == PART]
    for chunk in chunked(own, tweets.CHUNK):
        keys = db.scalars(select(Tie.key).where(Tie.tweet_id.in_(chunk), Tie.kind == PART))
        parts += _having(db, project, Tweet.id, [int(key.removeprefix("t")) for key in keys])
    return parts


def _conversions(db: Session, project: Project, found: Sequence[Found]) -> list[Tweet]:
    """A converted tree keeps its `sent_id`, which for a raw post is our name of it."""
    others = [each for each in found if each.tweet.project_id != project.id]
    origins = {each.tweet.project_id: db.get_one(Project, each.tweet.project_id).origin_id for each in others}
    names = [each.key for each in others if each.tweet.project_id == project.origin_id]
    inherited = {each.tweet.source_id or "" for each in others if origins[each.tweet.project_id] == project.id}
    numbers = [int(name[1:]) for name in inherited if name[:1] == "t" and name[1:].isdecimal() and len(name) <= 10]
    identities = {(each.tweet.source_id, squeeze(text)) for each in others for text in each.texts}
    namesakes = _having(db, project, Tweet.source_id, [each.tweet.source_id for each in others])
    return [
        *_having(db, project, Tweet.source_id, names),
        *_having(db, project, Tweet.id, numbers),
        *(tweet for tweet in namesakes if (tweet.source_id, squeeze(tweet.text)) in identities),
    ]


def _retweets_and_quotes(db: Session, project: Project, found: Sequence[Found]) -> Iterator[tuple[Tweet, Why]]:
    targets = defaultdict(list)
    for each in found:
        for source_id in each.source_ids:
            targets[source_id].append(each)
    for tweet, tie in _tied_to(db, project, targets):
        meant = [each for each in targets[tie.key] if is_platform_id(tie.key) or each.tweet.batch_id == tweet.batch_id]
        wordings = [letters_of(text) for each in meant for text in each.texts]
        if meant and tie.kind == RETWEET:
            yield tweet, Why.RETWEET
        elif any(len(each) >= DISTINCTIVE_LETTERS and each in letters_of(tweet.text) for each in wordings):
            yield tweet, Why.QUOTES


def copies(db: Session, project: Project, found: Sequence[Found]) -> list[Tweet]:
    """What an import would stop, and also copies that the lead has reworded or that a platform has cut short."""
    marks, keys = marks_of(found), {copy_key(text) for each in found for text in each.texts}
    starts = {key[:length] for key in keys for length in range(DISTINCTIVE_LETTERS, len(key))}
    candidates = [
        *_having(db, project, Tweet.source_id, [i for each in found for i in each.source_ids if is_lasting(i)]),
        *_having(db, project, Tweet.copy_key, [*map(tweets.key_of, keys), *(each.tweet.copy_key for each in found)]),
    ]
    texts = [tweets.key_of(squeeze(text)) for each in found for text in each.texts]
    imported_alike = _having(db, project, Tweet.text_key, [*texts, *(each.tweet.text_key for each in found)])
    return [
        *(t for t in [*candidates, *imported_alike] if marks & removals.marks_that_stop(Post(0, t.text, t.source_id))),
        *(t for t in imported_alike if tweets.is_reworded(t.text, t.text_key)),
        *(t for t in _having(db, project, Tweet.copy_key, map(tweets.key_of, starts)) if is_cut_short(t.text)),
    ]


def _unlinked_quotes(db: Session, project: Project, found: Sequence[Found]) -> list[Tweet]:
    """Such as "so true RT @wren: …". No index knows them, so this reads all the project's texts."""
    texts = {text for each in found for text in each.texts if len(letters_of(text)) >= _UNMISTAKABLE_LETTERS}
    if not texts:
        return []
    by_word = defaultdict(list)
    for text in texts:
        by_word[longest_word(text)].append(letters_of(text))
    query = select(Tweet.id, Tweet.text).filter_by(project_id=project.id)
    if len(by_word) <= _MOST_WORDS_IN_A_QUERY and all(map(str.isascii, by_word)):
        query = query.where(or_(*map(Tweet.text.icontains, by_word)))
    ids = [
        tweet_id
        for tweet_id, text in db.execute(query, execution_options={"yield_per": tweets.CHUNK})
        if any(letters in letters_of(text) for word in words_of(text) for letters in by_word.get(word, ()))
    ]
    return _having(db, project, Tweet.id, ids)


def _neighbours(
    db: Session, project: Project, found: Sequence[Found], *, with_copies: bool
) -> Iterator[tuple[Tweet, Why]]:
    yield from ((tweet, Why.PART) for tweet in _parts(db, project, found))
    yield from ((tweet, Why.CONVERTED) for tweet in _conversions(db, project, found))
    if with_copies:
        yield from _retweets_and_quotes(db, project, found)
        for tweet in copies(db, project, found):
            yield tweet, Why.RETWEET if removals.reads_as_retweet(tweet.text) else Why.COPY


def related(
    db: Session, projects: Sequence[Project], named: Iterable[Tweet], *, with_copies: bool = True
) -> list[Found]:
    """The named tweets first, and each other one after the one that it was found through."""
    found = dict[int, Found]()

    def spread_from(start: dict[Tweet, Why]) -> None:
        while newest := _describe(db, {tweet: why for tweet, why in start.items() if tweet.id not in found}):
            found.update((each.tweet.id, each) for each in newest)
            start = {}
            for project in projects:
                for tweet, why in _neighbours(db, project, newest, with_copies=with_copies):
                    start.setdefault(tweet, why)

    spread_from(dict.fromkeys(named, Why.NAMED))
    if with_copies:
        quotes = [tweet for project in projects for tweet in _unlinked_quotes(db, project, [*found.values()])]
        spread_from(dict.fromkeys(quotes, Why.QUOTES))
    return list(found.values())


def original_of(db: Session, project: Project, tweet: Tweet) -> Tweet | None:
    """The post that this one retweets, if the project has it."""
    keys = db.scalars(select(Tie.key).filter_by(tweet_id=tweet.id, kind=RETWEET)).all()
    found = _having(db, project, Tweet.source_id, [key for key in keys if is_platform_id(key)])
    if not found and removals.reads_as_retweet(tweet.text):
        alike = _having(db, project, Tweet.copy_key, [tweet.copy_key])
        found = [each for each in alike if not removals.reads_as_retweet(each.text)]
    return found[0] if found else None
