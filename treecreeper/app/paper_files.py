"""Every table for a paper as CSV and LaTeX, with its chart."""

from collections.abc import Iterator, Mapping

from treecreeper.annotator.reports.treebank_report import as_csv, as_latex
from treecreeper.app import charts
from treecreeper.ud.analysis.paper_tables import Table


def paper_files(tables: Mapping[str, Table]) -> Iterator[tuple[str, bytes]]:
    """Each file's name and contents. A chart is a PDF too, as LaTeX cannot include SVG."""
    for name, table in tables.items():
        yield f"{name}.csv", as_csv(table).encode()
        yield f"{name}.tex", as_latex(table).encode()
        if table.bars:
            yield f"{name}.svg", charts.draw("bars", *table.bars)
            yield f"{name}.pdf", charts.draw("bars", *table.bars, "pdf")
