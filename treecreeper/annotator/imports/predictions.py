"""Finds the project's posts in a file of another parser's sentences, by their text."""

import pickle
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, chain, islice
from tempfile import TemporaryFile
from typing import IO, NamedTuple
from unicodedata import normalize

from more_itertools import chunked
from sqlalchemy import exists, or_, select
from sqlalchemy.orm import InstrumentedAttribute

from treecreeper.annotator.imports.file_staging import BatchUnderWay
from treecreeper.annotator.sources import pseudonyms
from treecreeper.annotator.sources.posts import Post, is_lasting
from treecreeper.annotator.store.tables import MODEL, Annotation, Tweet
from treecreeper.annotator.treebank import tweets
from treecreeper.ud.editing.gathering import Piece, as_post, pieces
from treecreeper.ud.tree import squeeze

_MOST_PIECES, _WINDOW = 25, 500
_LEFT_OUT = "sentences that are in no post"
_BY_A_MODEL = exists().where(
    Annotation.tweet_id == Tweet.id, Annotation.layer == MODEL, Annotation.model_number.is_not(None)
)
# A file that has none of these is a treebank of its own, whose trees become tweets.
_AWAITS_PREDICTIONS = or_(Tweet.given.is_(None), _BY_A_MODEL)
_KeyColumn = InstrumentedAttribute[int] | InstrumentedAttribute[int | None]


class _Line(NamedTuple):
    piece: Piece
    post: Post
    # Without spaces: as it stands, with pseudonyms, and with its accents in either form, as parsers normalise them.
    spellings: tuple[str, ...]


class _Known(NamedTuple):
    id: int
    text: str
    source_id: str | None
    awaits_predictions: bool


def _unpickled(file: IO[bytes]) -> Iterator[Post]:
    """Only what this process has just written."""
    file.seek(0)
    with suppress(EOFError):
        while True:
            yield pickle.load(file)


class Predictions:
    """For one file."""

    def __init__(self, run: BatchUnderWay, name: str) -> None:
        self.run, self.name = run, name
        self.claimed: set[int] = set()
        marked = select(Tweet.id).where(Tweet.project_id == run.project.id, Tweet.original_key.is_not(None))
        self.has_marked_posts = bool(run.db.scalar(marked.limit(1)))

    def _lines(self, posts: Iterable[Post]) -> Iterator[_Line]:
        name = self.run.hiding.pseudonyms.name
        for post in posts:
            for piece in pieces(post.tokens()):
                hidden = pseudonyms.replaced(piece.text, pseudonyms.real_addresses(piece.text), name)
                forms = piece.text, hidden, normalize("NFC", hidden), normalize("NFD", hidden)
                yield _Line(piece, post, tuple(map(squeeze, forms)))

    def _keys(self, lines: Sequence[_Line]) -> list[tuple[int, int]]:
        """For each run from the first of these lines, its length and the keys that its text may have."""
        joins = map(accumulate, set(zip(*(line.spellings for line in lines), strict=True)))
        runs = {run for texts in joins for run in enumerate(texts, 1)}
        return [(length, tweets.key_of(text)) for length, text in runs]

    def _original_keys(self, lines: Sequence[_Line]) -> list[tuple[int, int]]:
        """Only the platform knew that “Maria Rossi” is a mention, so the pseudonyms cannot be made again."""
        texts = accumulate(line.piece.text for line in lines if self.has_marked_posts)
        return list(enumerate(map(self.run.hiding.original_key, texts), 1))

    def _tweets_by(self, column: _KeyColumn, keys: Iterable[list[tuple[int, int]]]) -> dict[int, deque[_Known]]:
        found = defaultdict[int, deque[_Known]](deque)
        query = select(column, Tweet.id, Tweet.text, Tweet.source_id, _AWAITS_PREDICTIONS)
        query = query.where(Tweet.project_id == self.run.project.id, tweets.visible(self.run.project, by_id=True))
        for chunk in chunked({key for each in keys for _, key in each}, tweets.CHUNK):
            for key, *cells in sorted(self.run.db.execute(query.where(column.in_(chunk)))):
                assert key is not None
                found[key].append(_Known._make(cells))
        return found

    def _has_free(self, found: deque[_Known] | None) -> bool:
        """Drops the claimed tweets from the front. A tweet may have been claimed by its other key."""
        while found and found[0].id in self.claimed:
            found.popleft()
        return bool(found)

    def _runs(self, lines: Iterator[_Line]) -> Iterator[tuple[list[_Line], _Known | None]]:
        """Each longest run of lines that spells a tweet, and each line that is in none."""
        window: list[_Line] = []
        while window := window + list(islice(lines, _WINDOW + _MOST_PIECES - len(window))):
            starts = range(min(len(window), _WINDOW))
            stretches = [window[start : start + _MOST_PIECES] for start in starts]
            keys, originals = [*map(self._keys, stretches)], [*map(self._original_keys, stretches)]
            found = self._tweets_by(Tweet.text_key, keys) | self._tweets_by(Tweet.original_key, originals)
            start = 0
            while start in starts:
                free = (each for each in keys[start] + originals[start] if self._has_free(found.get(each[1])))
                length, key = max(free, default=(1, None))
                if known := None if key is None else found[key].popleft():
                    self.claimed.add(known.id)
                yield window[start : start + length], known
                start += length
            window = window[start:]

    def _shows_posts(self, posts: Iterator[Post], seen: IO[bytes]) -> bool:
        """Reads on until a tweet that awaits predictions is found, and keeps in `seen` what it has read."""

        def noted() -> Iterator[Post]:
            for post in posts:
                pickle.dump(post, seen)
                yield post

        is_found = any(known and known.awaits_predictions for _, known in self._runs(self._lines(noted())))
        self.claimed.clear()
        return is_found

    def _as_posts(self, posts: Iterable[Post]) -> Iterator[Post]:
        report = self.run.record.report
        report.warn(f"{self.name} has predictions. They replace the pre-annotation of tweets that nobody has touched.")
        for lines, known in self._runs(self._lines(posts)):
            post = lines[0].post
            if not known:
                report.passed_over[_LEFT_OUT] += 1
                report.note([f"{self.name}, line {post.line}: left out, as no post of the project has this sentence."])
            elif len(lines) == 1 and lines[0].piece.is_whole and _is_found_as_it_is(post, known):
                yield post
            else:
                tree = as_post([line.piece for line in lines], known.text)
                tree.set_comment("sent_id", f"t{known.id}", first=True)
                yield replace(post, text=known.text, source_id=tree.source_id, tree=tree)

    def gathered(self, posts: Iterator[Post]) -> Iterator[Post]:
        """A tree for each of the project's posts that the file has. A file that has none is left as it is."""
        if not self.run.db.scalar(
            select(Tweet.id).where(tweets.visible(self.run.project), _AWAITS_PREDICTIONS).limit(1)
        ):
            yield from posts
            return
        with TemporaryFile() as seen:
            shows_posts = self._shows_posts(posts, seen)
            whole = chain(_unpickled(seen), posts)
            yield from self._as_posts(whole) if shows_posts else whole


def _is_found_as_it_is(post: Post, known: _Known) -> bool:
    """Whether the tree was made for this tweet, as an export is. Then it is kept byte for byte."""
    is_named = post.source_id in (f"t{known.id}", known.source_id) and is_lasting(post.source_id)
    return is_named and squeeze(post.text) == squeeze(known.text)
