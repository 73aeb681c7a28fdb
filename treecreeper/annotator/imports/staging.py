"""Reads files into a batch that is not published, in short transactions and flat memory."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby

import numpy as np
from more_itertools import chunked, peekable
from sqlalchemy import ColumnElement, select

from treecreeper.annotator.imports.file_staging import BatchUnderWay, FileStaging
from treecreeper.annotator.imports.import_reports import Record
from treecreeper.annotator.imports.predictions import Predictions
from treecreeper.annotator.models import aids
from treecreeper.annotator.sources import archives, languages
from treecreeper.annotator.sources.formats import read_posts
from treecreeper.annotator.sources.posts import Post
from treecreeper.annotator.sources.reading import FileReading
from treecreeper.annotator.sources.sampling import Sample
from treecreeper.annotator.store import pacing
from treecreeper.annotator.store.fields import safe_name
from treecreeper.annotator.store.packing import pack, unpack
from treecreeper.annotator.store.tables import MODEL, SCRAMBLED_ABOVE, SourceFile, Tweet
from treecreeper.annotator.treebank import source_files, tweets
from treecreeper.errors import UserError
from treecreeper.ud.conllu import MalformedError
from treecreeper.ud.copies import copy_key

_BAD_LINES_SHOWN = 10_000
Files = Iterable[tuple[str, Iterable[Post]]]


class Staging:
    def __init__(self, run: BatchUnderWay) -> None:
        self.run, self.db, self.project, self.options = run, run.db, run.project, run.options
        self.record, self.report = run.record, run.record.report
        self.failures: list[str] = []
        self.reading = FileReading()
        # By name, and whether it has trees. An upload can have two files of one name.
        self.files: dict[tuple[str, bool], SourceFile] = {}

    def stage(self, sources: Sequence[archives.Source]) -> Record:
        files = self._read(sources)
        for name, posts in self._sample(files, self.options.sample) if self.options.sample else self._filter(files):
            self._stage_file(name, posts)
        if self.failures:
            raise UserError("\n".join([*self.failures, "Nothing was imported."]))
        if not (self.files or self.report.noted or self.report.passed_over):
            # No error, since an empty file is valid CoNLL-U.
            self.report.note([f"{sources[0][0]} holds no posts."])
        self._record_files()
        return self.record

    def _read(self, sources: Sequence[archives.Source]) -> Files:
        name, options, account = None, self.options, self.reading.account
        for name, stream in archives.unpack(sources):
            self.reading = reading = FileReading(options.text_column, options.id_column, options.encoding, account)
            yield safe_name(name), read_posts(name, stream, reading)
            self.report.passed_over += reading.passed_over
            if self.options.skip_invalid:
                self.report.invalid += len(reading.problems)
                self.report.note(f"{name}, {problem}" for problem in sorted(reading.problems))
            elif reading.problems:
                self.failures.append(str(MalformedError(name, sorted(reading.problems), _BAD_LINES_SHOWN)))
        if name is None:
            raise UserError(f"{sources[0][0]} holds no file of a kind that can be imported.")

    def _why_unwanted(self, post: Post) -> tuple[str, str | None] | None:
        """What it is counted among, and what a note of its own calls it."""
        db, project, options = self.db, self.project, self.options
        if post.is_cut and not options.keep_truncated:
            return "truncated posts", "truncated"
        if options.language and (other := languages.other_language(post, options.language)):
            return "posts in other languages", languages.name_of(other)
        least = options.romanised_percent
        if least and aids.romanised(db, project).percent_in_language(post.tokens()) < least:
            return "posts in other languages", None
        if options.only_scrambled and aids.rate(db, project, [post.tokens()])[0] <= SCRAMBLED_ABOVE:
            return "posts in canonical order", None
        return None

    def _is_wanted(self, name: str, post: Post) -> bool:
        if not (unwanted := self._why_unwanted(post)):
            return True
        reason, label = unwanted
        self.report.passed_over[reason] += 1
        if label:
            # No text: a takedown could not reach it in the report.
            source_id = f", id {post.source_id}" if post.source_id else ""
            self.report.note([f"{name}, line {post.line}{source_id}: left out as {label}."])
        return False

    def _filter(self, files: Files) -> Files:
        return ((name, filter(partial(self._is_wanted, name), posts)) for name, posts in files)

    def _sample(self, files: Files, size: int) -> Files:
        def key(post: Post) -> str:
            # As version 0.1.0 read them, so that a seed draws what it always drew.
            source_id, text = post.written_id or post.source_id, post.written_text or post.text
            return copy_key(post.text) if self.options.drop_copies else f"{source_id} {text}"

        sample = Sample[tuple[str, Post]](size, self.options.seed)
        for name, posts in files:
            sample.draw(((key(post), (name, post)) for post in posts), lambda item: not self._why_unwanted(item[1]))
        self.report.note([f"Drew {len(sample.lots):,} of {sample.seen:,} posts with the seed {self.options.seed}."])
        for name, items in groupby(sample, lambda item: item[0]):
            yield name, (post for _, post in items)

    def _stage_file(self, name: str, posts: Iterable[Post]) -> None:
        stream = peekable(posts)
        if stream and stream.peek().tree and self.run.layer == MODEL:
            stream = peekable(Predictions(self.run, name).gathered(stream))
        if not stream:
            return
        file = FileStaging(self.run, name, has_trees=bool(stream.peek().tree))
        start = self.run.position
        for chunk in pacing.chunks(self.db, stream, tweets.CHUNK):
            # After a bad line, the rest is read only for its other bad lines.
            if self.options.skip_invalid or not (self.failures or self.reading.problems):
                file.stage(chunk)
        if file.split:
            self.record.fixed.append((start, self.run.position))
        blank = SourceFile(project_id=self.project.id, batch_id=self.run.batch.id, name=name, tweet_ids=b"")
        stored = self.files.setdefault((name, file.has_trees), blank)
        stored.layer = self.run.layer if file.has_trees else None
        stored.former_name = file.earlier.name if file.earlier else None
        stored.pseudonymised = file.replacing
        stored.crlf = self.reading.line_ends == ["\r\n"]
        stored.tweet_ids += pack(file.ids)

    def _record_files(self) -> None:
        with_trees = [file for file in self.files.values() if file.layer]
        for file in with_trees:
            earlier = self.run.tree_files.get(file.name)
            is_same = earlier and (earlier.tweet_ids, earlier.crlf) == (file.tweet_ids, file.crlf)
            self.record.rearranged |= bool(file.tweet_ids) and not is_same
        new_versions = [file for file in with_trees if file.former_name]
        is_whole = not (self.options.sample or self.options.filters or self.report.invalid)
        if new_versions and is_whole:
            before = list(self.run.tree_files.values())
            after = list(source_files.latest([*before, *with_trees], self.run.layer).values())
            self._note_deletions(new_versions, after)
            self._note_moves(before, after)
        self.db.add_all(self.files.values())

    def _visible(self, ids: Iterable[int], *conditions: ColumnElement[bool]) -> list[int]:
        query = select(Tweet.id).where(tweets.visible(self.project, by_id=True), *conditions).order_by(Tweet.id)
        chunks = chunked(ids, tweets.CHUNK)
        return [each for chunk in chunks for each in self.db.scalars(query.where(Tweet.id.in_(chunk)))]

    def _note_deletions(self, new_versions: Iterable[SourceFile], after: Sequence[SourceFile]) -> None:
        anywhere = source_files.joined(unpack(file.tweet_ids) for file in after)
        for file in new_versions:
            before = unpack(self.run.tree_files[file.former_name or file.name].tweet_ids)
            gone = self._visible(before[~np.isin(before, anywhere)].tolist())
            self.report.deleted += len(gone)
            self.report.note(f"Tweet {each} is no longer in {file.name}. It stays in the project." for each in gone)

    def _note_moves(self, before: Sequence[SourceFile], after: Sequence[SourceFile]) -> None:
        if self.options.split:
            return
        for split, ids in source_files.moved(before, after).items():
            self.record.moves[split] = moving = self._visible(ids, Tweet.split != split)
            self.report.moved += len(moving)
            self.report.note(f"Tweet {each} is now in a {split} file, and moves to {split}." for each in moving)
