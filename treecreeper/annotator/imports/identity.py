"""Tells which incoming posts a project has already: by source id, else by text and occurrence in the file."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto
from itertools import chain
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute, Session

from treecreeper.annotator.sources.posts import Post, is_lasting
from treecreeper.annotator.store.tables import Annotation, Project, Revision, Status, Tweet
from treecreeper.annotator.store.tables.projects import PushedRevision
from treecreeper.annotator.treebank import tweets
from treecreeper.ud.tree import squeeze


class Known(NamedTuple):
    id: int
    position: float
    source_id: str | None
    text_key: int
    text: str
    status: str


class Verdict(Enum):
    NEW = auto()
    # New, under an id that an earlier post of the file has.
    NAMESAKE = auto()
    # The file has this very post twice, as overlapping pages of an API do.
    REPEATED = auto()
    KNOWN = auto()
    OTHER_TEXT = auto()


class Matcher:
    """For one file. A known tweet is matched once, so a text that the file repeats finds its occurrences in turn."""

    def __init__(self, db: Session, project: Project, first_position: int) -> None:
        self.db, self.project, self.first_position = db, project, first_position
        # By tweet id. Unlike a set, it does not grow with the file.
        self.claimed = bytearray()

    def _by(self, column: InstrumentedAttribute[Any], keys: Collection[object]) -> dict[Any, list[Known]]:
        """For each key, the tweets that have it, last first."""
        found: dict[Any, list[Known]] = defaultdict(list)
        query = select(column, *(getattr(Tweet, name) for name in Known._fields))
        query = query.where(Tweet.project_id == self.project.id, column.in_(keys))
        if not keys:
            return found
        if column is not Tweet.source_id and column is not Tweet.written_id:
            if self.first_position == 1:
                return found
            # Else a file of one repeated text would read all its own tweets for every chunk.
            query = query.where(tweets.unindexed(Tweet.position) < self.first_position)
        for key, *cells in sorted(self.db.connection().execute(query), key=lambda row: -row.position):
            found[key].append(Known(*cells))
        return found

    def _is_free(self, row: Known) -> bool:
        return row.position < self.first_position and not (row.id < len(self.claimed) and self.claimed[row.id])

    def _claim(self, row: Known) -> Known:
        self.claimed.extend(bytes(max(0, row.id + 1 - len(self.claimed))))
        self.claimed[row.id] = True
        return row

    def _by_text(self, post: Post, rivals: list[Known]) -> Known | None:
        """`rivals` come last first. Two lasting ids are two posts, however alike. An exported tree has our id."""
        while rivals and not self._is_free(rivals[-1]):
            rivals.pop()
        free = (row for row in reversed(rivals) if self._is_free(row))
        if not is_lasting(post.source_id):
            return next(free, None)
        fitting = [row for row in free if post.source_id == f"t{row.id}" or not is_lasting(row.source_id)]
        return max(fitting, key=lambda row: post.source_id == f"t{row.id}", default=None)

    def _add_written(
        self, by_id: dict[Any, list[Known]], posts: Sequence[Post], keys: Sequence[dict[str, int]]
    ) -> None:
        """The tweets that we gave these ids to. Until it is pushed, such an id may go to another tree there."""
        wanted = {post.source_id: key["text_key"] for post, key in zip(posts, keys, strict=True) if post.tree}
        written = self._by(Tweet.written_id, wanted.keys() - {None})
        if not written:
            return
        trees = select(Annotation.tweet_id).join(Revision).join(PushedRevision)
        ids = [row.id for rows in written.values() for row in rows]
        pushed = set(self.db.scalars(trees.where(Annotation.tweet_id.in_(ids))))
        for name, rows in written.items():
            by_id[name] += [row for row in rows if row.id in pushed or tweets.key_of(squeeze(row.text)) == wanted[name]]

    def match(self, posts: Sequence[Post], keys: Sequence[dict[str, int]]) -> Iterator[tuple[Verdict, Known | None]]:
        by_id = self._by(Tweet.source_id, {post.source_id for post in posts if post.source_id})
        self._add_written(by_id, posts, keys)
        by_text = self._by(Tweet.text_key, {key["text_key"] for key in keys})
        # A tree that was exported after the lead changed its text has the new text.
        tree_keys = {key["copy_key"] for post, key in zip(posts, keys, strict=True) if post.tree}
        for row in chain.from_iterable(self._by(Tweet.copy_key, tree_keys).values()):
            if tweets.is_reworded(row.text, row.text_key):
                by_text[tweets.key_of(squeeze(row.text))].append(row)
        for post, key in zip(posts, keys, strict=True):
            namesakes, text_key = by_id.get(post.source_id, []), key["text_key"]
            same = [row for row in namesakes if row.text_key == text_key or squeeze(row.text) == squeeze(post.text)]
            free = [row for row in same if self._is_free(row)]
            if same and not free and not post.tree:
                yield Verdict.REPEATED, None
            elif found := free[-1] if free else self._by_text(post, by_text.get(text_key, [])):
                yield Verdict.KNOWN, self._claim(found)
            elif is_lasting(post.source_id) and (others := [row for row in namesakes if self._is_free(row)]):
                yield Verdict.OTHER_TEXT, self._claim(others[-1])
            else:
                yield Verdict.NAMESAKE if any(not self._is_free(row) for row in namesakes) else Verdict.NEW, None
                if post.source_id:
                    not_yet_stored = Known(0, self.first_position, post.source_id, text_key, "", Status.NEW)
                    by_id[post.source_id].append(not_yet_stored)
