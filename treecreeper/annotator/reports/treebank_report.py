"""The tables for a paper about a treebank, of a project or of files, as CSV and LaTeX."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.reports.csv_tables import csv_table
from treecreeper.annotator.store.tables import SPLITS, Annotation, Project, Tweet
from treecreeper.annotator.treebank.exporting import Selection
from treecreeper.annotator.treebank.source_files import split_in_name
from treecreeper.annotator.treebank.tweets import CHUNK
from treecreeper.ud import conllu, latex
from treecreeper.ud.analysis.description import Description
from treecreeper.ud.analysis.paper_tables import Table, paper_tables, shown

_NO_SPLIT = "other"


def of_project(db: Session, project: Project, selection: Selection) -> dict[str, Table]:
    parts = {split: Description() for split in SPLITS}
    query = select(Tweet.split, Annotation.conllu).join(Annotation).where(*selection.conditions(project))
    for split, block in db.execute(query, execution_options={"yield_per": CHUNK}):
        parts[split].add(conllu.read_tree(block))
    return paper_tables(parts)


def of_files(files: Sequence[Path]) -> dict[str, Table]:
    """A file's name says its split, as at import."""
    parts = defaultdict(Description, {split: Description() for split in SPLITS})
    for file in files:
        part = parts[split_in_name(file.as_posix()) or _NO_SPLIT]
        for tree in conllu.stream_file(file):
            part.add(tree)
    return paper_tables(parts)


def text_rows(table: Table) -> list[list[str]]:
    return [[name, *map(shown, figures)] for name, figures in table.rows.items()]


def as_csv(table: Table) -> str:
    return csv_table(table.header, ([name, *figures] for name, figures in table.rows.items()))


def as_latex(table: Table) -> str:
    return latex.table(table.header, text_rows(table))
