"""Writes one file into a batch that is not published: its new posts, and the trees that it has for known ones."""

import random
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sqlalchemy import func, insert, select

from treecreeper.annotator.auth import accounts
from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.imports import upstream
from treecreeper.annotator.imports.hiding import Candidate, Hiding
from treecreeper.annotator.imports.identity import Known, Matcher, Verdict
from treecreeper.annotator.imports.import_reports import ImportOptions, Record
from treecreeper.annotator.imports.upstream import Change
from treecreeper.annotator.models import aids
from treecreeper.annotator.sources.posts import DOCUMENT, Post
from treecreeper.annotator.store.packing import unpack
from treecreeper.annotator.store.tables import (
    GOLD,
    MODEL,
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
from treecreeper.annotator.treebank.source_files import Ids
from treecreeper.ud import conllu
from treecreeper.ud.conventions.flags import check
from treecreeper.ud.tree import squeeze


def staged_layer(batch: Batch) -> str:
    return f"{layers.STAGED}{batch.id}"


class BatchUnderWay:
    """What the files of one import share."""

    def __init__(self, db: CommittingSession, actor: Actor, batch: Batch, options: ImportOptions) -> None:
        self.db, self.actor, self.project, self.batch, self.options = db, actor, actor.project, batch, options
        self.record = Record(options=options)
        self.layer = self._target_layer(options.layer)
        self.hiding = Hiding(db, self.project, options)
        self.position = int(db.scalar(select(func.max(Tweet.position)).filter_by(project_id=self.project.id)) or 0) + 1
        self.chance = random.Random(f"{self.project.secret} {self.position}")
        policy = self.project.policy
        self.percents = {
            "dev": policy.dev_percent if options.dev_percent is None else options.dev_percent,
            "test": policy.test_percent if options.test_percent is None else options.test_percent,
        }
        files = source_files.published(db, self.project)
        self.tree_files, self.post_files = source_files.latest(files, self.layer), source_files.latest(files, None)

    def _target_layer(self, name: str) -> str:
        """A person who has no account gets one only when the batch is published."""
        if name in (GOLD, MODEL):
            return name
        user = accounts.find_user(self.db, name)
        return user_layer(user.id) if user else staged_layer(self.batch)


@dataclass(slots=True)
class _Entry:
    candidate: Candidate
    keys: dict[str, int]
    verdict: Verdict
    known: Known | None
    # Set once it is certain that the file holds this tweet.
    tweet_id: int | None = field(default=None, init=False)

    @property
    def post(self) -> Post:
        return self.candidate.post


def _holds(ordered: Ids, tweet_id: int) -> bool:
    place = ordered.searchsorted(np.int32(tweet_id))
    return bool(place < len(ordered) and ordered[place] == tweet_id)


def _ordered_ids(files: Iterable[SourceFile]) -> Ids:
    return np.sort(source_files.joined(unpack(file.tweet_ids) for file in files))


class FileStaging:
    def __init__(self, run: BatchUnderWay, name: str, *, has_trees: bool) -> None:
        self.run, self.db, self.report, self.name, self.has_trees = run, run.db, run.record.report, name, has_trees
        self.matcher = Matcher(run.db, run.project, run.position)
        self.split = run.options.split or (source_files.split_in_name(name) if has_trees else None)
        # The tweets that the file holds, in its order.
        self.ids = array("i")
        self.earlier = source_files.earlier_version(run.tree_files, name) if has_trees else run.post_files.get(name)
        self.last_held = _ordered_ids([self.earlier] if self.earlier else [])
        self.is_first_chunk = True
        self.document: str | None = None
        self.replacing = has_trees and run.options.replace_addresses
        if self.earlier and self.earlier.pseudonymised and not self.replacing:
            self.replacing = True
            self.report.warn(f"Addresses are replaced by pseudonyms, as at the last import of {self.earlier.name}.")

    @cached_property
    def _in_other_splits(self) -> Ids:
        """The tweets of this treebank's files for other splits."""
        treebank, files = source_files.treebank_in_name(self.name), self.run.tree_files
        with_split = [name for name in files if source_files.split_in_name(name)]
        return _ordered_ids(files[name] for name in with_split if source_files.treebank_in_name(name) == treebank)

    def _about(self, post: Post, what: str) -> None:
        self.report.note([f"{self.name}, line {post.line}: {what}."])

    def _conflict(self, post: Post, what: str) -> None:
        self.report.conflicts += 1
        self._about(post, what)

    def _candidate(self, post: Post) -> Candidate:
        if not post.tree:
            return self.run.hiding.of_post(post)
        # Given splits need no help to keep a document together.
        if post.tree.starts_document and not self.split:
            self.document = f"document {self.run.batch.id} {self.name} {post.line}"
        if self.document:
            post.ties[DOCUMENT] = self.document
        return self.run.hiding.of_tree(post, replacing=self.replacing)

    def _matched(self, chunk: Sequence[Post]) -> list[_Entry]:
        candidates = [self._candidate(post) for post in chunk]
        keys = [tweets.text_keys(each.post.text) for each in candidates]
        forms = self.run.hiding.as_known(candidates)
        form_keys = [
            own if form is each.post else tweets.text_keys(form.text)
            for each, own, form in zip(candidates, keys, forms, strict=True)
        ]
        matches = self.matcher.match(forms, form_keys)
        return [_Entry(each, own, *match) for each, own, match in zip(candidates, keys, matches, strict=True)]

    def _confirm_earlier_version(self, entries: Sequence[_Entry]) -> None:
        """A file of another name is the same file only if its start shares most of its texts."""
        if not self.earlier or self.earlier.name == self.name:
            return
        same = [e for e in entries if e.known and e.verdict == Verdict.KNOWN and _holds(self.last_held, e.known.id)]
        if same and 2 * len(same) >= min(len(entries), len(self.last_held)):
            self.report.warn(f"{self.name} is taken for a new version of {self.earlier.name}.")
        else:
            self.earlier, self.last_held = None, _ordered_ids([])

    def _sort_out(self, entries: Sequence[_Entry]) -> tuple[list[_Entry], list[_Entry]]:
        """The new posts, and the trees of known tweets. The rest only count."""
        run, new, known = self.run, list[_Entry](), list[_Entry]()
        copies = set[int]()
        if run.options.drop_copies:
            wanted = Tweet.project_id == run.project.id, Tweet.copy_key.in_({e.keys["copy_key"] for e in entries})
            copies.update(self.db.scalars(select(Tweet.copy_key).where(*wanted)))
        for entry, is_removed in zip(entries, run.hiding.are_removed([e.candidate for e in entries]), strict=True):
            post, row = entry.post, entry.known
            if row and entry.verdict == Verdict.OTHER_TEXT and not (post.tree and _holds(self.last_held, row.id)):
                self._conflict(post, f"the id {post.source_id} is here with another text")
            elif row and post.tree:
                known.append(entry)
            elif row:
                self.report.unchanged += 1
                entry.tweet_id = row.id
                run.record.rearranged |= not _holds(self.last_held, row.id)
            elif entry.verdict == Verdict.REPEATED:
                self.report.unchanged += 1
            elif is_removed:
                self.report.passed_over["posts that were taken down"] += 1
            elif entry.keys["copy_key"] in copies:
                self.report.passed_over["copies"] += 1
            else:
                if entry.verdict == Verdict.NAMESAKE:
                    self._about(post, f"the id {post.source_id} is used again; both are kept")
                if run.options.drop_copies:
                    copies.add(entry.keys["copy_key"])
                new.append(entry)
        return new, known

    def stage(self, chunk: Sequence[Post]) -> None:
        run, entries = self.run, self._matched(chunk)
        if self.is_first_chunk:
            self._confirm_earlier_version(entries)
            self.is_first_chunk = False
        new, known = self._sort_out(entries)
        incoming = self._compare(known) if known else []
        # The slow work comes before the first write, which takes SQLite's only lock.
        incoming_trees, new_trees = self._tree_rows(incoming), self._tree_rows(new)
        self._add_tweets(new)
        run.batch.pseudonymised |= not (run.options.keep_handles or self.has_trees)
        staged = staged_layer(run.batch)
        for entry, row in zip(incoming, incoming_trees, strict=True):
            row |= {"tweet_id": entry.tweet_id, "layer": staged, "batch_id": run.batch.id}
        # Gold and the model's trees of hidden tweets need no staging, which keeps the last transaction short.
        direct = run.layer if run.layer in (GOLD, MODEL) else staged
        for entry, row in zip(new, new_trees, strict=self.has_trees):
            row |= {"tweet_id": entry.tweet_id, "layer": direct, "batch_id": None}
        layers.insert_many(self.db, incoming_trees + new_trees, layers.IMPORT, run.actor.user_id)
        if new:
            added = (Tweet.batch_id == run.batch.id) & (Tweet.position >= run.position)
            tweets.apply_policy(self.db, run.project, added)
        commit(self.db)
        for entry in new:
            run.hiding.account_for(entry.candidate, entry.tweet_id or 0, self.report)
        self.ids.extend(entry.tweet_id for entry in entries if entry.tweet_id)
        run.position += len(new)
        self.report.new += len(new)

    def _came_from_here(self, post: Post, row: Known) -> bool:
        """From this file, or under the same id from the file of another split."""
        if _holds(self.last_held, row.id):
            return True
        is_same = bool(self.split and post.source_id) and post.source_id == row.source_id
        return is_same and _holds(self._in_other_splits, row.id)

    def _open_to_predictions(self, ids: Sequence[int]) -> set[int]:
        """As with a new model, the tweets that nobody has touched."""
        if self.run.layer != MODEL:
            return set()
        return set(self.db.scalars(select(Tweet.id).where(Tweet.id.in_(ids), ~tweets.is_touched())))

    def _compare(self, known: Sequence[_Entry]) -> list[_Entry]:
        """Returns those whose trees are to be staged."""
        ids = [entry.known.id for entry in known if entry.known]
        current = upstream.present(self.db, ids, self.run.layer)
        query = select(Annotation.tweet_id, Annotation.conllu).filter_by(layer=staged_layer(self.run.batch))
        staged = {each: block for each, block in self.db.execute(query.where(Annotation.tweet_id.in_(ids)))}
        replaceable = self._open_to_predictions(ids)
        incoming = []
        for entry in known:
            post, row = entry.post, entry.known
            assert post.tree
            assert row
            block, old, from_here = conllu.write(post.tree), current.get(row.id), self._came_from_here(post, row)
            change = old.change(block) if old else None
            other_text = squeeze(post.text) != squeeze(row.text)
            is_replaceable = row.id in replaceable and not other_text
            is_as_before = old and change == Change.NOT_UPSTREAM and (from_here or old.is_written_as(block))
            if is_as_before or staged.get(row.id) == block:
                self.report.unchanged += 1
            elif row.status == Status.RETIRED or (other_text and tweets.is_reworded(row.text, row.text_key)):
                self._conflict(post, f"the lead has changed the text of tweet {row.id}, which is kept")
            elif row.id in staged or (old and change != Change.IN_STEP and not from_here and not is_replaceable):
                self._conflict(post, f"tweet {row.id} has another tree here, which is kept")
                continue
            else:
                incoming.append(entry)
                self._count(post, row, change, other_text=other_text)
            entry.tweet_id = row.id
        return incoming

    def _count(self, post: Post, row: Known, change: Change | None, *, other_text: bool) -> None:
        if change is None:
            self.report.added_trees += 1
        elif change == Change.UPSTREAM:
            self.report.updated += 1
        elif change == Change.IN_STEP:
            self.report.unchanged += 1
        elif change == Change.BOTH:
            fate = "goes to adjudication" if self.run.layer == GOLD and not other_text else "is kept as it is here"
            self._conflict(post, f"tweet {row.id} has changed both here and in the file, and {fate}")
        self.run.record.rearranged |= change in (Change.IN_STEP, Change.BOTH)

    def _tree_rows(self, entries: Sequence[_Entry]) -> list[dict[str, Any]]:
        run, trees, rows = self.run, [entry.post.tree for entry in entries if entry.post.tree], []
        for tree, flags in zip(trees, check(trees, run.project.scheme), strict=True):
            submitted = tree.is_complete and run.layer != MODEL
            row = layers.bulk_row(run.project, run.layer, tree, State.SUBMITTED if submitted else State.DRAFT)
            row["flagged"] = run.layer != MODEL and any(flag.severity == "error" for flag in flags)
            row["blind_revision"], row["submitted_at"] = (1, now()) if submitted else (None, None)
            rows.append(row)
        return rows

    def _given(self, post: Post) -> str | None:
        if not post.tree:
            return None
        declared = [attribute.name for attribute in self.run.project.scheme.attributes]
        partial = self.run.layer == GOLD and not post.tree.is_complete
        return conllu.write(post.tree if partial else post.tree.without_annotation(declared))

    def _add_tweets(self, new: Sequence[_Entry]) -> None:
        if not new:
            return
        run = self.run
        drawn = splits.draw(run.percents, [entry.keys["copy_key"] for entry in new], run.chance)
        rows: list[dict[str, Any]] = [
            {
                "project_id": run.project.id,
                "batch_id": run.batch.id,
                "position": position,
                "text": entry.post.text,
                "source_id": entry.post.source_id,
                "given": self._given(entry.post),
                "split": self.split or split,
                "lot": run.chance.randrange(tweets.LOTS),
                "original_key": entry.candidate.original_key,
                **entry.keys,
            }
            for position, (entry, split) in enumerate(zip(new, drawn, strict=True), run.position)
        ]
        if "detector" in run.project.aids:
            ratings = aids.rate(self.db, run.project, [entry.post.tokens() for entry in new])
            rows = [row | {"scrambled": rating} for row, rating in zip(rows, ratings, strict=True)]
        connection = self.db.connection()
        inserted = sorted(connection.execute(insert(Tweet).returning(Tweet.position, Tweet.id), rows))
        for entry, (_, tweet_id) in zip(new, inserted, strict=True):
            entry.tweet_id = tweet_id
        ties = [
            {"project_id": run.project.id, "tweet_id": entry.tweet_id, "kind": kind, "key": key}
            for entry in new
            for kind, key in entry.post.ties.items()
        ]
        if ties:
            connection.execute(insert(Tie), ties)
