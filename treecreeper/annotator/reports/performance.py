"""Each annotator against gold and over time, the model's errors that they caught, and their pace."""

import statistics
from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.editor.submissions import corrected_words
from treecreeper.annotator.reports import agreement_report
from treecreeper.annotator.reports.agreement_report import Scope
from treecreeper.annotator.store.tables import GOLD, Annotation, Project, State
from treecreeper.annotator.team import people
from treecreeper.annotator.treebank.layers import GUIDED_COLUMNS
from treecreeper.ud.editing.changes import changed_cells
from treecreeper.ud.scoring.agreement import Agreement, Figure, Panel
from treecreeper.ud.tree import Tree


@dataclass(frozen=True)
class Performance:
    name: str
    submitted: int
    with_gold: int
    against_gold: dict[str, Figure] | None
    trend: dict[date, dict[str, float | None]]
    # Words that the pre-annotation had wrong, and those of them that this person changed.
    model_errors: int
    caught: int
    median_seconds: float | None

    @property
    def caught_percent(self) -> float | None:
        return round(100 * self.caught / self.model_errors, 1) if self.model_errors else None


def _catches(trees: list[Tree]) -> tuple[int, int]:
    start, own, gold = trees
    anchors = gold.anchors()
    errors = {anchors[number - 1] for number in corrected_words(start, gold)}
    touched = {cell.word for cell in changed_cells(start, own) if cell.column in GUIDED_COLUMNS}
    return len(errors), len(errors & touched)


def performances(db: Session, project: Project, scope: Scope) -> list[Performance]:
    rows = [row for group in agreement_report.submissions(db, project, scope).values() for row in group]
    gold_query = select(Annotation.tweet_id, Annotation.id, Annotation.revision)
    gold = {
        tweet: (annotation, revision)
        for tweet, annotation, revision in db.execute(
            gold_query.filter_by(project_id=project.id, layer=GOLD, state=State.SUBMITTED)
        )
    }
    query = select(Annotation.id, Annotation.seconds, Annotation.model_number)
    details = {
        row.id: row
        for row in db.execute(query.where(Annotation.project_id == project.id, Annotation.user_id.is_not(None)))
    }
    by_user = defaultdict(list)
    for row in rows:
        by_user[row.user].append(row)
    found = []
    for user, name in people.names(db, project).items():
        if not by_user[user]:
            continue
        judged = [row for row in by_user[user] if row.tweet in gold]
        versions = [((row.annotation, row.revision), gold[row.tweet]) for row in judged]
        compared = zip(judged, agreement_report.compared(db, project, versions), strict=True)
        panels = [Panel(row.tweet, {"own": own, "gold": right}) for row, (own, right) in compared]
        agreement = Agreement(panels, scope.options(project.scheme.attributes))
        preannotated = [((own[0], 1), own, right) for own, right in versions if details[own[0]].model_number]
        catches = agreement_report.remembered(db, project, preannotated, _catches)
        times = [seconds for row in by_user[user] if (seconds := details[row.annotation].seconds)]
        found.append(
            Performance(
                name,
                len(by_user[user]),
                len(judged),
                agreement.figures() if judged else None,
                agreement_report.over_time(agreement, [row.at.date() for row in judged]),
                sum(errors for errors, _ in catches),
                sum(caught for _, caught in catches),
                round(statistics.median(times), 1) if times else None,
            )
        )
    return found
