"""The agreement report, of a project or of files."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache, partial
from typing import Any, Literal, NamedTuple, TypeVar

from more_itertools import constrained_batches
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.tables import Annotation, Project, Revision, State, Tweet, user_layer
from treecreeper.annotator.team import people
from treecreeper.annotator.treebank import tweets
from treecreeper.errors import UserError
from treecreeper.settings import Settings
from treecreeper.ud import conllu
from treecreeper.ud.attributes import Attribute
from treecreeper.ud.scoring import disagreements
from treecreeper.ud.scoring.agreement import ASPECTS, Agreement, Options, Panel, Summary
from treecreeper.ud.scoring.comparison import Coded, compare
from treecreeper.ud.scoring.disagreements import Breakdown, FeatureRow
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
    # Lists this person's pairs, and no others.
    annotator: str | None = None

    def options(self, attributes: Sequence[Attribute]) -> Options:
        return Options(self.punctuation, self.non_syntactic, self.subtypes, attributes)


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
    # Each against all the others, where the pairs are too many to list.
    by_annotator: dict[str, Summary]
    confusion: dict[str, tuple[list[str], list[list[int]]]]
    by_feature: list[FeatureRow]
    # None where no word has a lemma from two annotators.
    lemma_confusions: FeatureRow | None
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
        tweets.visible(project, by_id=bool(scope.batch)),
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
    return {(a, n): conllu.read_stored(block) for a, n, block in db.connection().execute(query) if (a, n) in chosen}


@lru_cache(maxsize=8)
def _memory(_project_secret: str, _purpose: Hashable) -> dict[tuple[Version, ...], Any]:
    return {}


def remembered(
    db: Session,
    project: Project,
    groups: Sequence[tuple[Version, ...]],
    work: Callable[[list[Tree]], Result],
    purpose: Hashable = None,
) -> list[Result]:
    """`work` on the trees of each group. A report after one more submission reads only that tweet.

    A `purpose` names work that is made anew for each call.
    """
    known = _memory(project.secret, purpose or work)
    missing = [group for group in groups if group not in known]
    for chunk in constrained_batches(missing, 2 * tweets.CHUNK, strict=False):
        trees = read_versions(db, [version for group in chunk for version in group])
        known.update((group, work([trees[version] for version in group])) for group in chunk)
    return [known[group] for group in groups]


def compared(db: Session, project: Project, groups: Sequence[tuple[Version, ...]]) -> list[list[Coded]]:
    attributes = project.scheme.attributes
    purpose = compare, tuple((attribute.name, attribute.kind) for attribute in attributes)
    return remembered(db, project, groups, partial(compare, attributes=attributes), purpose)


def project_agreement(db: Session, project: Project, scope: Scope) -> tuple[Agreement, list[list[Submission]]]:
    """With the submissions behind each of its panels."""
    shared = [rows for rows in submissions(db, project, scope).values() if len(rows) > 1]
    groups = [tuple((row.annotation, row.revision) for row in rows) for rows in shared]
    names = people.names(db, project)
    panels = [
        Panel(rows[0].tweet, {names[row.user]: tree for row, tree in zip(rows, trees, strict=True)})
        for rows, trees in zip(shared, compared(db, project, groups), strict=True)
    ]
    return Agreement(panels, scope.options(project.scheme.attributes)), shared


def over_time(agreement: Agreement, days: Sequence[date]) -> dict[date, dict[str, float | None]]:
    """The figures by day, or by week where they span more than a month. `days` has one for each panel."""
    weekly = bool(days) and max(days) - min(days) > _DAILY_UP_TO
    periods = defaultdict(list)
    for index, day in enumerate(days):
        periods[day - timedelta(day.weekday()) if weekly else day].append(index)
    return {
        day: {measure: figure.percent for measure, figure in agreement.figures(chosen, intervals=False).items()}
        for day, chosen in sorted(periods.items())
    }


def _trend(agreement: Agreement, shared: Sequence[list[Submission]]) -> dict[date, dict[str, float | None]]:
    return over_time(agreement, [max(row.at for row in rows).date() for rows in shared])


def _by_preannotation(agreement: Agreement, shared: Sequence[list[Submission]]) -> dict[str, Summary]:
    panels = defaultdict(list)
    if any(rows[0].from_scratch for rows in shared):
        for panel, rows in zip(agreement.panels, shared, strict=True):
            panels["without pre-annotation" if rows[0].from_scratch else "with pre-annotation"].append(panel)
    return {name: Agreement(panels[name], agreement.options).summary for name in sorted(panels)}


def _submission(agreement: Agreement, shared: Sequence[list[Submission]], panel: int, name: str) -> Submission:
    return shared[panel][list(agreement.panels[panel].trees).index(name)]


def _trees(db: Session, rows: Sequence[Submission]) -> list[Tree]:
    trees = read_versions(db, [(row.annotation, row.revision) for row in rows])
    return [trees[row.annotation, row.revision] for row in rows]


def build(
    agreement: Agreement,
    shared: Sequence[list[Submission]] = (),
    annotator: str | None = None,
    db: Session | None = None,
) -> Report | None:
    """None where no tweet has two annotators. With `annotator`, only that person's pairs are listed.

    A project's report needs `shared` and `db`. That of files has its trees in the panels.
    """

    def read(wanted: Sequence[tuple[int, str]]) -> list[Tree]:
        if db:
            return _trees(db, [_submission(agreement, shared, *each) for each in wanted])
        return [(agreement.panels[panel].uncoded or {})[name] for panel, name in wanted]

    if not agreement.panels:
        return None
    pairs = agreement.pairs_with(annotator) if annotator else agreement.pairs
    if annotator and not pairs:
        raise UserError(f"Nobody called {annotator!r} shares a tweet with another annotator here.")
    return Report(
        agreement.summary,
        {names: pair.summary for names, pair in pairs.items()},
        {} if pairs else agreement.by_annotator(),
        {aspect: disagreements.matrix(agreement, aspect) for aspect in ASPECTS},
        disagreements.by_feature(agreement),
        disagreements.lemmas(agreement, read),
        disagreements.by_relation(agreement),
        disagreements.by_kind(agreement),
        _by_preannotation(agreement, shared),
        _trend(agreement, shared),
    )


def project_report(db: Session, project: Project, scope: Scope) -> Report | None:
    return build(*project_agreement(db, project, scope), scope.annotator, db)


def project_trend(db: Session, project: Project, scope: Scope) -> dict[date, dict[str, float | None]]:
    return _trend(*project_agreement(db, project, scope))


@dataclass(frozen=True)
class Example:
    tweet: int
    forms: list[str]
    word: int
    anchor: Anchor
    left: str
    right: str


def _some(names: list[str]) -> str:
    return " and ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1} others"


def examples(
    db: Session, project: Project, scope: Scope, aspect: str, labels: tuple[str, str], page: slice
) -> tuple[int, list[Example]]:
    """How many words are behind a cell of a confusion matrix, and one page of them."""
    agreement, shared = project_agreement(db, project, scope)
    found = disagreements.examples(agreement, aspect, *labels)
    rows = [_submission(agreement, shared, each.panel, each.left[0]) for each in found[page]]
    return len(found), [
        Example(
            row.tweet,
            [word.form for word in tree.words],
            each.word,
            tree.anchors()[each.word - 1],
            f"{_some(each.left)}: {labels[0]}",
            f"{_some(each.right)}: {labels[1]}",
        )
        for each, row, tree in zip(found[page], rows, _trees(db, rows), strict=True)
    ]
