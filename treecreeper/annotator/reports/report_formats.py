"""The agreement report as JSON, CSV and LaTeX."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from treecreeper.annotator.reports.agreement_report import Report
from treecreeper.annotator.reports.csv_tables import csv_table
from treecreeper.annotator.reports.performance import Performance
from treecreeper.ud import latex
from treecreeper.ud.scoring.agreement import MEASURES, Summary, headings

NO_OVERLAP = "No tweet has two submissions that count, so there is no agreement to report."


def left_out(not_blind: int) -> str:
    return (
        f"{not_blind:,} submitted trees are left out as not blind: their authors could see another tree of the tweet."
    )


def rows(report: Report) -> dict[str, Summary]:
    """Every summary under the name that tables give it."""
    pairs = {f"{left} / {right}": summary for (left, right), summary in report.pairs.items()}
    singles = {f"{name} / the others": summary for name, summary in report.by_annotator.items()}
    parts = {f"All, {name}": summary for name, summary in report.by_preannotation.items()}
    return pairs | singles | parts | {"All": report.overall}


def percents(report: Report) -> tuple[list[str], dict[str, list[float | None]]]:
    """The headings of the measures in use, and each row's figures under them."""
    shown = headings(report.overall.figures)
    table = {name: [summary.figures[measure].percent for measure in shown] for name, summary in rows(report).items()}
    return list(shown.values()), table


def _summary(summary: Summary) -> dict[str, Any]:
    return {measure: figure.percent for measure, figure in summary.figures.items()} | asdict(summary)


def as_json(report: Report | None, annotators: Sequence[Performance] = ()) -> dict[str, Any]:
    if not report:
        return dict.fromkeys(MEASURES) | {"tweets": 0, "message": NO_OVERLAP}
    return _summary(report.overall) | {
        "pairs": [{"annotators": names, **_summary(summary)} for names, summary in report.pairs.items()],
        "by_annotator": {name: _summary(summary) for name, summary in report.by_annotator.items()},
        "by_aid": {name: _summary(summary) for name, summary in report.by_preannotation.items()},
        "confusion": {
            aspect: {"labels": labels, "counts": counts} for aspect, (labels, counts) in report.confusion.items()
        },
        "by_feature": [asdict(row) for row in report.by_feature],
        "lemma_confusions": report.lemma_confusions and asdict(report.lemma_confusions),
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
        for measure in headings(report.overall.figures):
            figure = summary.figures[measure]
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
    body, (names, table) = [], percents(report)
    for name, summary in rows(report).items():
        cells = ("--" if percent is None else f"{percent:.1f}" for percent in table[name])
        body.append(_latex_row(latex.escape(name), str(summary.tweets), *cells))
    lines = [
        f"\\begin{{tabular}}{{l{'r' * (len(names) + 1)}}}",
        "  \\toprule",
        _latex_row("Annotators", "Tweets", *map(latex.escape, names)),
        "  \\midrule",
        *body[:-1],
        "  \\midrule",
        body[-1],
        "  \\bottomrule",
        "\\end{tabular}",
    ]
    return latex.document("\n".join(lines), "booktabs")
