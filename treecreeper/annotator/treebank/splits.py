"""Train, dev and test. A thread, its retweets and its near copies share a split, or the train side is held back."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import networkx
from more_itertools import chunked
from sqlalchemy import ColumnElement, ScalarSelect, or_, select, union_all, update
from sqlalchemy.orm import InstrumentedAttribute, Session, aliased

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.sources.posts import PART
from treecreeper.annotator.store.home import UNSYNCED
from treecreeper.annotator.store.tables import SPLITS, Batch, Project, Tie, Tweet
from treecreeper.annotator.treebank.projects import log
from treecreeper.annotator.treebank.tweets import CHUNK
from treecreeper.errors import UserError

# A group larger than this, and than a twentieth of its batch, would swamp dev or test.
_LARGE_GROUP = 100


class Member(NamedTuple):
    """A tweet, as far as groups are concerned."""

    id: int
    batch_id: int
    position: float
    split: str
    group_id: int | None
    held_back: bool


def draw(percents: Mapping[str, int], copy_keys: Sequence[int], chance: random.Random) -> list[str]:
    """By quota and not by a coin, so that even a small file has dev and test tweets."""
    groups = list(dict.fromkeys(copy_keys))
    chance.shuffle(groups)
    held_out = []
    for split, percent in percents.items():
        least = 1 if percent and len(groups) >= len(SPLITS) else 0
        held_out += [split] * max(least, round(len(groups) * percent / 100))
    chosen = dict(zip(groups, held_out, strict=False))
    return [chosen.get(key, "train") for key in copy_keys]


def _links(db: Session, project: Project, which: ColumnElement[bool], waiting: int = 0) -> list[tuple[int, int]]:
    """Pairs of one of these tweets and a tweet that it is linked to. Of hidden batches only `waiting` counts."""
    other, their_tie = aliased(Tweet), aliased(Tie)
    hidden = select(Batch.id).where(~Batch.published, Batch.id != waiting, Batch.project_id == project.id)
    partners = select(other.id).where(other.batch_id.not_in(hidden)).limit(1)

    # The first tweet with the key stands for all, so that n copies make n links.
    def with_own(column: InstrumentedAttribute[Any], key: InstrumentedAttribute[Any]) -> ScalarSelect[int]:
        return partners.where(other.project_id == project.id, column == key).order_by(other.id).scalar_subquery()

    def tied_to(key: InstrumentedAttribute[Any]) -> ScalarSelect[int]:
        tied = partners.join(their_tie, their_tie.tweet_id == other.id).order_by(their_tie.tweet_id)
        return tied.where(their_tie.project_id == project.id, their_tie.key == key).scalar_subquery()

    own = select(Tweet.id).where(which)
    pairs = union_all(
        own.add_columns(with_own(other.copy_key, Tweet.copy_key).label("partner")),
        own.add_columns(with_own(other.source_id, Tie.key)).join(Tie, Tie.tweet_id == Tweet.id),
        own.add_columns(tied_to(Tie.key)).join(Tie, Tie.tweet_id == Tweet.id),
        own.add_columns(tied_to(Tweet.source_id)).where(Tweet.source_id.is_not(None)),
    ).subquery()
    return [(row.id, row.partner) for row in db.execute(select(pairs).where(pairs.c.id != pairs.c.partner))]


def _members(db: Session, column: InstrumentedAttribute[Any], keys: Iterable[int]) -> dict[int, Member]:
    query = select(*(getattr(Tweet, name) for name in Member._fields))
    rows = (row for chunk in chunked(keys, CHUNK) for row in db.execute(query.where(column.in_(chunk))))
    return {row.id: Member(*row) for row in rows}


def _groups(members: Mapping[int, Member], links: Iterable[tuple[int, int]]) -> Iterator[list[Member]]:
    graph: networkx.Graph[int] = networkx.Graph(list(links))
    graph.add_nodes_from(members)
    for component in networkx.connected_components(graph.subgraph(members)):
        yield [members[tweet_id] for tweet_id in sorted(component)]


def _as_one_group(group: Sequence[Member]) -> list[Member]:
    group_id = group[0].id if len(group) > 1 else None
    leaks = any(member.split != "train" for member in group)
    return [member._replace(group_id=group_id, held_back=leaks and member.split == "train") for member in group]


def settled(
    db: Session, project: Project, batch_id: int, size: int, fixed: Sequence[tuple[int, int]]
) -> Iterator[tuple[Member, Member]]:
    """Each tweet that a waiting batch of this size links to another: as it is, and as it must become.

    A tweet of the batch takes its group's split, unless its position is in one of the ranges `fixed`.
    """
    links = _links(db, project, Tweet.batch_id == batch_id, batch_id)
    members = _members(db, Tweet.id, {tweet_id for link in links for tweet_id in link})
    members |= _members(db, Tweet.group_id, {member.group_id for member in members.values() if member.group_id})
    first_of_group: dict[int, int] = {}
    for member in members.values():
        if member.group_id:
            links.append((member.id, first_of_group.setdefault(member.group_id, member.id)))

    def stays(member: Member) -> bool:
        return member.batch_id != batch_id or any(start <= member.position < end for start, end in fixed)

    for group in _groups(members, links):
        is_large = len(group) > max(_LARGE_GROUP, size // 20)
        given = [member.split for member in group if stays(member)]
        shared = max(given, key=SPLITS.index, default="train" if is_large else group[0].split)
        placed = [member if stays(member) else member._replace(split=shared) for member in group]
        yield from zip(group, _as_one_group(placed), strict=True)


def store(db: Session, members: Iterable[Member]) -> None:
    rows = [{name: getattr(member, name) for name in ("id", "split", "group_id", "held_back")} for member in members]
    if rows:
        db.execute(update(Tweet), rows)


def regroup(db: Session, project: Project, group_ids: Iterable[int]) -> None:
    """Work these groups out again, after some of their tweets were hidden, deleted or given another split."""
    hidden = set(db.scalars(select(Batch.id).filter_by(project_id=project.id, published=False)))
    found = _members(db, Tweet.group_id, group_ids)
    members = {tweet_id: member for tweet_id, member in found.items() if member.batch_id not in hidden}
    links = []
    for chunk in chunked(members, CHUNK):
        links += _links(db, project, Tweet.id.in_(chunk))
        parts = select(Tie.tweet_id, Tie.key).where(Tie.tweet_id.in_(chunk), Tie.kind == PART)
        links += [(tweet_id, int(key.removeprefix("t"))) for tweet_id, key in db.execute(parts)]
    store(db, (member for group in _groups(members, links) for member in _as_one_group(group)))
    store(db, (found[each]._replace(group_id=None, held_back=False) for each in found.keys() - members.keys()))


def follow_files(db: Session, project: Project, moves: Mapping[str, Sequence[int]]) -> None:
    """Move tweets to the splits that their treebank now has them in. Those linked to them stay where they are."""
    groups = set[int | None]()
    for split, ids in moves.items():
        for chunk in chunked(ids, CHUNK):
            moving = update(Tweet).where(Tweet.id.in_(chunk)).values(split=split, held_back=False)
            groups.update(db.scalars(moving.returning(Tweet.group_id), execution_options=UNSYNCED))
    regroup(db, project, filter(None, groups))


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
