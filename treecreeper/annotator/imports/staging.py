"""Writes files into a batch that is not published, in short transactions and flat memory."""

import random
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import Any

import numpy as np
from more_itertools import chunked
from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth import accounts
from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.imports import upstream
from treecreeper.annotator.imports.identity import Known, Matcher, Verdict
from treecreeper.annotator.imports.import_reports import ImportOptions, Record
from treecreeper.annotator.imports.upstream import Change
from treecreeper.annotator.models import aids
from treecreeper.annotator.sources import archives
from treecreeper.annotator.sources.formats import read_posts
from treecreeper.annotator.sources.posts import DOCUMENT, Post
from treecreeper.annotator.sources.pseudonyms import pseudonymise
from treecreeper.annotator.sources.reading import FileReading
from treecreeper.annotator.sources.sampling import Sample, language_of
from treecreeper.annotator.store import pacing
from treecreeper.annotator.store.fields import safe_name
from treecreeper.annotator.store.packing import pack, unpack
from treecreeper.annotator.store.tables import (
    GOLD,
    MODEL,
    SCRAMBLED_ABOVE,
    Annotation,
    Batch,
    SourceFile,
    State,
    Status,
    Tie,
    Tweet,
    now,
    user_layer,
)
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import layers, source_files, splits, tweets
from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.conllu import MalformedError
from treecreeper.ud.conventions.flags import check
from treecreeper.ud.copies import copy_key
from treecreeper.ud.tree import squeeze

_SPLIT_IN_NAME = re.compile(r"(?:^|[-_./])(train|dev|test)\.", re.IGNORECASE)
_BAD_LINES_SHOWN = 10_000


def staged_layer(batch: Batch) -> str:
    return f"{layers.STAGED}{batch.id}"


def target_layer(db: Session, name: str) -> str | None:
    """None for a person who gets an account when the batch is published."""
    return name if name in (GOLD, MODEL) else user_layer(user.id) if (user := accounts.find_user(db, name)) else None


class Staging:
    def __init__(self, db: CommittingSession, actor: Actor, batch: Batch, options: ImportOptions) -> None:
        self.db, self.actor, self.project, self.batch, self.options = db, actor, actor.project, batch, options
        self.record = Record(options=options)
        self.report, self.failures = self.record.report, list[str]()
        self.layer = target_layer(db, options.layer) or staged_layer(batch)
        self.position = int(db.scalar(select(func.max(Tweet.position)).filter_by(project_id=self.project.id)) or 0) + 1
        self.chance = random.Random(f"{self.project.secret} {self.position}")
        policy = self.project.policy
        self.percents = {
            "dev": policy.dev_percent if options.dev_percent is None else options.dev_percent,
            "test": policy.test_percent if options.test_percent is None else options.test_percent,
        }
        # The tweets of each file, by its name and whether it has trees.
        self.held: dict[tuple[str, bool], array[int]] = defaultdict(lambda: array("i"))

    def run(self, sources: Sequence[archives.Source]) -> Record:
        files: Iterable[tuple[str, Iterable[Post]]] = self._read(sources)
        if self.options.sample:
            files = self._sample(files, self.options.sample)
        for name, posts in files:
            _File(self, name).stage(posts if self.options.sample else filter(self._is_wanted, posts))
        if self.failures:
            raise UserError("\n".join([*self.failures, "Nothing was imported."]))
        if not (self.held or self.report.noted or self.report.passed_over):
            # No error, since an empty file is valid CoNLL-U.
            self.report.note([f"{sources[0][0]} holds no posts."])
        self._record_files()
        return self.record

    def _read(self, sources: Sequence[archives.Source]) -> Iterator[tuple[str, Iterator[Post]]]:
        name = None
        for name, stream in archives.unpack(sources):
            self.reading = reading = FileReading(self.options.text_column, self.options.id_column)
            yield safe_name(name), read_posts(name, stream, reading)
            self.report.passed_over += reading.passed_over
            if self.options.skip_invalid:
                self.report.invalid += len(reading.problems)
                self.report.note(f"{name}, {problem}" for problem in sorted(reading.problems))
            elif reading.problems:
                self.failures.append(str(MalformedError(name, sorted(reading.problems), _BAD_LINES_SHOWN)))
        if name is None:
            raise UserError(f"{sources[0][0]} holds no file of a kind that can be imported.")

    @property
    def is_doomed(self) -> bool:
        """The rest is then read only for its bad lines."""
        return not self.options.skip_invalid and bool(self.failures or self.reading.problems)

    def _why_unwanted(self, post: Post) -> str | None:
        db, project, options = self.db, self.project, self.options
        if options.language and language_of(post) != options.language:
            return "posts in other languages"
        least = options.romanised_percent
        if least and aids.romanised(db, project).percent_in_language(post.tokens()) < least:
            return "posts in other languages"
        if options.only_scrambled and aids.rate(db, project, [post.tokens()])[0] <= SCRAMBLED_ABOVE:
            return "posts in canonical order"
        return None

    def _is_wanted(self, post: Post) -> bool:
        if (reason := self._why_unwanted(post)) and not self.options.sample:
            self.report.passed_over[reason] += 1
        return not reason

    def _sample(self, files: Iterable[tuple[str, Iterable[Post]]], size: int) -> Iterator[tuple[str, Iterable[Post]]]:
        def key(post: Post) -> str:
            return copy_key(post.text) if self.options.drop_copies else f"{post.source_id} {post.text}"

        sample = Sample[tuple[str, Post]](size, self.options.seed)
        for name, posts in files:
            sample.draw(((key(post), (name, post)) for post in posts), lambda item: self._is_wanted(item[1]))
        self.report.note([f"Drew {len(sample.lots):,} of {sample.seen:,} posts with the seed {self.options.seed}."])
        for name, items in groupby(sample, lambda item: item[0]):
            yield name, (post for _, post in items)

    def _record_files(self) -> None:
        everywhere = np.concatenate([unpack(b""), *self.held.values()])
        for (name, has_trees), ids in self.held.items():
            layer = self.layer if has_trees else None
            before = source_files.last_held(self.db, self.project, name, layer)
            file = SourceFile(project_id=self.project.id, batch_id=self.batch.id, name=name, layer=layer)
            file.tweet_ids = pack(ids)
            self.db.add(file)
            if not has_trees:
                continue
            self.record.rearranged |= bool(ids) and before.tobytes() != file.tweet_ids
            whole = not (self.options.sample or self.options.filters or self.report.invalid)
            gone = before[~np.isin(before, everywhere)].tolist() if whole else []
            for chunk in chunked(gone, tweets.CHUNK):
                wanted = tweets.visible(self.project), Tweet.id.in_(chunk)
                left = self.db.scalars(select(Tweet.id).where(*wanted).order_by(Tweet.id)).all()
                self.report.deleted += len(left)
                self.report.note(f"Tweet {each} is no longer in {name}. It stays in the project." for each in left)


class _File:
    def __init__(self, run: Staging, name: str) -> None:
        self.run, self.db, self.name, self.report = run, run.db, name, run.report
        self.matcher = Matcher(run.db, run.project, run.position)
        self.split: str | None = run.options.split
        self.document: str | None = None

    def stage(self, posts: Iterable[Post]) -> None:
        run, stream = self.run, iter(posts)
        if not (first := next(stream, None)):
            return
        if first.tree and not self.split and (named := _SPLIT_IN_NAME.search(self.name)):
            self.split = named[1].lower()
        self.last_held = np.sort(source_files.last_held(self.db, run.project, self.name, run.layer))
        self.ids, start, stream = run.held[self.name, bool(first.tree)], run.position, chain([first], stream)
        for chunk in pacing.chunks(self.db, stream, tweets.CHUNK):
            if not run.is_doomed:
                self._stage(chunk)
        if self.split:
            run.record.fixed.append((start, run.position))

    def _about(self, post: Post, what: str) -> None:
        self.report.note([f"{self.name}, line {post.line}: {what}."])

    def _conflict(self, post: Post, what: str) -> None:
        self.report.conflicts += 1
        self._about(post, what)

    def _prepare(self, post: Post) -> dict[str, int]:
        if not post.tree and not self.run.options.keep_handles:
            post.text = pseudonymise(post.text, self.run.project.secret, post.handles)
        # Given splits need no help to keep a document together.
        if post.tree and not self.split:
            if post.tree.starts_document:
                self.document = f"document {self.run.batch.id} {self.name} {post.line}"
            post.ties |= {DOCUMENT: self.document} if self.document else {}
        return tweets.text_keys(post.text)

    def _stage(self, chunk: list[Post]) -> None:
        keys, run = [self._prepare(post) for post in chunk], self.run
        copies, wanted = set[int](), Tweet.copy_key.in_({key["copy_key"] for key in keys})
        if run.options.drop_copies:
            copies.update(self.db.scalars(select(Tweet.copy_key).where(Tweet.project_id == run.project.id, wanted)))
        new, known = list[tuple[int, Post, dict[str, int]]](), list[tuple[int, Post, Known]]()
        for place, (post, key, (verdict, row)) in enumerate(
            zip(chunk, keys, self.matcher.match(chunk, keys), strict=True)
        ):
            if verdict == Verdict.TAKEN_DOWN:
                self.report.passed_over["posts that were taken down"] += 1
            elif verdict == Verdict.OTHER_TEXT and row and not (post.tree and self._was_here(row)):
                self._conflict(post, f"the id {post.source_id} is here with another text")
            elif row and post.tree:
                known.append((place, post, row))
            elif row or verdict == Verdict.REPEATED:
                self.report.unchanged += 1
            elif key["copy_key"] in copies:
                self.report.passed_over["copies"] += 1
            else:
                if verdict == Verdict.NAMESAKE:
                    self._about(post, f"the id {post.source_id} is used again; both are kept")
                if run.options.drop_copies:
                    copies.add(key["copy_key"])
                new.append((place, post, key))
        places, incoming = self._compare(known) if known else ({}, [])
        trees = self._tree_rows([post for post, _ in incoming] + [post for _, post, _ in new if post.tree])
        ids = self._add_tweets(new)
        # Not before the tweets are rated, since the first write takes SQLite's only lock.
        run.batch.pseudonymised |= not (run.options.keep_handles or all(post.tree for post in chunk))
        # Gold and the model's trees of hidden tweets need no staging, which keeps the last transaction short.
        direct = run.layer if run.layer in (GOLD, MODEL) else staged_layer(run.batch)
        homes = [{"tweet_id": each, "layer": staged_layer(run.batch), "batch_id": run.batch.id} for _, each in incoming]
        homes += [{"tweet_id": each, "layer": direct, "batch_id": None} for each in ids if chunk[0].tree]
        layers.insert_many(self.db, map(dict.__or__, trees, homes), layers.IMPORT, run.actor.user_id)
        if ids:
            tweets.apply_policy(
                self.db, run.project, (Tweet.batch_id == run.batch.id) & (Tweet.position >= run.position)
            )
        commit(self.db)
        places |= {place: each for (place, *_), each in zip(new, ids, strict=True)}
        self.ids.extend(places[place] for place in sorted(places))
        run.position += len(ids)
        self.report.new += len(ids)

    def _was_here(self, row: Known) -> bool:
        place = self.last_held.searchsorted(np.int32(row.id))
        return bool(place < len(self.last_held) and self.last_held[place] == row.id)

    def _compare(self, known: list[tuple[int, Post, Known]]) -> tuple[dict[int, int], list[tuple[Post, int]]]:
        """The tweets that belong to the file, by their place in the chunk, and the trees to stage for them."""
        ids, report = [row.id for *_, row in known], self.report
        current = upstream.present(self.db, ids, self.run.layer)
        query = select(Annotation.tweet_id, Annotation.conllu).filter_by(layer=staged_layer(self.run.batch))
        staged = {each: block for each, block in self.db.execute(query.where(Annotation.tweet_id.in_(ids)))}
        places, incoming = {}, []
        for place, post, row in known:
            assert post.tree
            block, old, was_here = conllu.write(post.tree), current.get(row.id), self._was_here(row)
            change, other_text = old and old.change(block), squeeze(post.text) != squeeze(row.text)
            if staged.get(row.id) == block or (
                old and change == Change.NOT_UPSTREAM and (was_here or old.conllu == block)
            ):
                report.unchanged += 1
            elif row.status == Status.RETIRED or (other_text and tweets.is_reworded(row.text, row.text_key)):
                self._conflict(post, f"the lead has changed the text of tweet {row.id}, which is kept")
            elif row.id in staged or (old and change != Change.IN_STEP and not was_here):
                self._conflict(post, f"tweet {row.id} has another tree here, which is kept")
                continue
            else:
                incoming.append((post, row.id))
                report.added_trees += not old
                report.unchanged += change == Change.IN_STEP
                report.updated += change == Change.UPSTREAM
                self.run.record.rearranged |= change == Change.IN_STEP
                if change == Change.BOTH:
                    fate = (
                        "goes to adjudication" if self.run.layer == GOLD and not other_text else "is kept as it is here"
                    )
                    self.run.record.rearranged = True
                    self._conflict(post, f"tweet {row.id} has changed both here and in the file, and {fate}")
            places[place] = row.id
        return places, incoming

    def _tree_rows(self, posts: list[Post]) -> list[dict[str, Any]]:
        run, trees, rows = self.run, [post.tree for post in posts if post.tree], []
        for tree, flags in zip(trees, check(trees, run.project.scheme), strict=True):
            submitted = tree.is_complete and run.layer != MODEL
            row = layers.bulk_row(run.project, run.layer, tree, State.SUBMITTED if submitted else State.DRAFT)
            row["flagged"] = run.layer != MODEL and any(flag.severity == "error" for flag in flags)
            rows.append(
                row | {"blind_revision": 1 if submitted else None, "submitted_at": now() if submitted else None}
            )
        return rows

    def _given(self, post: Post) -> str | None:
        if not post.tree:
            return None
        partial = self.run.layer == GOLD and not post.tree.is_complete
        return conllu.write(post.tree if partial else post.tree.without_annotation())

    def _add_tweets(self, new: list[tuple[int, Post, dict[str, int]]]) -> list[int]:
        if not new:
            return []
        run, connection = self.run, self.db.connection()
        drawn = splits.draw(run.percents, [key["copy_key"] for *_, key in new], run.chance)
        owner = {"project_id": run.project.id}
        rows: list[dict[str, Any]] = [
            {
                **owner,
                "batch_id": run.batch.id,
                "position": position,
                "text": post.text,
                "source_id": post.source_id,
                "given": self._given(post),
                "split": self.split or split,
                "lot": run.chance.randrange(tweets.LOTS),
                **key,
            }
            for position, ((_, post, key), split) in enumerate(zip(new, drawn, strict=True), run.position)
        ]
        if "detector" in run.project.aids:
            ratings = aids.rate(self.db, run.project, [post.tokens() for _, post, _ in new])
            rows = [row | {"scrambled": rating} for row, rating in zip(rows, ratings, strict=True)]
        ids = [each for _, each in sorted(connection.execute(insert(Tweet).returning(Tweet.position, Tweet.id), rows))]
        if ties := [
            owner | {"tweet_id": each, "kind": kind, "key": key}
            for each, (_, post, _) in zip(ids, new, strict=True)
            for kind, key in post.ties.items()
        ]:
            connection.execute(insert(Tie), ties)
        return ids
