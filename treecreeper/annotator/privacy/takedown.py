"""Deletes tweets for good, with their retweets."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.imports import importing
from treecreeper.annotator.models import retraining
from treecreeper.annotator.privacy import erasure
from treecreeper.annotator.releases import releases
from treecreeper.annotator.sources.posts import PART, RETWEET, is_lasting
from treecreeper.annotator.store.home import DATABASE, UNSYNCED, home_of, lock
from treecreeper.annotator.store.tables import (
    Annotation,
    Assignment,
    Backup,
    Batch,
    ModelVersion,
    Project,
    Removal,
    Tie,
    Tweet,
)
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import removals, tweets
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import UserError
from treecreeper.ud.text import is_storable

MOST_IDS = 10_000


@dataclass(frozen=True)
class Takedown:
    removed: int
    unknown: list[str]
    withdrawn: list[str]
    # Those that were made while the project had the tweets.
    backups: list[str]
    models: list[int]
    aids: list[str]

    def lines(self) -> list[str]:
        named: dict[str, Sequence[object]] = {
            "Not in this project": self.unknown,
            "Releases withdrawn": self.withdrawn,
            "Older backups, which still hold them": self.backups,
            "Older model versions, which may have learned from them": self.models,
            "Aids, which may hold them if you trained one on them": self.aids,
        }
        told = [f"{what}: {', '.join(map(str, items))}." for what, items in named.items() if items]
        return [f"Removed {self.removed} tweets, retweets included.", *told]


def _named(db: Session, actor: Actor, names: Collection[str]) -> dict[int, Tweet]:
    """With all that holds their text: retweets, and the other part of a unit that was cut or joined."""
    own, found = Tweet.project_id == actor.project.id, dict[int, Tweet]()
    while names:
        numbers = [int(name[1:]) for name in names if name[0] == "t" and name[1:].isdecimal() and len(name) < 11]
        tied = select(Tie.tweet_id).where(
            Tie.project_id == actor.project.id, Tie.key.in_(names), Tie.kind.in_([RETWEET, PART])
        )
        # Without the project in it, the query by id cannot be taken for a walk through the project.
        conditions = own & Tweet.source_id.in_(names), Tweet.id.in_(numbers), Tweet.id.in_(tied)
        rows = (each for wanted in conditions for each in db.scalars(select(Tweet).where(wanted)))
        new = {each.id: each for each in rows if each.project_id == actor.project.id and each.id not in found}
        found |= new
        names = {f"t{each}" for each in new} | {str(t.source_id) for t in new.values() if is_lasting(t.source_id)}
    return found


def _follow_links(db: CommittingSession, project: Project, found: Collection[Tweet]) -> list[str]:
    """Take the same tweets down in the projects converted from this one. Returns the releases withdrawn there."""
    return [
        f"{version} of {linked.name}"
        for linked, copies in tweets.linked_copies(db, project, found)
        for version in take_down(db, Actor(linked), [f"t{each.id}" for each in copies]).withdrawn
    ]


def take_down(db: CommittingSession, actor: Actor, names: Collection[str]) -> Takedown:
    """`names` are source ids, or ours in the form t123. No import brings these tweets back."""
    if not 0 < len(names) <= MOST_IDS or not all(name and is_storable(name) for name in names):
        raise UserError(f"Name 1 to {MOST_IDS:,} tweets, by source id or as t123.")
    project = actor.project
    with importing.one_at_a_time(db, project):
        importing.discard_unpublished(db, project)
        # First, so that a takedown that is cut short can be run again.
        elsewhere = _follow_links(db, project, _named(db, actor, names).values())
        lock(db, project)
        found = _named(db, actor, names)
        known = {name for each in found.values() for name in (each.source_id, f"t{each.id}")}
        keys = removals.marks_left_by(known, [each.text for each in found.values()])
        batches = select(Batch.created_at).where(Batch.id.in_({each.batch_id for each in found.values()}))
        backups, models = list[str](), list[int]()
        if since := min(db.scalars(batches), default=None):
            backups += db.scalars(select(Backup.name).where(Backup.created_at >= since).order_by(Backup.id))
            backups += map(str, sorted(home_of(db).folder.glob(f"{DATABASE}.schema-*")))
            trained = ModelVersion.project_id == project.id, ModelVersion.folder.is_not(None)
            models += db.scalars(select(ModelVersion.number).where(*trained, ModelVersion.created_at >= since))
            removals.remember(db, project, keys)
            db.execute(insert(Removal), [{"project_id": project.id, "key": key} for key in keys])
        withdrawn = releases.withdraw_holding(db, actor, found) if found else []
        for each in found.values():
            # The second half of a cut tweet lies between two positions, and was never counted.
            if each.position == int(each.position):
                db.get_one(Batch, each.batch_id).size -= 1
        for kind in (Annotation, Assignment):
            db.execute(delete(kind).where(kind.tweet_id.in_(found)), execution_options=UNSYNCED)
        db.execute(delete(Tweet).where(Tweet.id.in_(found)), execution_options=UNSYNCED)
        if found:
            retraining.forget_texts(db, project)
            log(db, actor, f"Took down the tweets {', '.join(map(str, sorted(found)))}")
        erasure.begin(db)
        commit(db)
    unknown, aids = [name for name in names if name not in known], [*project.aids] if found else []
    return Takedown(len(found), unknown, withdrawn + elsewhere, backups, models, aids)
