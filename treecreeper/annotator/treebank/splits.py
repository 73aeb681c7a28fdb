"""Train, dev and test. A thread, its retweets and its near copies share a split, or the train side is held back."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

import networkx
from more_itertools import chunked
from sqlalchemy import ScalarSelect, func, or_, select, union_all, update
from sqlalchemy.orm import InstrumentedAttribute, Session, aliased

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.store.home import UNSYNCED
from treecreeper.annotator.store.tables import SPLITS, Batch, Project, Tie, Tweet
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank.projects import log
from treecreeper.annotator.treebank.tweets import CHUNK
from treecreeper.errors import UserError

# A group larger than this, and than a twentieth of its batch, would swamp dev or test.
_LARGE_GROUP = 100


def draw(percents: Mapping[str, int], copy_keys: Sequence[int], chance: random.Random) -> list[str]:
    """By quota and not by a coin, so that even a small file has dev and test tweets."""
    groups = list(dict.fromkeys(copy_keys))
    chance.shuffle(groups)
    held_out = []
    for split, percent in percents.items():
        least = percent > 0 and len(groups) >= len(SPLITS)
        held_out += [split] * max(least, round(len(groups) * percent / 100))
    chosen = dict(zip(groups, held_out, strict=False))
    return [chosen.get(key, "train") for key in copy_keys]


def _links(db: Session, project: Project, batch_id: int) -> "networkx.Graph[int]":
    other, their_tie = aliased(Tweet), aliased(Tie)
    hidden = select(Batch.id).where(~Batch.published, Batch.id != batch_id, Batch.project_id == project.id)
    new = select(Tweet.id).where(Tweet.batch_id == batch_id)

    # The first tweet with the key stands for all, so that n copies make n links.
    def with_own(column: InstrumentedAttribute[Any], key: InstrumentedAttribute[Any]) -> ScalarSelect[int]:
        query = select(other.id).where(other.project_id == project.id, column == key, other.batch_id.not_in(hidden))
        return query.order_by(other.id).limit(1).scalar_subquery()

    def tied_to(key: InstrumentedAttribute[Any]) -> ScalarSelect[int]:
        query = select(func.min(their_tie.tweet_id)).where(their_tie.project_id == project.id, their_tie.key == key)
        return query.scalar_subquery()

    pairs = union_all(
        new.add_columns(with_own(other.copy_key, Tweet.copy_key).label("partner")),
        new.add_columns(with_own(other.source_id, Tie.key)).join(Tie, Tie.tweet_id == Tweet.id),
        new.add_columns(tied_to(Tie.key)).join(Tie, Tie.tweet_id == Tweet.id),
        new.add_columns(tied_to(Tweet.source_id)).where(Tweet.source_id.is_not(None)),
    ).subquery()
    return networkx.Graph([(row[0], row[1]) for row in db.execute(select(pairs).where(pairs.c.id != pairs.c.partner))])


def settle_groups(
    db: CommittingSession, project: Project, batch_id: int, size: int, fixed: Sequence[range]
) -> tuple[int, list[dict[str, object]]]:
    """Give linked tweets of a batch of this size their group's split, unless their position is in `fixed`.

    Returns the number of tweets held back, and the changes to older tweets, to be made when the batch is published.
    """
    graph = _links(db, project, batch_id)
    columns = select(Tweet.id, Tweet.batch_id, Tweet.position, Tweet.split, Tweet.group_id, Tweet.held_back)
    ids = list(graph)
    rows = {row.id: row for chunk in chunked(ids, CHUNK) for row in db.execute(columns.where(Tweet.id.in_(chunk)))}
    for group_id in {row.group_id for row in rows.values() if row.group_id}:
        for row in db.execute(columns.where(Tweet.group_id == group_id)):
            rows[row.id] = row
            graph.add_edge(row.id, group_id)
    leaks, new, old = 0, list[dict[str, object]](), list[dict[str, object]]()
    for component in networkx.connected_components(graph):
        group = [rows[tweet_id] for tweet_id in sorted(component)]
        stays = {
            row.id for row in group if row.batch_id != batch_id or any(int(row.position) in each for each in fixed)
        }
        taken = [row.split for row in group if row.id in stays] or [
            "train" if len(group) > max(_LARGE_GROUP, size // 20) else group[0].split
        ]
        shared = max(taken, key=SPLITS.index)
        for row in group:
            split = row.split if row.id in stays else shared
            held_back = split == "train" != shared
            leaks += held_back and not row.held_back
            change = {"id": row.id, "split": split, "group_id": group[0].id, "held_back": held_back}
            (new if row.batch_id == batch_id else old).append(change)
    for chunk in chunked(new, CHUNK):
        db.execute(update(Tweet), chunk)
        commit(db)
    return leaks, old


def move(db: Session, actor: Actor, tweet: Tweet, split: str) -> None:
    """The tweet's whole group goes with it."""
    if split not in SPLITS:
        raise UserError(f"The split is one of {', '.join(SPLITS)}.")
    group = Tweet.group_id == tweet.group_id if tweet.group_id else Tweet.id == tweet.id
    db.execute(update(Tweet).where(group).values(split=split, held_back=False), execution_options=UNSYNCED)
    log(db, actor, f"Moved tweet {tweet.id} and the tweets linked to it from {tweet.split} to {split}")


def unite(db: Session, one: Tweet, other: Tweet) -> None:
    """Put two tweets of one split, and all that is linked to them, into one group."""
    groups = [tweet.group_id for tweet in (one, other) if tweet.group_id]
    members = or_(Tweet.id.in_([one.id, other.id]), Tweet.group_id.in_(groups))
    db.execute(update(Tweet).where(members).values(group_id=min([*groups, one.id])), execution_options=UNSYNCED)
    one.held_back = one.held_back or other.held_back
