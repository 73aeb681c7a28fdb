"""What a project's gold trees have settled for each form: its tokens, lemma, tag and features.

A row counts only while its tree is finished gold at the revision that was read. So gold that is changed or withdrawn,
in whatever way, stops counting at once, and reading its new version can wait for a worker.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cache, lru_cache

from pydantic import TypeAdapter
from sqlalchemy import (
    JSON,
    Select,
    and_,
    bindparam,
    delete,
    func,
    insert,
    literal_column,
    select,
    text,
    update,
)
from sqlalchemy.orm import Session

from treecreeper.annotator.store import pacing
from treecreeper.annotator.store.home import UNSYNCED
from treecreeper.annotator.store.tables import (
    GOLD,
    MODEL,
    Annotation,
    Batch,
    Revision,
    SettledForm,
    Status,
    StoredProbabilities,
    Tweet,
)
from treecreeper.annotator.store.tables.trees import UNLEARNED
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.parser.suggestions.settling import tag_certainties
from treecreeper.ud import conllu
from treecreeper.ud.conventions.precedents import Analysis, Precedent, Precedents, precedents_in
from treecreeper.ud.tree import Tree

# Only a form's newest precedents are read, so that a lookup costs the same in a treebank of any size.
NEWEST = 20
_TREES_AT_ONCE = 50
_RECORD = TypeAdapter(Precedent)
_read_record = lru_cache(maxsize=20_000)(_RECORD.validate_json)
_FOR_TRAINING = and_(Tweet.split == "train", ~Tweet.held_back)
_NO_HORIZON = 2**31 - 1


def horizon(db: Session) -> int:
    """A mark of the present. A later lookup with it leaves out the gold that was made meanwhile."""
    return db.scalar(select(func.max(Revision.id))) or 0


@cache
def _lookup(dialect: str, *, held_out: bool) -> Select[str, str]:
    """One small query for any number of forms, which come as a JSON list. Building it takes longer than running it."""
    listed = bindparam("forms", type_=JSON)
    rows = func.json_each(listed) if dialect == "sqlite" else func.json_array_elements_text(listed)
    forms = rows.table_valued("value", name="forms")
    newest = (
        select(SettledForm.record)
        .join(Annotation, Annotation.id == SettledForm.annotation_id)
        .join(Tweet, Tweet.id == Annotation.tweet_id)
        .where(
            SettledForm.project_id == bindparam("project"),
            SettledForm.form == forms.c.value,
            SettledForm.held_out == held_out,
            SettledForm.revision_id <= bindparam("horizon"),
            Annotation.learned == Annotation.revision,
            Annotation.layer == GOLD,
            Tweet.status != Status.RETIRED,
            select(Batch.published).where(Batch.id == Tweet.batch_id).scalar_subquery(),
            Tweet.id != bindparam("tweet"),
            Tweet.copy_key != bindparam("copy_key"),
            *([] if held_out else [_FOR_TRAINING]),
        )
        .order_by(SettledForm.revision_id.desc())
        .limit(literal_column(str(NEWEST)))
        .correlate(forms)
        .subquery()
    )
    # SQLite has no lateral join, so each form's records come as the lines of one text.
    return select(forms.c.value, select(func.aggregate_strings(newest.c.record, "\n")).scalar_subquery())


def precedents(db: Session, tweet: Tweet, forms: Iterable[str], until: int | None = None) -> Precedents:
    """How other tweets' gold trees have these forms. `until` is an earlier `horizon`.

    The tweet's own gold tree and those of its copies are left out, as annotation may be blind. A tweet that may be
    trained on learns nothing from dev and test tweets.
    """
    is_held_out = tweet.split != "train" or tweet.held_back
    common = {"project": tweet.project_id, "tweet": tweet.id, "copy_key": tweet.copy_key}
    common["horizon"] = _NO_HORIZON if until is None else until
    found: dict[str, Counter[Precedent]] = defaultdict(Counter)
    connection, values = db.connection(), common | {"forms": sorted(set(forms))}
    for held_out in {False, is_held_out}:
        for form, records in connection.execute(_lookup(connection.dialect.name, held_out=held_out), values).all():
            if records:
                found[form].update(map(_read_record, records.split("\n")))
    return dict(found)


def analyses(db: Session, tweet: Tweet, forms: Iterable[str]) -> dict[str, Counter[Analysis]]:
    """For each form that gold has as a word: its analyses, and the number of recent trees with each."""
    found: dict[str, Counter[Analysis]] = defaultdict(Counter)
    for form, counts in precedents(db, tweet, forms).items():
        for precedent, count in counts.items():
            if precedent.analysis:
                found[form][precedent.analysis] += count
    return dict(found)


def _proposals(db: Session, tweet_ids: Collection[int]) -> dict[int, tuple[Tree, list[float]]]:
    """The model's trees, and its probabilities for their tags."""
    query = select(Annotation.tweet_id, Annotation.conllu, StoredProbabilities.packed)
    query = query.outerjoin(StoredProbabilities, StoredProbabilities.tweet_id == Annotation.tweet_id)
    found = {}
    for tweet_id, block, packed in db.execute(
        query.where(Annotation.tweet_id.in_(tweet_ids), Annotation.layer == MODEL)
    ):
        tree = conllu.read_tree(block)
        found[tweet_id] = tree, tag_certainties(tree, Probabilities.from_bytes(packed) if packed else None)
    return found


def learn(db: Session, tweet_ids: Collection[int]) -> None:
    """Read those of these tweets' gold trees that are new or changed."""
    # Marking them first takes the lock, so no redaction can come between reading a tree and storing its forms.
    marking = update(Annotation).where(Annotation.tweet_id.in_(tweet_ids), text(UNLEARNED))
    marking = marking.values(learned=Annotation.revision)
    if not (ids := db.scalars(marking.returning(Annotation.id), execution_options=UNSYNCED).all()):
        return
    db.execute(delete(SettledForm).where(SettledForm.annotation_id.in_(ids)), execution_options=UNSYNCED)
    proposals = _proposals(db, tweet_ids)
    owners = Annotation.project_id, Annotation.id, Revision.id, ~_FOR_TRAINING
    trees = select(Tweet.id, Annotation.conllu, *owners).select_from(Annotation).join(Tweet).join(Revision)
    trees = trees.where(Annotation.id.in_(ids), Revision.number == Annotation.revision)
    rows = []
    for tweet_id, block, *owner in db.execute(trees).all():
        shared = dict(zip(("project_id", "annotation_id", "revision_id", "held_out"), owner, strict=True))
        for form, precedent in precedents_in(conllu.read_tree(block), *proposals.get(tweet_id, (None, []))):
            rows.append(shared | {"form": form, "record": _RECORD.dump_json(precedent).decode()})
    if rows:
        db.connection().execute(insert(SettledForm), rows)


def catch_up(db: CommittingSession, most: int = 500) -> int:
    """Read the newest gold trees that came in bulk, in any project. Gives their number."""
    is_published = select(Batch.published).join(Tweet).where(Tweet.id == Annotation.tweet_id).scalar_subquery()
    query = select(Annotation.tweet_id).where(text(UNLEARNED), is_published).order_by(Annotation.id.desc())
    waiting = db.scalars(query.limit(most)).all()
    for chunk in pacing.chunks(db, waiting, _TREES_AT_ONCE):
        learn(db, chunk)
        commit(db)
    return len(waiting)


def forget(db: Session, annotation: Annotation) -> None:
    """For a tree whose words are rewritten in place."""
    db.execute(update(Annotation).filter_by(id=annotation.id).values(learned=0))
    db.execute(delete(SettledForm).filter_by(annotation_id=annotation.id))
