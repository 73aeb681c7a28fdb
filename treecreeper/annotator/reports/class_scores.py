"""Each student's scores against gold. Only a first submission counts, as practice then shows the answer."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Role
from treecreeper.annotator.reports.agreement_report import Version, remembered
from treecreeper.annotator.reports.csv_tables import csv_table
from treecreeper.annotator.store.tables import GOLD, MODEL, Annotation, Project, Revision, State, Tweet, user_layer
from treecreeper.annotator.team import people
from treecreeper.annotator.treebank import tweets
from treecreeper.ud import latex
from treecreeper.ud.analysis.paper_tables import Figure, shown
from treecreeper.ud.editing.text_edits import reword
from treecreeper.ud.scoring.scores import Scores, score
from treecreeper.ud.tree import Tree, squeeze

HEADER = ["Student", "Submitted", "Of", "Tokens", "UPOS", "UAS", "LAS", "% of all words right", "Minutes"]
_METRICS = ("tokens", "upos", "uas", "las")


@dataclass(frozen=True)
class ClassScores:
    tweets: int
    # By name, in the order of HEADER.
    students: dict[str, list[Figure]]
    # The same for the pre-annotation, which is what a student gets who changes nothing.
    model: list[Figure] | None

    def text_rows(self) -> list[list[str]]:
        return [[name, *map(shown, figures)] for name, figures in self.students.items()]

    def as_csv(self) -> str:
        return csv_table(HEADER, ([name, *figures] for name, figures in self.students.items()))

    def as_latex(self) -> str:
        return latex.table(HEADER, self.text_rows())


def _scored(trees: list[Tree]) -> Scores:
    gold, own = trees
    # The lead may have corrected the text since.
    if squeeze(own.text) != squeeze(gold.text):
        own = reword(own, gold.text)
    return score([gold], [own])


def _words(trees: list[Tree]) -> int:
    return len(trees[0].words)


def _trees(db: Session, *conditions: ColumnElement[bool]) -> dict[int, Version]:
    query = select(Tweet.id, Annotation.id, Annotation.revision).join(Annotation).where(*conditions)
    return {tweet: (annotation, revision) for tweet, annotation, revision in db.execute(query)}


def _first_submissions(db: Session, *conditions: ColumnElement[bool]) -> Iterator[tuple[str, int, Version, float]]:
    """Each as its layer, its tweet, its version and the seconds that it took."""
    submissions = Revision.annotation_id == Annotation.id, Revision.state == State.SUBMITTED
    first = select(func.min(Revision.number)).where(*submissions).scalar_subquery()
    query = select(Annotation.layer, Tweet.id, Annotation.id, first, Annotation.seconds).select_from(Tweet)
    query = query.join(Annotation).where(*conditions, Annotation.user_id.is_not(None))
    for layer, tweet, annotation, revision, seconds in db.execute(query):
        if revision:
            yield layer, tweet, (annotation, revision), seconds


def class_scores(db: Session, project: Project, batch_id: int | None) -> ClassScores:
    """Over the batch's tweets that have finished gold, or without a batch over all practice tweets."""
    chosen = Tweet.batch_id == tweets.get_batch(db, project, batch_id).id if batch_id else Tweet.practice.expression
    in_scope = tweets.visible(project, by_id=bool(batch_id)), chosen
    gold = _trees(db, *in_scope, Annotation.layer == GOLD, Annotation.state == State.SUBMITTED)
    submitted, seconds = defaultdict[str, dict[int, Version]](dict), defaultdict[str, float](float)
    for layer, tweet, version, spent in _first_submissions(db, *in_scope):
        if tweet in gold:
            submitted[layer][tweet] = version
            seconds[layer] += spent
    # A large treebank that nobody has practised on is not read.
    model = _trees(db, *in_scope, Annotation.layer == MODEL, ~Tweet.from_scratch) if submitted else {}
    all_words = sum(remembered(db, project, [(version,) for version in gold.values()], _words)) if submitted else 0

    def figures(trees: dict[int, Version], minutes: float | None) -> list[Figure]:
        pairs = [(gold[tweet], version) for tweet, version in trees.items() if tweet in gold]
        scores = sum(remembered(db, project, pairs, _scored), Scores())
        right = round(100 * scores.counts["las"].correct / all_words, 2) if all_words else None
        return [len(pairs), len(gold), *(scores.counts[metric].f1 for metric in _METRICS), right, minutes]

    students = {}
    for member in people.members(db, project):
        layer = user_layer(member.user_id)
        if member.role == Role.ANNOTATOR and (member.active or submitted[layer]):
            students[member.user.name] = figures(submitted[layer], round(seconds[layer] / 60, 2))
    return ClassScores(len(gold), students, figures(model, None) if model.keys() & gold.keys() else None)
