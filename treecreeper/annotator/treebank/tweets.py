"""Finding a project's tweets, and keeping each one's status true to its trees."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

from sqlalchemy import ColumnElement, Select, Update, and_, bindparam, case, exists, func, literal, or_, select, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from treecreeper.annotator.sources.posts import QUOTE, REPLY
from treecreeper.annotator.store.home import UNSYNCED, lock
from treecreeper.annotator.store.policy import Policy
from treecreeper.annotator.store.tables import (
    GOLD,
    SCRAMBLED_ABOVE,
    Annotation,
    Assignment,
    Batch,
    Project,
    State,
    Status,
    Tie,
    Tweet,
)
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import counts
from treecreeper.errors import NotFoundError
from treecreeper.parser.progress import Progress, Report, ignore
from treecreeper.ud.copies import copy_key
from treecreeper.ud.tree import squeeze

N = TypeVar("N", int, float)
CHUNK = 1000
LOTS = 10**9
_SKIPS_TO_SET_ASIDE = 2
# Building a statement takes as long as running it, so those of every edit are kept.
_REMEMBERED = 256
_TIES = select(Tie.kind, Tie.key).filter_by(tweet_id=bindparam("tweet"))


def key_of(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def text_keys(text: str) -> dict[str, int]:
    return {"text_key": key_of(squeeze(text)), "copy_key": key_of(copy_key(text))}


def is_reworded(text: str, text_key: int) -> bool:
    """Whether the lead has changed the text that was imported."""
    return key_of(squeeze(text)) != text_key


def unindexed(column: InstrumentedAttribute[N]) -> ColumnElement[N]:
    """Keeps SQLite from choosing this column's index, and walking through a project, where a list of keys is given."""
    return column + 0


def visible(project: Project, *, by_id: bool = False) -> ColumnElement[bool]:
    """`by_id` is for a query with a list of ids: among a million tweets, 1,000 then take 1 ms and not 135."""
    return _visible(project.id, by_id=by_id)


@lru_cache(maxsize=_REMEMBERED)
def _visible(project_id: int, *, by_id: bool) -> ColumnElement[bool]:
    hidden = select(Batch.id).where(Batch.project_id == project_id, ~Batch.published)
    return and_(
        (unindexed(Tweet.project_id) if by_id else Tweet.project_id) == project_id,
        Tweet.batch_id.not_in(hidden),
        Tweet.status != Status.RETIRED,
    )


def has_status(status: Status) -> ColumnElement[bool]:
    """Written into the statement, so that a partial index on the status can serve."""
    return Tweet.status == literal(status.value, literal_execute=True)


def span_of(db: Session, batch_id: int) -> tuple[float, float]:
    """A batch's first and last position. Its tweets are together, so these spare a query the rest of the project."""
    first, last = (
        db.scalar(select(edge(Tweet.position)).filter_by(batch_id=batch_id)) for edge in (func.min, func.max)
    )
    return first or 0, last or 0


@lru_cache(maxsize=_REMEMBERED)
def _one_tweet(project_id: int) -> Select[Tweet]:
    return select(Tweet).where(Tweet.id == bindparam("tweet"), _visible(project_id, by_id=False))


def get_tweet(db: Session, project: Project, tweet_id: int) -> Tweet:
    if not (tweet := db.scalar(_one_tweet(project.id), {"tweet": tweet_id})):
        raise NotFoundError("There is no such tweet in this project.")
    return tweet


def context_of(db: Session, project: Project, tweet: Tweet) -> list[tuple[str, str]]:
    """The texts that this tweet replies to or quotes, where the project has them, each with the kind of link."""
    return [
        (kind, text)
        for kind, key in db.execute(_TIES, {"tweet": tweet.id}).all()
        if kind in (REPLY, QUOTE)
        and (text := db.scalar(select(Tweet.text).where(visible(project), Tweet.source_id == key).limit(1)))
    ]


def neighbour(db: Session, project: Project, tweet: Tweet, *, after: bool) -> Tweet | None:
    side = Tweet.position > tweet.position if after else Tweet.position < tweet.position
    order = Tweet.position.asc() if after else Tweet.position.desc()
    return db.scalar(select(Tweet).where(visible(project), side).order_by(order).limit(1))


def batches(db: Session, project: Project) -> Sequence[Batch]:
    """Those that brought tweets."""
    query = select(Batch).filter_by(project_id=project.id, published=True).where(Batch.size > 0)
    return db.scalars(query.order_by(Batch.id)).all()


def get_batch(db: Session, project: Project, batch_id: int) -> Batch:
    if not (batch := db.scalar(select(Batch).filter_by(id=batch_id, project_id=project.id, published=True))):
        raise NotFoundError("There is no such batch in this project.")
    return batch


def named_batch(db: Session, project: Project, name: str) -> Batch:
    found = {batch.name: batch for batch in db.scalars(select(Batch).filter_by(project_id=project.id, published=True))}
    if name not in found:
        raise NotFoundError(f"There is no batch {name!r}. Batches: {', '.join(found) or 'none'}.")
    return found[name]


def id_chunks(db: Session, *conditions: ColumnElement[bool], size: int = CHUNK) -> Iterator[list[int]]:
    """The ids of the matching tweets in order, a chunk for each query, so that the caller can commit in between."""
    after = -1.0
    query = select(Tweet.id, Tweet.position).where(*conditions).order_by(Tweet.position).limit(size)
    while rows := db.execute(query.where(Tweet.position > after)).all():
        yield [row.id for row in rows]
        after = rows[-1].position


def is_scrambled() -> ColumnElement[bool]:
    """Written out, so that its partial index serves."""
    return Tweet.scrambled > literal(SCRAMBLED_ABOVE, literal_execute=True)


def finds_scrambled(db: Session, project: Project) -> bool:
    some = select(Tweet.id).where(Tweet.project_id == project.id, is_scrambled()).order_by(Tweet.position).limit(1)
    return "detector" in project.aids or bool(db.scalar(some))


def is_touched() -> ColumnElement[bool]:
    """Whether a person holds the tweet, or has worked on it here."""
    worked = or_(Annotation.user_id.is_not(None), and_(Annotation.layer == GOLD, ~Annotation.imported))
    return or_(exists().where(Assignment.tweet_id == Tweet.id), exists().where(Annotation.tweet_id == Tweet.id, worked))


def _peoples_trees(state: State) -> ColumnElement[bool]:
    by_a_person = and_(Annotation.user_id.is_not(None), ~Annotation.practice)
    return and_(Annotation.tweet_id == Tweet.id, by_a_person, Annotation.state == state)


def _gold_is(state: State) -> ColumnElement[bool]:
    return exists().where(Annotation.tweet_id == Tweet.id, Annotation.layer == GOLD, Annotation.state == state)


@lru_cache(maxsize=_REMEMBERED)
def _refreshing(policy: Policy) -> Update:
    submitted = select(func.count()).where(_peoples_trees(State.SUBMITTED)).scalar_subquery()
    skips = select(func.count()).where(_peoples_trees(State.SKIPPED)).scalar_subquery()
    held = select(func.count()).where(Assignment.tweet_id == Tweet.id).scalar_subquery()
    # Agreement without pre-annotation is the reason to withhold it, so those tweets always overlap.
    overlaps = or_(Tweet.lot % 100 < policy.overlap_percent, Tweet.from_scratch)
    wanted = case((overlaps, policy.annotators if policy.work_on == "own" else 1), else_=1)
    is_newer = Annotation.revision > func.coalesce(Annotation.reviewed_revision, 0)
    reopened = and_(exists().where(_peoples_trees(State.SUBMITTED), is_newer), ~Tweet.practice)
    given_up = skips >= _SKIPS_TO_SET_ASIDE
    # There may be nobody to take the place of one who skipped, so the tweet does not wait for that.
    answered = or_(submitted + skips >= wanted, given_up)
    status = case(
        (_gold_is(State.SUBMITTED), case((reopened, Status.REOPENED), else_=Status.GOLD)),
        (_gold_is(State.SKIPPED), Status.SET_ASIDE),
        (held > 0, Status.STARTED),
        (submitted > 0, case((answered, Status.READY), else_=Status.STARTED)),
        (given_up, Status.SET_ASIDE),
        else_=Status.NEW,
    )
    statement = update(Tweet).values(status=status, open_places=case((given_up, 0), else_=wanted - submitted - held))
    return statement.where(Tweet.status != Status.RETIRED).execution_options(**UNSYNCED)


@lru_cache(maxsize=_REMEMBERED)
def _refreshing_one(policy: Policy) -> Update:
    return _refreshing(policy).where(Tweet.id == bindparam("tweet"))


def refresh(db: Session, project: Project, which: ColumnElement[bool]) -> None:
    """Work out the status and the free places of these tweets."""
    db.execute(_refreshing(project.policy).where(which))


def refresh_one(db: Session, project: Project, tweet: Tweet) -> None:
    db.execute(_refreshing_one(project.policy), {"tweet": tweet.id})
    db.expire(tweet, ["status", "open_places"])


def draws_from_scratch(project: Project) -> ColumnElement[bool]:
    return Tweet.lot // 100 % 100 < project.policy.unaided_percent


def apply_policy(db: Session, project: Project, which: ColumnElement[bool]) -> None:
    """A tweet that someone has seen keeps its pre-annotation, or its lack of one."""
    differs = Tweet.from_scratch != (drawn := draws_from_scratch(project))
    db.execute(
        update(Tweet).where(which, differs, ~is_touched()).values(from_scratch=drawn), execution_options=UNSYNCED
    )
    refresh(db, project, which)


def refresh_all(db: CommittingSession, project: Project, report: Report = ignore) -> None:
    total = sum(counts.statuses(db, project).values())
    for number, ids in enumerate(id_chunks(db, visible(project)), 1):
        # The settings may change again meanwhile.
        apply_policy(db, lock(db, project), Tweet.id.in_(ids))
        commit(db)
        report(Progress("tweets", min(number * CHUNK, total), total))
