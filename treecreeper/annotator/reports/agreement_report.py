"""The agreement report, of a project or of files."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeVar

from more_itertools import chunked
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.tables import Annotation, Project, Revision, State, Tweet, user_layer
from treecreeper.annotator.team import people
from treecreeper.annotator.treebank import tweets
from treecreeper.settings import Settings
from treecreeper.ud import conllu
from treecreeper.ud.scoring.agreement import ASPECTS, Agreement, Aspect, Breakdown, Options, Pairing, Summary, pairings
from treecreeper.ud.scoring.comparison import compare
from treecreeper.ud.tree import Anchor, Tree

Result = TypeVar("Result")
# An annotation's id and one of its revision numbers. What it names never changes.
Version = tuple[int, int]
_DAILY_UP_TO = timedelta(days=31)


class Scope(Settings):
    batch: Number | None = None
    # Later fixes can follow a talk or a look at gold, so by default they do not count.
    submissions: Literal["first", "latest"] = "first"
    punctuation: bool = True
    non_syntactic: bool = True
    subtypes: bool = True

    @property
    def options(self) -> Options:
        return Options(self.punctuation, self.non_syntactic, self.subtypes)


class Submission(NamedTuple):
    tweet: int
    user: int
    annotation: int
    revision: int
    from_scratch: bool
    at: datetime


@dataclass(frozen=True)
class Report:
    overall: Summary
    pairs: dict[tuple[str, str], Summary]
    confusion: dict[Aspect, tuple[list[str], list[list[int]]]]
    by_relation: list[Breakdown]
    by_kind: list[Breakdown]
    # With and without pre-annotation, where some tweets had none.
    by_preannotation: dict[str, Summary]
    trend: dict[date, dict[str, float | None]]


def _in_scope(db: Session, project: Project, scope: Scope) -> list[ColumnElement[bool]]:
    conditions = [
        Annotation.project_id == project.id,
        Annotation.layer.in_([user_layer(user_id) for user_id in people.names(db, project)]),
        Annotation.tweet_id == Tweet.id,
        tweets.visible(project),
        ~Annotation.practice,
    ]
    return [*conditions, Tweet.batch_id == scope.batch] if scope.batch else conditions


def submissions(db: Session, project: Project, scope: Scope) -> dict[int, list[Submission]]:
    """The trees that count, by tweet, with the annotators always in the same order."""
    first = scope.submissions == "first"
    number = Annotation.blind_revision if first else Annotation.revision
    counts = (Annotation.state != State.SKIPPED) & number.is_not(None) if first else Annotation.state == State.SUBMITTED
    query = select(Tweet.id, Annotation.user_id, Annotation.id, number, Tweet.from_scratch, Annotation.submitted_at)
    rows = db.connection().execute(query.where(*_in_scope(db, project, scope), counts)).all()
    found = defaultdict(list)
    for row in sorted(map(Submission._make, rows)):
        found[row.tweet].append(row)
    return found


def not_blind(db: Session, project: Project, scope: Scope) -> int:
    """How many submitted trees the report leaves out for having no blind submission."""
    if scope.submissions == "latest":
        return 0
    left_out = Annotation.state == State.SUBMITTED, Annotation.blind_revision.is_(None)
    return db.execute(select(func.count(Annotation.id)).where(*_in_scope(db, project, scope), *left_out)).scalar_one()


def read_versions(db: Session, wanted: Sequence[Version]) -> dict[Version, Tree]:
    chosen = set(wanted)
    query = select(Revision.annotation_id, Revision.number, Revision.conllu).where(
        Revision.annotation_id.in_({annotation for annotation, _ in chosen}),
        Revision.number.in_({number for _, number in chosen}),
    )
    return {(a, n): conllu.read_tree(block) for a, n, block in db.connection().execute(query) if (a, n) in chosen}


@lru_cache(maxsize=8)
def _memory(_project_secret: str, _purpose: Hashable) -> dict[tuple[Version, ...], Any]:
    return {}


def remembered(
    db: Session, project: Project, groups: Sequence[tuple[Version, ...]], work: Callable[[list[Tree]], Result]
) -> list[Result]:
    """`work` on the trees of each group. A report after one more submission reads only that tweet."""
    known = _memory(project.secret, work)
    missing = [group for group in groups if group not in known]
    for chunk in chunked(missing, tweets.CHUNK):
        trees = read_versions(db, [version for group in chunk for version in group])
        known.update((group, work([trees[version] for version in group])) for group in chunk)
    return [known[group] for group in groups]


def project_pairings(db: Session, project: Project, scope: Scope) -> tuple[list[Pairing], dict[int, list[Submission]]]:
    shared = {tweet: rows for tweet, rows in submissions(db, project, scope).items() if len(rows) > 1}
    groups = [tuple((row.annotation, row.revision) for row in rows) for rows in shared.values()]
    names, pairs = people.names(db, project), []
    for (tweet, rows), comparisons in zip(shared.items(), remembered(db, project, groups, compare), strict=True):
        pairs += pairings(tweet, [names[row.user] for row in rows], comparisons)
    return pairs, shared


def over_time(agreement: Agreement, days: Mapping[int, date]) -> dict[date, dict[str, float | None]]:
    """The figures of these pairings by day, or by week where they span more than a month."""
    weekly = bool(days) and max(days.values()) - min(days.values()) > _DAILY_UP_TO
    periods = defaultdict(list)
    for index, day in days.items():
        periods[day - timedelta(day.weekday()) if weekly else day].append(index)
    return {
        day: {measure: figure.percent for measure, figure in agreement.figures(chosen, intervals=False).items()}
        for day, chosen in sorted(periods.items())
    }


def _trend(agreement: Agreement, shared: Mapping[int, list[Submission]]) -> dict[date, dict[str, float | None]]:
    days = {tweet: max(row.at for row in rows).date() for tweet, rows in shared.items()}
    return over_time(agreement, {index: days[pair.tweet] for index, pair in enumerate(agreement.pairs) if days})


def build(pairs: Sequence[Pairing], options: Options, shared: Mapping[int, list[Submission]]) -> Report | None:
    """None where no tweet has two annotators."""
    if not pairs:
        return None
    agreement = Agreement(pairs, options)
    groups, overall = agreement.groups(), agreement.summary(range(len(pairs)))
    by_preannotation = defaultdict(list)
    if any(rows[0].from_scratch for rows in shared.values()):
        for index, pair in enumerate(pairs):
            name = "without pre-annotation" if shared[pair.tweet][0].from_scratch else "with pre-annotation"
            by_preannotation[name].append(index)
    return Report(
        overall,
        {names: agreement.summary(chosen) if len(groups) > 1 else overall for names, chosen in groups.items()},
        {aspect: agreement.confusion(aspect) for aspect in ASPECTS},
        agreement.by_relation(),
        agreement.by_kind(),
        {name: agreement.summary(chosen) for name, chosen in sorted(by_preannotation.items())},
        _trend(agreement, shared),
    )


def project_report(db: Session, project: Project, scope: Scope) -> Report | None:
    pairs, shared = project_pairings(db, project, scope)
    return build(pairs, scope.options, shared)


def project_trend(db: Session, project: Project, scope: Scope) -> dict[date, dict[str, float | None]]:
    pairs, shared = project_pairings(db, project, scope)
    return _trend(Agreement(pairs, scope.options), shared)


@dataclass(frozen=True)
class Example:
    tweet: int
    forms: list[str]
    word: int
    anchor: Anchor
    left: str
    right: str


def examples(
    db: Session, project: Project, scope: Scope, aspect: Aspect, labels: tuple[str, str], page: slice
) -> tuple[int, list[Example]]:
    """How many words are behind a cell of a confusion matrix, and one page of them."""
    pairs, shared = project_pairings(db, project, scope)
    found = Agreement(pairs, scope.options).examples(aspect, *labels)
    rows = [shared[pair.tweet][pair.comparison.left] for pair, *_ in found[page]]
    trees = read_versions(db, [(row.annotation, row.revision) for row in rows])
    return len(found), [
        Example(
            pair.tweet,
            [each.form for each in trees[row.annotation, row.revision].words],
            word,
            trees[row.annotation, row.revision].anchors()[word - 1],
            f"{pair.left}: {left}",
            f"{pair.right}: {right}",
        )
        for (pair, word, left, right), row in zip(found[page], rows, strict=True)
    ]
