"""Hands out work: no place twice, pairs of annotators kept even, and idle work taken back."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import timedelta

from more_itertools import chunked
from sqlalchemy import (
    Boolean,
    ColumnElement,
    Select,
    and_,
    bindparam,
    delete,
    exists,
    func,
    or_,
    select,
    update,
)
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Right, Role, enter
from treecreeper.annotator.store.home import UNSYNCED, lock
from treecreeper.annotator.store.tables import (
    GOLD,
    Annotation,
    Assignment,
    Batch,
    Member,
    Project,
    State,
    Status,
    Tweet,
    User,
    now,
)
from treecreeper.annotator.treebank import layers, tweets
from treecreeper.errors import ForbiddenError, NotFoundError, UserError

_CANDIDATES = 100
# Pairings are balanced over a person's latest tweets, so that the cost does not grow with the campaign.
_MEMORY = 300
# How far one partner may get ahead of the rarest before a fresh tweet is better.
_SLACK = 2
_UNCERTAIN_CANDIDATES = 30
# For a tweet that was only shown, or fetched ahead.
_UNBEGUN_IDLE = timedelta(minutes=30)
_FINISHED = (Status.GOLD, Status.REOPENED, Status.SET_ASIDE)
_TOUCH = (
    update(Assignment)
    .filter_by(tweet_id=bindparam("tweet"), user_id=bindparam("person"))
    .values(
        touched_at=bindparam("now"),
        by_hand=Assignment.by_hand | bindparam("given", type_=Boolean),
        begun=Assignment.begun | bindparam("edited", type_=Boolean),
    )
    .returning(Assignment.id)
    .execution_options(**UNSYNCED)
)


def require_annotator(db: Session, project: Project, user_id: int) -> User:
    user = db.get(User, user_id)
    if not user:
        raise NotFoundError("There is no such person.")
    try:
        enter(db, user, project.id).require(Right.ANNOTATE)
    except (NotFoundError, ForbiddenError):
        raise UserError(f"{user.name} cannot annotate in this project, and so cannot be given work.") from None
    return user


def take_back(db: Session, project: Project, which: ColumnElement[bool]) -> int:
    """Free these places. Drafts stay, and their authors can still submit them."""
    statement = delete(Assignment).where(Assignment.project_id == project.id, which).returning(Assignment.tweet_id)
    freed = db.scalars(statement, execution_options=UNSYNCED).all()
    for chunk in chunked(freed, tweets.CHUNK):
        tweets.refresh(db, project, Tweet.id.in_(chunk))
    return len(freed)


def take_back_idle(db: Session, project: Project) -> None:
    left_idle = Assignment.touched_at < now() - timedelta(hours=project.policy.idle_hours)
    lapsed = and_(Assignment.touched_at < now() - _UNBEGUN_IDLE, or_(~Assignment.begun, left_idle))
    take_back(db, project, and_(Assignment.by_hand.is_(False), lapsed))
    cannot_annotate = or_(~Member.active, Member.role == Role.VIEWER)
    if unable := db.scalars(select(Member.user_id).where(Member.project_id == project.id, cannot_annotate)).all():
        take_back(db, project, Assignment.user_id.in_(unable))


def hold(
    db: Session, project: Project, tweet: Tweet, user_id: int, *, by_hand: bool = False, begun: bool = False
) -> None:
    """Take a place on the tweet, or show that one is still in use."""
    if not db.scalar(_TOUCH, {"tweet": tweet.id, "person": user_id, "now": now(), "given": by_hand, "edited": begun}):
        db.add(Assignment(project_id=project.id, tweet_id=tweet.id, user_id=user_id, by_hand=by_hand, begun=begun))
        tweets.refresh_one(db, project, tweet)


def release(db: Session, tweet: Tweet, user_id: int | None = None) -> None:
    """Give up one person's place, or everyone's."""
    places = delete(Assignment).filter_by(tweet_id=tweet.id)
    db.execute(places.filter_by(user_id=user_id) if user_id else places)


def _not_finished_by(user_id: int) -> ColumnElement[bool]:
    finished = Annotation.tweet_id == Tweet.id, Annotation.user_id == user_id, Annotation.state != State.DRAFT
    return ~exists().where(*finished)


def not_had_by(user_id: int) -> ColumnElement[bool]:
    return _not_finished_by(user_id) & ~exists().where(Assignment.tweet_id == Tweet.id, Assignment.user_id == user_id)


def _gets_practice(actor: Actor) -> bool:
    return actor.project.policy.work_on == "own" and actor.role == Role.ANNOTATOR


def practice_left(db: Session, actor: Actor) -> int:
    if not _gets_practice(actor):
        return 0
    left = tweets.visible(actor.project), Tweet.practice, _not_finished_by(actor.person.id)
    return db.execute(select(func.count(Tweet.id)).where(*left)).scalar_one()


def _takers(db: Session, tweet_ids: Collection[int]) -> list[tuple[int, int]]:
    submitted = select(Annotation.tweet_id, Annotation.user_id).where(
        Annotation.tweet_id.in_(tweet_ids), Annotation.user_id.is_not(None), Annotation.state == State.SUBMITTED
    )
    held = select(Assignment.tweet_id, Assignment.user_id).where(Assignment.tweet_id.in_(tweet_ids))
    return [(tweet, user) for query in (submitted, held) for tweet, user in db.execute(query) if user]


def _recent_tweets(db: Session, actor: Actor) -> Sequence[int]:
    mine = select(Annotation.tweet_id).filter_by(
        project_id=actor.project.id, layer=actor.own_layer, state=State.SUBMITTED
    )
    return db.scalars(mine.order_by(Annotation.submitted_at.desc()).limit(_MEMORY)).all()


def _best_started(db: Session, actor: Actor, free: Select[Tweet], recent: Sequence[int]) -> tuple[Tweet | None, bool]:
    """The begun tweet whose annotators this person has met least, and whether taking it keeps the pairs even."""
    query = free.where(tweets.has_status(Status.STARTED), Tweet.open_places > 0).order_by(Tweet.position)
    if not (candidates := db.scalars(query.limit(_CANDIDATES)).all()):
        return None, False
    met = Counter(user_id for _, user_id in _takers(db, recent) if user_id != actor.user_id)
    cost = Counter[int]()
    for tweet_id, user_id in _takers(db, [tweet.id for tweet in candidates]):
        cost[tweet_id] = max(cost[tweet_id], met[user_id])
    best = min(candidates, key=lambda tweet: cost[tweet.id])
    at_work = select(Assignment.user_id).filter_by(project_id=actor.project.id, by_hand=False).distinct()
    rarest = min((met[user_id] for user_id in db.scalars(at_work) if user_id != actor.user_id), default=cost[best.id])
    # A long queue of half-done tweets matters more than even pairs.
    return best, cost[best.id] <= rarest + _SLACK or len(candidates) == _CANDIDATES


def _best_fresh(db: Session, actor: Actor, free: Select[Tweet], recent: Sequence[int]) -> Tweet | None:
    policy, fresh = actor.project.policy, free.where(tweets.has_status(Status.NEW))
    if policy.order == "imported" and policy.batch_id:
        fresh = fresh.where(Tweet.position.between(*tweets.span_of(db, policy.batch_id)))
    if policy.order in ("imported", "random"):
        return db.scalar(fresh.order_by(Tweet.position if policy.order == "imported" else Tweet.lot).limit(1))
    # Dev and test must stay a fair sample, so they come by lot, as often as their share.
    held_out = db.scalar(fresh.where(Tweet.split != "train").order_by(Tweet.lot).limit(1))
    if held_out and random.randrange(100) < policy.dev_percent + policy.test_percent:
        return held_out
    if policy.order == "scrambled":
        rated = fresh.where(Tweet.split == "train", Tweet.scrambled.is_not(None)).order_by(Tweet.scrambled.desc())
        return db.scalar(rated.limit(1)) or db.scalar(fresh.order_by(Tweet.lot).limit(1))
    doubtful = fresh.where(Tweet.split == "train").order_by(Tweet.uncertainty.desc()).limit(_UNCERTAIN_CANDIDATES)
    seen = {
        word for text in db.scalars(select(Tweet.text).where(Tweet.id.in_(recent))) for word in text.lower().split()
    }

    def usefulness(tweet: Tweet) -> float:
        words = set(tweet.text.lower().split())
        return (tweet.uncertainty + 0.01) * len(words - seen) / len(words)

    return max(db.scalars(doubtful), key=usefulness, default=held_out)


def _first_skipped(db: Session, actor: Actor, besides: Collection[int]) -> Tweet | None:
    """A tweet that is ready after a skip still takes another annotator, until its adjudication begins."""
    batches = select(Batch.id).filter_by(project_id=actor.project.id, published=True)
    short = Tweet.batch_id.in_(batches), tweets.has_status(Status.READY), Tweet.open_places > 0
    has_gold = exists().where(Annotation.tweet_id == Tweet.id, Annotation.layer == GOLD)
    free = not_had_by(actor.person.id), ~has_gold, Tweet.id.not_in(besides), *_in_handed_batch(actor)
    return db.scalar(select(Tweet).where(*short, *free).limit(1))


def _in_handed_batch(actor: Actor) -> list[ColumnElement[bool]]:
    batch_id = actor.project.policy.batch_id
    return [Tweet.batch_id == batch_id] if batch_id else []


def _needs_work(db: Session, actor: Actor, tweet: Tweet) -> bool:
    """An import, an adjudicator or a change of settings can finish a tweet while someone holds it."""
    own = layers.find(db, tweet, actor.own_layer)
    return own.state == State.DRAFT if own else tweet.status not in _FINISHED


def _first_held(db: Session, actor: Actor, shown: Select[Tweet]) -> Tweet | None:
    """Begun tweets come before an assigned batch. A place that has lost its purpose is given up."""
    mine = Assignment.project_id == actor.project.id, Assignment.user_id == actor.person.id
    held = shown.join(Assignment).where(*mine).order_by(Assignment.id).limit(1)
    for query in (held.where(Assignment.batch_id.is_(None)), held):
        while tweet := db.scalar(query, execution_options={"populate_existing": True}):
            if _needs_work(db, actor, tweet):
                return tweet
            take_back(db, actor.project, and_(*mine, Assignment.tweet_id == tweet.id))
    return None


def _first_returned(db: Session, actor: Actor, besides: Collection[int]) -> Tweet | None:
    returned = select(Annotation.tweet_id).filter_by(project_id=actor.project.id, layer=actor.own_layer)
    if actor.own_layer == GOLD or not (ids := db.scalars(returned.where(layers.RETURNED)).all()):
        return None
    held = select(Assignment.tweet_id).where(Assignment.tweet_id.in_(ids), Assignment.user_id == actor.person.id)
    shown = tweets.visible(actor.project, by_id=True), Tweet.id.not_in(besides)
    return db.scalar(select(Tweet).where(Tweet.id.in_(held), *shown).order_by(Tweet.position).limit(1))


def next_tweet(db: Session, actor: Actor, besides: Collection[int] = ()) -> Tweet | None:
    """Returned trees, then practice, then what the person holds, then a new place. They have `besides` open."""
    project, user_id = lock(db, actor.project), actor.person.id
    take_back_idle(db, project)
    shown = select(Tweet).where(tweets.visible(project), Tweet.id.not_in(besides))
    if returned := _first_returned(db, actor, besides):
        return returned
    free = shown.where(not_had_by(user_id))
    for_practice = free.where(Tweet.practice).order_by(Tweet.position).limit(1)
    if _gets_practice(actor) and (practice := db.scalar(for_practice)):
        return practice
    tweet = _first_held(db, actor, shown) or _first_skipped(db, actor, besides)
    if not tweet:
        free, recent = free.where(*_in_handed_batch(actor)), _recent_tweets(db, actor)
        started, even = _best_started(db, actor, free, recent)
        tweet = started if even else _best_fresh(db, actor, free, recent) or started
    if tweet:
        hold(db, project, lock(db, tweet), user_id)
    return tweet
