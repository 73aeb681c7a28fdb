"""Works out which trees of a repository's files the project has a newer version of, and which trees they lack.

A tree in a file is replaced only if the project has had that very version, so nobody's change there is lost.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from more_itertools import chunked
from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.imports import upstream
from treecreeper.annotator.imports.identity import Known, Matcher
from treecreeper.annotator.repositories import changes, sentence_ids
from treecreeper.annotator.repositories.changes import Change, Held, Kind
from treecreeper.annotator.sources import archives
from treecreeper.annotator.sources.formats import read_posts
from treecreeper.annotator.sources.posts import Post
from treecreeper.annotator.sources.reading import FileReading
from treecreeper.annotator.store.fields import safe_name
from treecreeper.annotator.store.packing import unpack
from treecreeper.annotator.store.tables import GOLD, Annotation, Revision, State, Status, Tweet, User
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import exporting, layers, removals, source_files, tweets
from treecreeper.errors import UserError
from treecreeper.ud import conllu, conllu_plus
from treecreeper.ud.tree import squeeze

_UNFINISHED = "Its gold tree is not submitted."
_LEFT_OUT = "It was left out."
_LEAKS = "It is linked to a dev or test tweet, so it stays out of the training data."
_REOPENED = "It waits for adjudication."
_UNSEEN = "The file has a version that the project has not taken in. If their texts differ, make them the same."
_SPLIT_IN_UD_NAME = re.compile(r"-ud-(?:train|dev|test)[^/.]*")


@dataclass
class Patch:
    changes: list[Change] = field(default_factory=list)
    held: list[Held] = field(default_factory=list)
    # For each file, the tweet of each tree that the project knows, by the tree's first line.
    tweets_at: dict[str, dict[int, int]] = field(default_factory=dict)
    # The tweets whose sentences are written as one tree.
    joined: list[int] = field(default_factory=list)

    @property
    def files(self) -> list[str]:
        return sorted({change.file for change in self.changes})


class _Gold(NamedTuple):
    revision_id: int
    state: str
    block: str


def tree_files(names: Iterable[str]) -> list[str]:
    """Of a repository's paths, the treebank's own files."""
    treebanks = (name for name in names if archives.suffix_of(name) in archives.TREEBANKS)
    return sorted(name for name in treebanks if archives.is_data(name) and name == safe_name(name))


def _golds(db: Session, tweet_ids: Collection[int]) -> dict[int, _Gold]:
    query = select(Annotation.tweet_id, Revision.id, Annotation.state, Annotation.conllu).join(Revision)
    current = Annotation.tweet_id.in_(tweet_ids), Annotation.layer == GOLD, Revision.number == Annotation.revision
    return {row[0]: _Gold(*row[1:]) for row in db.execute(query.where(*current))}


def _has_had(db: Session, tweet_id: int, block: str) -> bool:
    versions = select(Revision.conllu).join(Annotation).filter_by(tweet_id=tweet_id)
    versions = versions.where(Annotation.layer.in_(upstream.sides(db, GOLD)))
    return any(block in (each, upstream.joined(each)) for each in db.scalars(versions).all())


def _authors(db: Session, tweet_id: int, base_id: int | None) -> list[str]:
    """Who has worked on the gold tree since that revision, or has submitted a tree of their own."""
    query = select(User.name).join(Revision, Revision.author_id == User.id)
    query = query.join(Annotation, Annotation.id == Revision.annotation_id).where(
        Annotation.tweet_id == tweet_id,
        or_(Annotation.layer == GOLD, (Annotation.state == State.SUBMITTED) & ~Annotation.practice),
        Revision.id > (base_id or 0),
        Revision.action.not_in([layers.IMPORT, sentence_ids.NAMING]),
    )
    return sorted(db.scalars(query.distinct()))


class _Planning:
    def __init__(self, db: CommittingSession, actor: Actor, names: Sequence[str], hold: Collection[int]) -> None:
        self.db, self.actor, self.project, self.names = db, actor, actor.project, names
        self.patch = Patch(tweets_at={name: {} for name in names})
        # By tweet, its file and line.
        self.places: dict[int, tuple[str, int | None]] = {}
        self.hold = hold
        self.ids_in_files: set[str] = set()
        self.has_several_roots = False
        # By tweet, the removal that would take it out of the file of a split that it has left.
        self.strays: dict[int, Change] = {}

    def _write(
        self, kind: Kind, place: tuple[str, int | None], tweet_id: int, gold: _Gold, base_id: int | None
    ) -> None:
        file, line = place
        key, sent_id = f"{file} {gold.revision_id}", conllu.read_tree(gold.block).source_id
        authors = _authors(self.db, tweet_id, base_id)
        change = Change(kind, file, line, key, tweet_id, sent_id, authors, gold.block, gold.revision_id, base_id)
        self.patch.changes.append(change)

    def _removal(self, name: str, post: Post, block: str, row: Known | None) -> Change:
        key = f"{name} without {tweets.key_of(self.project.secret + block)}"
        return Change("removed", name, post.line, key, row.id if row else None, post.source_id)

    def _why_held(self, post: Post, block: str, row: Known, gold: _Gold, *, is_removed: bool) -> str | None:
        # After a cut, a join or a redaction, even a draft is better than the old words.
        is_reworded = tweets.is_reworded(row.text, row.text_key) and squeeze(post.text) != squeeze(row.text)
        if is_reworded and is_removed:
            return None
        if row.id in self.hold:
            return _LEFT_OUT
        if not _has_had(self.db, row.id, block):
            return _UNSEEN
        if row.status == Status.REOPENED:
            return _REOPENED
        return None if gold.state == State.SUBMITTED or is_reworded or row.status == Status.RETIRED else _UNFINISHED

    def _compare(self, name: str, posts: Sequence[Post], rows: Sequence[Known | None]) -> None:
        ids = [row.id for row in rows if row]
        golds, bases = _golds(self.db, ids), upstream.bases(self.db, ids, GOLD)
        split = source_files.split_in_name(name)
        moved = select(Tweet.id).where(Tweet.id.in_(ids), Tweet.split != split, Tweet.status == Status.GOLD)
        strays = set(self.db.scalars(moved) if split else ())
        for post, row, is_removed in zip(posts, rows, removals.are_removed(self.db, self.project, posts), strict=True):
            assert post.tree
            block = conllu.write(post.tree)
            self.has_several_roots |= sum(word.head == 0 for word in post.tree.words) > 1
            if is_removed and not row:
                self.patch.changes.append(self._removal(name, post, block, None))
            if not row or row.id not in golds:
                continue
            # A sentence that stands in two files is one tweet, which has not moved.
            if row.id in self.places:
                self.strays.pop(row.id, None)
            elif row.id in strays and row.id not in self.hold and _has_had(self.db, row.id, block):
                self.strays[row.id] = self._removal(name, post, block, row)
            self.patch.tweets_at[name][post.line], self.places[row.id] = row.id, (name, post.line)
            gold, base = golds[row.id], bases.get(row.id)
            is_unedited = base and gold.block == base.conllu and not is_removed
            is_current = is_unedited or block in (gold.block, upstream.joined(gold.block))
            if is_current and row.status != Status.RETIRED:
                continue
            if reason := self._why_held(post, block, row, gold, is_removed=is_removed):
                self.patch.held.append(Held(name, row.id, post.source_id, reason))
            elif row.status == Status.RETIRED:
                self.patch.changes.append(self._removal(name, post, block, row))
            else:
                self._write("changed", (name, post.line), row.id, gold, base.id if base else None)

    def read(self, name: str, path: Path) -> None:
        last = self.db.scalar(select(func.max(Tweet.position)).filter_by(project_id=self.project.id)) or 0
        matcher, reading = Matcher(self.db, self.project, int(last) + 1), FileReading()
        if conllu_plus.is_plus_file(path):
            raise UserError(f"{name} is CoNLL-U Plus, which cannot be pushed. Write it with `export --out`.")
        with path.open("rb") as stream:
            for posts in chunked(read_posts(name, stream, reading), tweets.CHUNK):
                self.ids_in_files.update(post.source_id for post in posts if post.source_id)
                matches = matcher.match(posts, [tweets.text_keys(post.text) for post in posts])
                self._compare(name, posts, [row for _, row in matches])
        if reading.problems:
            raise conllu.MalformedError(name, sorted(reading.problems))

    def _once_in_files(self, former_names: Collection[str]) -> set[int]:
        """The tweets that any version of the repository's files has held."""
        names, ids = {*self.names, *former_names}, set[int]()
        for file in reversed(source_files.published(self.db, self.project)):
            if file.layer == GOLD and file.name in names:
                if file.pseudonymised:
                    raise UserError(f"{file.name} was imported with its addresses replaced, so it cannot be updated.")
                names.add(file.former_name or file.name)
                ids.update(unpack(file.tweet_ids).tolist())
        return ids

    def _file_for(self, split: str) -> str:
        if own := [name for name in self.names if source_files.split_in_name(name) == split]:
            return own[-1]
        if model := next(filter(_SPLIT_IN_UD_NAME.search, self.names), None):
            return _SPLIT_IN_UD_NAME.sub(f"-ud-{split}", model)
        return exporting.file_name(self.project, split)

    def move_strays(self) -> None:
        """A tweet that the lead has moved goes to the end of its new split."""
        patch = self.patch
        patch.changes = [change for change in patch.changes if change.tweet_id not in self.strays]
        for tweet_id, removal in self.strays.items():
            gold, base = _golds(self.db, [tweet_id])[tweet_id], upstream.bases(self.db, [tweet_id], GOLD).get(tweet_id)
            self.places[tweet_id] = place = self._file_for(self.db.get_one(Tweet, tweet_id).split), None
            self._write("added", place, tweet_id, gold, base.id if base else None)
            # With one key, neither half is pushed without the other.
            patch.changes.append(replace(removal, key=patch.changes[-1].key))

    def join_roots(self) -> None:
        """UD wants one root a tree, and a tweet cut into several trees would come back as new tweets."""
        for place, change in enumerate(self.patch.changes):
            if change.tweet_id and (block := upstream.joined(change.block)) != change.block:
                self.patch.changes[place] = replace(change, block=block)
                self.patch.joined.append(change.tweet_id)

    def _place_for(self, tweet: Tweet) -> tuple[str, int | None] | None:
        """The second half of a cut tweet follows the first. Any other finished tree goes last in its split."""
        first_half = tweets.neighbour(self.db, self.project, tweet, after=False) if tweet.position % 1 else None
        if first_half and first_half.id in self.places:
            is_held = any(each.tweet_id == first_half.id for each in self.patch.held)
            return None if is_held else self.places[first_half.id]
        if tweet.status != Status.GOLD:
            return None
        if tweet.held_back and not tweet.given:
            self.patch.held.append(Held(self._file_for(tweet.split), tweet.id, None, _LEAKS))
            return None
        return self._file_for(tweet.split), None

    def add_new(self, former_names: Collection[str]) -> None:
        db, once_in_files = self.db, self._once_in_files(former_names)
        has_gold = select(Annotation.id).filter_by(tweet_id=Tweet.id, layer=GOLD).exists()
        new: list[tuple[Tweet, str | None]] = []
        for chunk in tweets.id_chunks(db, tweets.visible(self.project), has_gold):
            ids = [each for each in chunk if each not in self.places and each not in self.hold]
            golds, bases = _golds(db, ids), upstream.bases(db, ids, GOLD)
            query = select(Tweet).where(Tweet.id.in_(ids)).order_by(Tweet.position)
            for tweet in db.scalars(query.execution_options(populate_existing=True)).all():
                sent_id = conllu.read_tree(golds[tweet.id].block).comment("sent_id")
                if tweet.id in bases and tweet.id in once_in_files:
                    # It was deleted in the repository. It stays out, and no other tree gets its id.
                    self.ids_in_files.update(filter(None, [sent_id]))
                elif place := self._place_for(tweet):
                    self.places[tweet.id] = place
                    new.append((tweet, sent_id))
        naming = sentence_ids.Naming(self.project.id_pattern, self.ids_in_files)
        for tweet in [tweet for tweet, sent_id in new if not naming.keeps(tweet, sent_id)]:
            sentence_ids.give(db, self.actor, tweet, naming.new_id(tweet))
            commit(db)
        for group in chunked((tweet for tweet, _ in new), tweets.CHUNK):
            golds = _golds(db, [tweet.id for tweet in group])
            for tweet in group:
                # It may have been edited into a draft meanwhile.
                if golds[tweet.id].state == State.SUBMITTED or self.places[tweet.id][1]:
                    self._write("added", self.places[tweet.id], tweet.id, golds[tweet.id], None)


def plan(
    db: CommittingSession,
    actor: Actor,
    folder: Path,
    names: Sequence[str],
    *,
    former_names: Collection[str] = (),
    hold: Collection[int] = (),
) -> Patch:
    """For the files `names` in `folder`. New trees get their ids.

    The repository once had `former_names` too. The tweets in `hold` stay as the files have them, or stay out.
    """
    planning = _Planning(db, actor, names, hold)
    for name in names:
        planning.read(name, folder / name)
    planning.move_strays()
    planning.add_new(former_names)
    if not planning.has_several_roots:
        planning.join_roots()
    return planning.patch


def patch(
    db: CommittingSession, actor: Actor, folder: Path, names: Sequence[str], out: Path, *, hold: Collection[int] = ()
) -> Patch:
    """Writes to `out` the next version of each file that changes."""
    planned = plan(db, actor, folder, names, hold=hold)
    changes.write(planned.changes, folder, names, out)
    return planned
