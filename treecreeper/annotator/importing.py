"""Files become a batch of tweets: all of them or none, and never over a person's tree.

Rows are written in short transactions under a batch that is not published. One last transaction shows them.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, Any

from filelock import FileLock, Timeout
from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session, aliased

from treecreeper.annotator import accounts, disputes, layers, people, splits, tweets
from treecreeper.annotator.access import Actor, Role
from treecreeper.annotator.home import UNSYNCED, home_of
from treecreeper.annotator.names import LONGEST_NAME, clean_name
from treecreeper.annotator.posts import Post, read_posts
from treecreeper.annotator.projects import log
from treecreeper.annotator.pseudonyms import pseudonymise
from treecreeper.annotator.tables import (
    GOLD,
    MODEL,
    Annotation,
    Assignment,
    Batch,
    Project,
    State,
    Tweet,
    now,
    user_layer,
)
from treecreeper.errors import ConflictError, UserError
from treecreeper.ud import conllu
from treecreeper.ud.conllu import MalformedError, Problem

_SPLIT_IN_NAME = re.compile(r"(?:^|[-_.])(train|dev|test)\.", re.IGNORECASE)
_SERIAL_DIGITS = 7


@dataclass(frozen=True)
class ImportOptions:
    # gold, model or a person's name
    layer: str = GOLD
    split: str | None = None
    keep_handles: bool = False
    skip_invalid: bool = False
    batch_name: str | None = None


@dataclass
class ImportReport:
    new: int = 0
    # Trees added to tweets that the project had.
    added_trees: int = 0
    unchanged: int = 0
    conflicts: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    repeated_ids: list[str] = field(default_factory=list)
    held_back: int = 0

    def summary(self) -> str:
        counts = [
            f"{self.new} new",
            f"{self.unchanged} already there",
            f"{len(self.conflicts)} conflict{'s' * (len(self.conflicts) != 1)}",
            *([f"{self.added_trees} trees added to known tweets"] if self.added_trees else []),
            *([f"{len(self.skipped)} invalid lines skipped"] if self.skipped else []),
        ]
        return ", ".join(counts)

    def notes(self) -> list[str]:
        leak = f"{self.held_back} train tweets are linked to dev or test tweets, and will be kept out of training."
        return [*self.conflicts, *self.skipped, *self.repeated_ids, *([leak] if self.held_back else [])]


@contextmanager
def one_at_a_time(db: Session, project: Project) -> Iterator[None]:
    """Two imports at once could each add the same tweet. The system frees this lock if its process dies."""
    try:
        with FileLock(home_of(db).folder / f"import-{project.id}.lock", timeout=5):
            yield
    except Timeout:
        raise ConflictError("Another import into this project is running. Try again when it has ended.") from None


def import_files(
    db: Session, actor: Actor, files: Sequence[tuple[str, IO[bytes]]], options: ImportOptions
) -> ImportReport:
    """Bulk work. `files` are names with their contents."""
    if options.layer not in (GOLD, MODEL):
        clean_name(options.layer, "A layer")
    with one_at_a_time(db, actor.project):
        try:
            _discard_unpublished(db, actor.project)
            run = _Import(db, actor, options, options.batch_name or files[0][0][-LONGEST_NAME:])
            failures = [failure for name, stream in files if (failure := run.read(name, stream))]
            if failures:
                raise UserError("\n".join([*failures, "Nothing was imported."]))
            return run.publish()
        finally:
            db.rollback()
            _discard_unpublished(db, actor.project)


def _discard_unpublished(db: Session, project: Project) -> None:
    for batch in db.scalars(select(Batch).filter_by(project_id=project.id, published=False)).all():
        for ids in tweets.id_chunks(db, Tweet.batch_id == batch.id):
            db.execute(delete(Tweet).where(Tweet.id.in_(ids)), execution_options=UNSYNCED)
            db.commit()
        staged = select(Annotation.id).filter_by(project_id=project.id, layer=f"staged:{batch.id}").limit(tweets.CHUNK)
        while ids := list(db.scalars(staged)):
            db.execute(delete(Annotation).where(Annotation.id.in_(ids)), execution_options=UNSYNCED)
            db.commit()
        db.delete(batch)
        db.commit()


class _Import:
    def __init__(self, db: Session, actor: Actor, options: ImportOptions, name: str) -> None:
        self.db, self.actor, self.project, self.options = db, actor, actor.project, options
        self.report = ImportReport()
        name, taken = clean_name(name, "A batch name"), {batch.name for batch in tweets.batches(db, self.project)}
        names = (f"{name} ({count})" if count > 1 else name for count in range(1, len(taken) + 2))
        self.batch = Batch(
            project_id=self.project.id, name=next(n for n in names if n not in taken), author_id=actor.user_id
        )
        db.add(self.batch)
        db.commit()
        self.staged = f"staged:{self.batch.id}"
        user = accounts.find_user(db, options.layer)
        # A new person's layer gets its name when the batch is published.
        self.layer = options.layer if options.layer in (GOLD, MODEL) else user_layer(user.id) if user else self.staged
        self.position = int(db.scalar(select(func.max(Tweet.position)).filter_by(project_id=self.project.id)) or 0) + 1
        self.chance = random.Random(f"{self.project.secret} {self.position}")
        # The positions of tweets whose split was given.
        self.fixed: list[range] = []

    def read(self, name: str, stream: IO[bytes]) -> str | None:
        """Stage one file. Returns its report of bad lines if those stop the import."""
        problems: list[Problem] = []
        posts, self.file_name, self.file_start = read_posts(stream, name, problems), name, self.position
        self.occurrences: Counter[str | int] = Counter()
        self.split = self.options.split
        for chunk in iter(lambda: list(islice(posts, tweets.CHUNK)), []):
            if not self.split and chunk[0].tree and (named := _SPLIT_IN_NAME.search(name)):
                self.split = named[1].lower()
            if self.options.skip_invalid or not problems:
                self._stage(chunk)
        if self.split:
            self.fixed.append(range(self.file_start, self.position))
        if problems and not self.options.skip_invalid:
            return str(MalformedError(name, sorted(problems)))
        self.report.skipped += [f"{name}, {problem}" for problem in sorted(problems)]
        return None

    def _known(self, column: Any, keys: set[Any]) -> dict[Any, list[Any]]:
        """The tweets that were there before this file, by this column."""
        found = defaultdict(list)
        query = select(column, Tweet.id, Tweet.text_key, Tweet.source_id, Tweet.position).where(
            Tweet.project_id == self.project.id, column.in_(keys)
        )
        for row in sorted(self.db.execute(query), key=lambda row: row.position):
            if row.position < self.file_start:
                found[row[0]].append(row)
        return found

    def _stage(self, chunk: list[Post]) -> None:
        for post in chunk:
            if not post.tree and not self.options.keep_handles:
                post.text = pseudonymise(post.text, self.project.secret)
        keys = [tweets.text_keys(post.text) for post in chunk]
        by_id = self._known(Tweet.source_id, {post.source_id for post in chunk if post.source_id})
        by_text = self._known(Tweet.text_key, {key["text_key"] for key in keys})
        new, matched = [], []
        for post, key in zip(chunk, keys, strict=True):
            text_key, namesakes = key["text_key"], by_id.get(post.source_id, [])
            if post.source_id:
                self.occurrences[post.source_id] += 1
                if self.occurrences[post.source_id] > 1:
                    self.report.repeated_ids.append(
                        self._about(post, f"the id {post.source_id} is used again; both are kept")
                    )
            candidates = [row for row in namesakes if row.text_key == text_key]
            identity: str | int = f"{post.source_id} {text_key}"
            if not candidates:
                # Two different source ids are two posts, however alike. An exported tree has an id of ours.
                rivals = by_text.get(text_key, [])
                own = [row for row in rivals if post.source_id == f"t{row.id}"]
                candidates = own or [row for row in rivals if not (post.source_id and row.source_id)]
                identity = identity if own else text_key
            occurrence = self.occurrences[identity]
            self.occurrences[identity] += 1
            if occurrence < len(candidates):
                matched.append((post, candidates[occurrence].id))
            elif namesakes and not _is_serial(post) and self.occurrences[post.source_id or ""] <= len(namesakes):
                self.report.conflicts.append(self._about(post, f"the id {post.source_id} is here with another text"))
            else:
                new.append((post, key))
        known_trees = self._trees_for_known(matched)
        self._add(new, known_trees)
        self.db.commit()

    def _about(self, post: Post, what: str) -> str:
        return f"{self.file_name}, line {post.line}: {what}."

    def _tree_row(self, post: Post, layer: str) -> dict[str, Any]:
        assert post.tree
        submitted = post.tree.is_complete and self.layer != MODEL
        row = layers.bulk_row(
            self.project, self.project.scheme, layer, post.tree, State.SUBMITTED if submitted else State.DRAFT
        )
        return row | {"blind_revision": 1 if submitted else None, "submitted_at": now() if submitted else None}

    def _trees_for_known(self, matched: list[tuple[Post, int]]) -> list[dict[str, Any]]:
        query = select(Annotation.tweet_id, Annotation.conllu).where(
            Annotation.tweet_id.in_([tweet_id for post, tweet_id in matched if post.tree]),
            Annotation.layer.in_([self.layer, self.staged]),
        )
        present, rows = {row.tweet_id: row.conllu for row in self.db.execute(query)}, []
        for post, tweet_id in matched:
            if post.tree and tweet_id not in present:
                rows.append(self._tree_row(post, self.staged) | {"tweet_id": tweet_id})
                present[tweet_id] = rows[-1]["conllu"]
            elif post.tree and present[tweet_id] != conllu.write(post.tree):
                self.report.conflicts.append(
                    self._about(post, f"tweet {tweet_id} has another tree here, which is kept")
                )
            else:
                self.report.unchanged += 1
        self.report.added_trees += len(rows)
        return rows

    def _add(self, new: list[tuple[Post, dict[str, int]]], tree_rows: list[dict[str, Any]]) -> None:
        drawn = splits.draw(self.project, [key["copy_key"] for _, key in new], self.chance)
        rows: list[dict[str, Any]] = [
            {
                "project_id": self.project.id,
                "batch_id": self.batch.id,
                "position": position,
                "text": post.text,
                "source_id": post.source_id,
                "parent_source_id": post.parent_id,
                "given": self._given(post),
                "split": self.split or split,
                "lot": self.chance.randrange(tweets.LOTS),
                **key,
            }
            for position, ((post, key), split) in enumerate(zip(new, drawn, strict=True), self.position)
        ]
        # Gold and the model's trees of hidden tweets need no staging, which keeps the last transaction short.
        layer = self.layer if self.layer in (GOLD, MODEL) else self.staged
        trees = {
            row["position"]: self._tree_row(post, layer) for row, (post, _) in zip(rows, new, strict=True) if post.tree
        }
        if rows:
            ids = self.db.connection().execute(insert(Tweet).returning(Tweet.position, Tweet.id), rows).all()
            tree_rows += [
                trees[position] | {"tweet_id": tweet_id} for position, tweet_id in sorted(ids) if position in trees
            ]
        layers.insert_many(self.db, tree_rows, "import", self.actor.user_id)
        tweets.apply_policy(
            self.db, self.project, (Tweet.batch_id == self.batch.id) & (Tweet.position >= self.position)
        )
        self.position += len(rows)
        self.report.new += len(rows)

    def _given(self, post: Post) -> str | None:
        if not post.tree:
            return None
        partial = self.layer == GOLD and not post.tree.is_complete
        return conllu.write(post.tree if partial else post.tree.without_annotation())

    def publish(self) -> ImportReport:
        db, report = self.db, self.report
        if not report.new and not report.added_trees:
            return report
        report.held_back, regrouped = splits.settle_groups(db, self.project, self.batch.id, self.fixed)
        self.batch.size, self.batch.published = report.new, True
        db.flush()
        if regrouped:
            db.execute(update(Tweet), regrouped)
        changed = self._publish_trees()
        log(db, self.actor, f"Imported {self.batch.name}: {report.summary()}")
        if not report.new:
            db.delete(self.batch)
        db.commit()
        for start in range(0, len(changed), tweets.CHUNK):
            disputes.mark(db, changed[start : start + tweets.CHUNK])
            db.commit()
        return report

    def _publish_trees(self) -> Sequence[int]:
        db, project = self.db, self.project
        staged = (Annotation.project_id == project.id) & (Annotation.layer == self.staged)
        if not db.scalar(select(Annotation.id).where(staged).limit(1)):
            return []
        user_id = None
        if self.options.layer not in (GOLD, MODEL):
            if not (user := accounts.find_user(db, self.options.layer)):
                user = accounts.add_user(db, self.options.layer, None)
                user.invited_to_id = project.id
            user_id = people.enrol(db, project, user, Role.ANNOTATOR).user_id
        layer, rival = user_layer(user_id) if user_id else self.layer, aliased(Annotation)
        begun_meanwhile = select(rival.id).where(rival.tweet_id == Annotation.tweet_id, rival.layer == layer).exists()
        for tweet_id in db.scalars(delete(Annotation).where(staged, begun_meanwhile).returning(Annotation.tweet_id)):
            self.report.added_trees -= 1
            self.report.conflicts.append(f"Tweet {tweet_id} got another tree during the import, which is kept.")
        submitted = select(Annotation.tweet_id).where(staged, Annotation.state == State.SUBMITTED)
        db.execute(delete(Assignment).where(Assignment.user_id == user_id, Assignment.tweet_id.in_(submitted)))
        statement = update(Annotation).where(staged).values(layer=layer, user_id=user_id).returning(Annotation.tweet_id)
        changed = db.scalars(statement, execution_options=UNSYNCED).all()
        for start in range(0, len(changed), tweets.CHUNK):
            tweets.refresh(db, project, Tweet.id.in_(changed[start : start + tweets.CHUNK]))
        return changed if user_id else []


def _is_serial(post: Post) -> bool:
    """Many tools number each file's trees from 1, so such an id says nothing across files."""
    return bool(post.tree and post.source_id and post.source_id.isdigit() and len(post.source_id) <= _SERIAL_DIGITS)
