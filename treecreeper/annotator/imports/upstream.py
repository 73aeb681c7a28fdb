"""A treebank's file, imported again, is compared with its last import. No person's work is ever overwritten."""

from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from sqlalchemy import delete, func, or_, select, update
from sqlalchemy.orm import Session

from treecreeper.annotator.auth import accounts
from treecreeper.annotator.auth.access import Actor, Role
from treecreeper.annotator.imports import text_changes
from treecreeper.annotator.models import kept_rewrites
from treecreeper.annotator.store.tables import (
    GOLD,
    MODEL,
    UPSTREAM,
    Annotation,
    Revision,
    StoredProbabilities,
    Tweet,
    user_layer,
)
from treecreeper.annotator.store.tables.projects import PushedRevision
from treecreeper.annotator.team import people
from treecreeper.annotator.treebank import layers, tweets
from treecreeper.annotator.treebank.layers import IMPORT, Draft
from treecreeper.ud import conllu
from treecreeper.ud.editing.roots import in_form
from treecreeper.ud.line_breaks import text_with_breaks
from treecreeper.ud.text import in_lines
from treecreeper.ud.tree import squeeze


class Change(Enum):
    """Where a tree has changed since its last import."""

    NOT_UPSTREAM = auto()
    # On both sides alike: the file is an export of this tree.
    IN_STEP = auto()
    UPSTREAM = auto()
    BOTH = auto()


def joined(block: str) -> str:
    """A finished tree with one root, as it is written into a UD repository."""
    if block.count("\t0\t") < 2 or not (tree := conllu.read_tree(block)).is_complete:
        return block
    return conllu.write(in_form(tree, "join")[0])


class BaseVersion(NamedTuple):
    """The last revision that came from a file, or was pushed into one."""

    id: int
    conllu: str
    was_pushed: bool


class Present(NamedTuple):
    annotation: int
    revision: int
    conllu: str
    # None for a tree that was in no file.
    base: BaseVersion | None
    # Of a pre-annotation that the lead's rewrites have changed.
    before_rewrites: str | None = None

    def is_written_as(self, incoming: str) -> bool:
        return incoming in (self.conllu, joined(self.conllu), self.before_rewrites)

    def change(self, incoming: str) -> Change:
        base = self.base
        if incoming == self.before_rewrites:
            return Change.NOT_UPSTREAM
        if base and (incoming == base.conllu or (base.was_pushed and incoming == joined(base.conllu))):
            return Change.NOT_UPSTREAM
        if incoming == self.conllu:
            return Change.IN_STEP
        if base and self.conllu == base.conllu:
            return Change.UPSTREAM
        # Taking in our own joined tree would cost it its sentences.
        return Change.NOT_UPSTREAM if self.is_written_as(incoming) else Change.BOTH


def sides(db: Session, layer: str) -> list[str]:
    """The layer, and for gold also the one that holds a file's side of a conflict."""
    holder = accounts.find_user(db, UPSTREAM) if layer == GOLD else None
    return [layer, *([user_layer(holder.id)] if holder else [])]


def bases(db: Session, tweet_ids: Collection[int], layer: str) -> dict[int, BaseVersion]:
    was_pushed = select(PushedRevision.id).filter_by(revision_id=Revision.id).exists()
    latest = select(func.max(Revision.id)).join(Annotation).group_by(Annotation.tweet_id)
    latest = latest.where(Annotation.tweet_id.in_(tweet_ids), Annotation.layer.in_(sides(db, layer)))
    latest = latest.where(or_(Revision.action == IMPORT, was_pushed))
    query = select(Annotation.tweet_id, Revision.id, Revision.conllu, Revision.action != IMPORT).join(Revision)
    return {row[0]: BaseVersion(*row[1:]) for row in db.execute(query.where(Revision.id.in_(latest)))}


def present(db: Session, tweet_ids: Collection[int], layer: str) -> dict[int, Present]:
    """By tweet, the trees that this layer has."""
    query = select(Annotation.tweet_id, Annotation.id, Annotation.revision, Annotation.conllu)
    rows = db.execute(query.where(Annotation.tweet_id.in_(tweet_ids), Annotation.layer == layer)).all()
    if layer == MODEL:
        # Nobody edits a pre-annotation, so a file may replace it whatever made it.
        own = kept_rewrites.all_before_rewrites(db, [row.id for row in rows])
        return {
            tweet_id: Present(each, number, block, BaseVersion(0, block, False), own.get(each))
            for tweet_id, each, number, block in rows
        }
    known = bases(db, tweet_ids, layer)
    return {tweet_id: Present(each, number, block, known.get(tweet_id)) for tweet_id, each, number, block in rows}


def _hand_to_adjudicator(db: Session, actor: Actor, tweet: Tweet, staged: Annotation) -> None:
    holder = accounts.find_user(db, UPSTREAM) or accounts.add_user(db, UPSTREAM, None)
    people.enrol(db, actor.project, holder, Role.VIEWER).active = False
    draft, layer = Draft(conllu.read_tree(staged.conllu), set()), user_layer(holder.id)
    layers.append(db, actor.project, tweet, layer, draft, staged.state, IMPORT, author_id=actor.user_id)


def merge(db: Session, actor: Actor, layer: str, staged: Sequence[Annotation]) -> list[Change]:
    """Bring in staged trees of tweets that have one in this layer. The caller holds the tweets' locks."""
    current = present(db, [each.tweet_id for each in staged], layer)
    changes: list[Change] = []
    revised: list[dict[str, Any]] = []
    found = {tweet.id: tweet for tweet in db.scalars(select(Tweet).where(Tweet.id.in_(current)))}
    for each in staged:
        old, tweet = current[each.tweet_id], found[each.tweet_id]
        change, text = old.change(each.conllu), in_lines(text_with_breaks(conllu.read_tree(each.conllu)))
        if squeeze(text) != squeeze(tweet.text) and change == Change.UPSTREAM:
            text_changes.correct_text(db, actor, tweet, tweet.text, text)
            tweet.text_key = tweets.text_keys(text)["text_key"]
            old = present(db, [tweet.id], layer)[tweet.id]
        if change in (Change.UPSTREAM, Change.IN_STEP):
            row = {"id": old.annotation, "revision": old.revision + 1, "conllu": each.conllu}
            if change == Change.UPSTREAM:
                row |= {"state": each.state, "flagged": each.flagged, "imported": True}
                if layer == MODEL:
                    row["model_number"], tweet.uncertainty = None, 0
                    db.execute(delete(StoredProbabilities).filter_by(tweet_id=tweet.id))
            revised.append(row)
        elif change == Change.BOTH and layer == GOLD and squeeze(text) == squeeze(tweet.text):
            _hand_to_adjudicator(db, actor, tweet, each)
        changes.append(change)
    if revised:
        db.execute(update(Annotation), revised)
        layers.record_many(db, [row["id"] for row in revised], IMPORT, actor.user_id)
    return changes
