"""Gives tweets the model's tree, with the probabilities that the editor's suggestions come from."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, bindparam, delete, exists, func, insert, or_, select, update
from sqlalchemy.orm import Session, load_only

from treecreeper.annotator.models import aids, kept_rewrites, model_store, outside_parsers, scrambling
from treecreeper.annotator.store import pacing
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import (
    MODEL,
    Annotation,
    ModelVersion,
    Project,
    State,
    StoredProbabilities,
    Tweet,
)
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import layers, tweets
from treecreeper.parser.progress import Progress, Report, ignore
from treecreeper.parser.suggestions.probabilities import Probabilities, pack_all
from treecreeper.ud import conllu
from treecreeper.ud.tree import Tree

STAGE = "pre-annotation"
_CHUNK = 400
_WIDEST_WINDOW = 16 * _CHUNK
# By a tweet's id: its text, and the unannotated tree of that.
_Tokenized = dict[int, tuple[str, Tree]]


def _due(project: Project, number: int, *, by_id: bool = False) -> list[ColumnElement[bool]]:
    """Tweets without a model tree, and those whose tree is another version's and that nobody has touched.

    An imported model tree has no version, and stays.
    """
    own = Annotation.tweet_id == Tweet.id, Annotation.layer == MODEL
    outdated = exists().where(*own, Annotation.model_number != number) & ~tweets.is_touched()
    return [tweets.visible(project, by_id=by_id), or_(~exists().where(*own), outdated)]


def _uncertainty(tree: Tree, probabilities: Probabilities | None) -> float:
    """The expected number of wrong attachments for each word, with a short tweet counting for a little less."""
    if not probabilities:
        return 0
    wrong = len(tree.words) - probabilities.expected_right(tree.words)
    return wrong / (len(tree.words) + 3)


def _annotate(
    db: Session, project: Project, version: ModelVersion, chunk: list[Tweet], tokenized: _Tokenized
) -> list[tuple[Tree | None, Probabilities | None]]:
    """Without a tree where an outside parser has changed the text."""
    if version.origin == model_store.OUTSIDE:
        parsed = outside_parsers.annotate(db, project, version, chunk)
        aids.spell(db, project, [tree for tree in parsed if tree])
        return [(tree, None) for tree in parsed]
    model = model_store.model_of(db, version)
    trees = []
    for tweet in chunk:
        if tweet.given:
            trees.append(conllu.read_tree(tweet.given))
        else:
            text, tree = tokenized.get(tweet.id, (None, None))
            # The text may have been corrected since the window was read.
            trees.append(layers.label(tree if tree and text == tweet.text else model.tokenize([tweet.text])[0], tweet))
    aids.spell(db, project, trees)
    found = model.annotate_under(project.scheme, project.language, trees, with_probabilities=True)
    return list(zip(trees, found, strict=True))


def _like_lengths_together(
    db: Session, version: ModelVersion, due: list[ColumnElement[bool]], tokenized: _Tokenized
) -> Iterator[int]:
    """Only tweets of one length share a batch, so a whole window of raw posts is first added to `tokenized`.

    The first windows are narrow, as annotators may be waiting for them.
    """
    after, size = -1.0, _CHUNK
    query = select(Tweet.id, Tweet.position, Tweet.text, Tweet.given.is_(None)).where(*due).order_by(Tweet.position)
    while rows := db.execute(query.where(Tweet.position > after).limit(size)).all():
        lengths = {tweet_id: text.count(" ") + 1 for tweet_id, _, text, _ in rows}
        raw = [(tweet_id, text) for tweet_id, _, text, is_raw in rows if is_raw]
        if raw and version.origin != model_store.OUTSIDE:
            trees = model_store.model_of(db, version).tokenize([text for _, text in raw])
            for (tweet_id, text), tree in zip(raw, trees, strict=True):
                tokenized[tweet_id], lengths[tweet_id] = (text, tree), len(tree.words)
        yield from sorted(lengths, key=lengths.__getitem__)
        after, size = rows[-1].position, min(2 * size, _WIDEST_WINDOW)


def shard_starts(db: Session, project: Project, size: int) -> list[float]:
    """The position of every `size`th tweet that is due."""
    due = _due(project, model_store.get_version(db, project, project.model_number).number)
    return list(db.scalars(select(Tweet.position).where(*due).order_by(Tweet.position)).all()[::size])


def _in_use(project: Project) -> tuple[int | None, str | None]:
    """What decides the trees."""
    return project.model_number, project.aids.get("romanised")


def preannotate(db: CommittingSession, project: Project, report: Report = ignore, within: Sequence[float] = ()) -> int:
    """Safe to run again. `within` is a range of positions. Returns the number of tweets annotated."""
    used, version = _in_use(project), model_store.get_version(db, project, project.model_number)
    due, done = _due(project, version.number), 0
    due += [Tweet.position >= within[0], Tweet.position < within[1]] if within else []
    total = db.scalar(select(func.count(Tweet.id)).where(*due)) or 0
    report(Progress(STAGE, 0, total))
    refused: list[int] = []
    tokenized: _Tokenized = {}
    for ids in pacing.chunks(db, _like_lengths_together(db, version, due, tokenized), _CHUNK):
        # Another worker may have done some since the window was read.
        wanted = Tweet.id.in_(ids), *_due(project, version.number, by_id=True)
        query = select(Tweet).where(*wanted).options(load_only(Tweet.text, Tweet.given))
        chunk = list(db.scalars(query, execution_options={"populate_existing": True}))
        own_tokens = {each: tokenized.pop(each) for each in ids if each in tokenized}
        results = _annotate(db, project, version, chunk, own_tokens)
        refused += [tweet.id for tweet, (tree, _) in zip(chunk, results, strict=True) if not tree]
        all_packed = pack_all([probabilities for _, probabilities in results])
        prepared = {
            (tweet.id, tweet.text): (
                layers.bulk_row(project, MODEL, tree, State.DRAFT)
                | {"tweet_id": tweet.id, "model_number": version.number},
                packed,
                _uncertainty(tree, probabilities),
            )
            for tweet, (tree, probabilities), packed in zip(chunk, results, all_packed, strict=True)
            if tree
        }
        blocks = {tweet_id: str(row["conllu"]) for (tweet_id, _), (row, *_) in prepared.items()}
        rewritten = kept_rewrites.work_out(db, project, blocks)
        parses = (
            (tweet.id, tree, found) for tweet, (tree, found) in zip(chunk, results, strict=True) if tree and found
        )
        rated = scrambling.ratings(db, project, parses)
        if _in_use(lock(db, project)) != used:
            # These trees are those of a model that the lead has since replaced.
            commit(db)
            return preannotate(db, project, report, within)
        # Someone may have opened or reworded a tweet while the model ran.
        still_due = db.execute(select(Tweet.id, Tweet.text).where(*wanted).with_for_update(of=Tweet))
        _store(db, fresh := [prepared[key] for key in map(tuple, still_due) if key in prepared])
        stored = {row["tweet_id"] for row, *_ in fresh}
        kept_rewrites.store(db, project, rewritten, stored)
        if ratings := [{"id": each, "scrambled": rating} for each, rating in rated.items() if each in stored]:
            db.execute(update(Tweet), ratings)
        commit(db)
        done += len(fresh)
        report(Progress(STAGE, min(done, total), total))
    if refused:
        raise outside_parsers.changed_texts(refused, done)
    return done


def _store(db: Session, prepared: list[tuple[dict[str, Any], bytes | None, float]]) -> None:
    if not prepared:
        return
    rows = {row["tweet_id"]: row for row, _, _ in prepared}
    query = select(Annotation.id, Annotation.tweet_id, Annotation.revision)
    old = db.execute(query.where(Annotation.tweet_id.in_(rows), Annotation.layer == MODEL)).all()
    if old:
        db.execute(delete(StoredProbabilities).where(StoredProbabilities.tweet_id.in_(rows)))
        db.execute(update(Annotation), [rows.pop(o.tweet_id) | {"id": o.id, "revision": o.revision + 1} for o in old])
        layers.record_many(db, [each.id for each in old], STAGE, None)
    layers.insert_many(db, rows.values(), STAGE, None)
    if stored := [{"tweet_id": row["tweet_id"], "packed": packed} for row, packed, _ in prepared if packed]:
        db.connection().execute(insert(StoredProbabilities), stored)
    uncertainties = [{"tweet_id": row["tweet_id"], "uncertainty": value} for row, _, value in prepared]
    db.connection().execute(update(Tweet).where(Tweet.id == bindparam("tweet_id")), uncertainties)
