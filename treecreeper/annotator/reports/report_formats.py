"""The agreement report as JSON, CSV and LaTeX."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from treecreeper.annotator.reports.agreement_report import Report
from treecreeper.annotator.reports.csv_tables import csv_table
from treecreeper.annotator.reports.performance import Performance
from treecreeper.ud import latex
from treecreeper.ud.scoring.agreement import MEASURES, Summary

NO_OVERLAP = "No tweet has two submissions that count, so there is no agreement to report."


def left_out(not_blind: int) -> str:
    return (
        f"{not_blind:,} submitted trees are left out as not blind: their authors could see another tree of the tweet."
    )


def rows(report: Report) -> dict[str, Summary]:
    """Every summary under the name that tables give it."""
    pairs = {f"{left} / {right}": summary for (left, right), summary in report.pairs.items()}
    return (
        pairs | {f"All, {name}": summary for name, summary in report.by_preannotation.items()} | {"All": report.overall}
    )


def _summary(summary: Summary) -> dict[str, Any]:
    return {measure: figure.percent for measure, figure in summary.figures.items()} | asdict(summary)


def as_json(report: Report | None, annotators: Sequence[Performance] = ()) -> dict[str, Any]:
    if not report:
        return dict.fromkeys(MEASURES) | {"tweets": 0, "message": NO_OVERLAP}
    return _summary(report.overall) | {
        "pairs": [{"annotators": names, **_summary(summary)} for names, summary in report.pairs.items()],
        "by_aid": {name: _summary(summary) for name, summary in report.by_preannotation.items()},
        "confusion": {
            aspect: {"labels": labels, "counts": counts} for aspect, (labels, counts) in report.confusion.items()
        },
        "by_relation": [asdict(row) for row in report.by_relation],
        "by_kind": [asdict(row) for row in report.by_kind],
        "trend": {day.isoformat(): figures for day, figures in report.trend.items()},
        "annotators": [
            asdict(each) | {"trend": {day.isoformat(): figures for day, figures in each.trend.items()}}
            for each in annotators
        ],
    }


def _csv_rows(report: Report) -> Iterator[list[object]]:
    for name, summary in rows(report).items():
        start = [name, summary.tweets]
        for measure, figure in summary.figures.items():
            yield [*start, measure, figure.percent, *(figure.interval or ("", "")), figure.agreed, figure.total]
        for coefficient, values in (("kappa", summary.kappa), ("alpha", summary.alpha)):
            for aspect, value in values.items():
                yield [*start, f"{coefficient}_{aspect}", value and round(value, 4), "", "", "", ""]


def as_csv(report: Report) -> str:
    return csv_table(["annotators", "tweets", "measure", "value", "low", "high", "agreed", "total"], _csv_rows(report))


def _latex_row(name: str, *cells: str) -> str:
    # The braces keep a name that starts with * from joining the line end before it.
    return f"  {{{name}}} & {' & '.join(cells)} \\\\"


def as_latex(report: Report) -> str:
    body = []
    for name, summary in rows(report).items():
        percents = ("--" if each.percent is None else f"{each.percent:.1f}" for each in summary.figures.values())
        body.append(_latex_row(latex.escape(name), str(summary.tweets), *percents))
    lines = [
        f"\\begin{{tabular}}{{l{'r' * (len(MEASURES) + 1)}}}",
        "  \\toprule",
        _latex_row("Annotators", "Tweets", *MEASURES.values()),
        "  \\midrule",
        *body[:-1],
        "  \\midrule",
        body[-1],
        "  \\bottomrule",
        "\\end{tabular}",
    ]
    return latex.document("\n".join(lines), "booktabs")
