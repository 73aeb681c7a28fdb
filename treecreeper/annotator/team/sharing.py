"""Assigning a batch to many people at once: all of it to each, or dealt out in even shares."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Role
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import Annotation, Assignment, Batch, Project, State, Tweet
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.team import assignment, handouts, people
from treecreeper.annotator.treebank import tweets
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import UserError
from treecreeper.parser.progress import Progress, Report, ignore

# A chunk makes about this many places, so that a large class does not make a long transaction.
_PLACES_AT_ONCE = 3000


@dataclass(frozen=True)
class Shares:
    batch: str
    # How many tweets each person gets, by name.
    by_person: dict[str, int]
    assigned: int
    left_out: int
    # Tweets that get more annotators than the settings ask for.
    crowded: int

    def _each(self) -> str:
        fewest, most = min(self.by_person.values()), max(self.by_person.values())
        share = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
        return f"{len(self.by_person):,} people, {share} each"

    def outcome(self) -> str:
        return f"Assigned {self.assigned:,} tweets of {self.batch} to {self._each()}."

    def lines(self) -> list[str]:
        lines = [f"{self.assigned:,} tweets of {self.batch} would go to {self._each()}."]
        if self.crowded:
            lines.append(f"{self.crowded:,} of them would wait for more annotators than the settings ask for.")
        if self.left_out:
            lines.append(f"{self.left_out:,} left out: for practice, past annotation, or given out already.")
        return lines


class _Dealer:
    """Each tweet goes to those with the fewest so far. It counts who has it already, so a second run adds nothing."""

    def __init__(self, db: Session, project: Project, batch: Batch, user_ids: Sequence[int], per_tweet: int | None):
        if not user_ids:
            raise UserError("Choose at least one person.")
        self.db, self.project, self.batch = db, project, batch
        self.names = {user_id: assignment.require_annotator(db, project, user_id).name for user_id in user_ids}
        # Where annotators edit gold itself, a tweet has room for one.
        self.per_tweet = 1 if project.policy.work_on == "gold" else per_tweet or len(self.names)
        self.dealt = Counter[int]()
        self.seen = self.assigned = self.crowded = 0
        size = min(tweets.CHUNK, max(1, _PLACES_AT_ONCE // len(self.names)))
        in_batch = tweets.visible(project, by_id=True), Tweet.batch_id == batch.id
        self.chunks = tweets.id_chunks(db, *in_batch, size=size)

    def _taken(self, ids: Sequence[int]) -> Counter[int]:
        """For each tweet, how many of these people hold it or have submitted it."""
        held = select(Assignment.tweet_id, Assignment.user_id).where(Assignment.tweet_id.in_(ids))
        submitted = select(Annotation.tweet_id, Annotation.user_id).where(
            Annotation.tweet_id.in_(ids), Annotation.state == State.SUBMITTED
        )
        pairs = {*self.db.execute(held), *self.db.execute(submitted)}
        return Counter(tweet for tweet, user in pairs if user in self.names)

    def deal(self, ids: Sequence[int]) -> list[tuple[int, int]]:
        """The new places on these tweets, each as a tweet's id and a user's."""
        takers = defaultdict(list)
        for user_id in self.names:
            for tweet_id in self.db.scalars(
                select(Tweet.id).where(Tweet.id.in_(ids), handouts.can_go_to(self.project, user_id))
            ):
                takers[tweet_id].append(user_id)
        open_places = dict(self.db.execute(select(Tweet.id, Tweet.open_places).where(Tweet.id.in_(ids))).all())
        taken, places = self._taken(ids), list[tuple[int, int]]()
        for tweet_id in ids:
            wanted = max(0, self.per_tweet - taken[tweet_id])
            if chosen := sorted(takers[tweet_id], key=self.dealt.__getitem__)[:wanted]:
                self.dealt.update(chosen)
                self.assigned += 1
                self.crowded += len(chosen) > open_places[tweet_id]
                places += [(tweet_id, user_id) for user_id in chosen]
        self.seen += len(ids)
        return places

    def shares(self) -> Shares:
        by_person = {name: self.dealt[user_id] for user_id, name in self.names.items()}
        return Shares(self.batch.name, by_person, self.assigned, self.seen - self.assigned, self.crowded)


def every_annotator(db: Session, project: Project) -> list[int]:
    """The active members in that role: a class without its teachers."""
    return [each.user_id for each in people.members(db, project) if each.active and each.role == Role.ANNOTATOR]


def preview(db: Session, actor: Actor, batch_id: int, user_ids: Sequence[int], per_tweet: int | None) -> Shares:
    dealer = _Dealer(db, actor.project, tweets.get_batch(db, actor.project, batch_id), user_ids, per_tweet)
    for ids in dealer.chunks:
        dealer.deal(ids)
    return dealer.shares()


def share_batch(
    db: CommittingSession,
    actor: Actor,
    batch_id: int,
    user_ids: Sequence[int],
    per_tweet: int | None,
    report: Report = ignore,
) -> Shares:
    """Each tweet goes to `per_tweet` of these people, or else to all of them. These places are never idle."""
    project = actor.project
    batch = tweets.get_batch(db, project, batch_id)
    dealer = _Dealer(db, project, batch, user_ids, per_tweet)
    by_hand = {"project_id": project.id, "batch_id": batch.id, "by_hand": True}
    for ids in dealer.chunks:
        lock(db, project)
        if places := dealer.deal(ids):
            db.execute(insert(Assignment), [by_hand | {"tweet_id": tweet, "user_id": user} for tweet, user in places])
            tweets.refresh(db, project, Tweet.id.in_(ids))
        commit(db)
        report(Progress("assigning", min(dealer.seen, batch.size), batch.size))
    shares = dealer.shares()
    log(db, actor, shares.outcome().removesuffix("."))
    return shares


def take_back(
    db: CommittingSession, actor: Actor, batch_id: int, user_ids: Sequence[int], report: Report = ignore
) -> int:
    """Frees the tweets of the batch that these people have not finished."""
    return sum(handouts.unassign_batch(db, actor, batch_id, user_id, report) for user_id in user_ids)
