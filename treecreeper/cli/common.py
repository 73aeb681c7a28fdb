"""What the commands share: the database, tables and progress bars."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

if TYPE_CHECKING:
    from treecreeper.annotator.auth.access import Actor
    from treecreeper.annotator.store.tables import Project
    from treecreeper.annotator.store.transactions import CommittingSession
    from treecreeper.annotator.treebank.exporting import Selection
    from treecreeper.parser.progress import Progress, Report
    from treecreeper.ud.conventions.scheme import Scheme

Command = TypeVar("Command", bound=Callable[..., None])
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
MODEL = click.Path(exists=True, file_okay=False, path_type=Path)
SPLIT = click.Choice(["train", "dev", "test"])
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
seed_option = click.option("--seed", type=click.IntRange(0, 2**31), default=1, show_default=True)
scheme_of_labels = click.option("--scheme", help="Says which labels are subject and object; by default UD's, v1 or v2.")
texts_option = click.option(
    "--text", "texts", multiple=True, type=FILE, help="More for the language model: CoNLL-U, or a sentence a line."
)


def roots_option(default: str) -> Callable[[Command], Command]:
    about = "A tweet's sentences: in one block, joined by parataxis, or each in a block of its own."
    return click.option(
        "--roots", type=click.Choice(["keep", "join", "split"]), default=default, show_default=True, help=about
    )


@contextmanager
def database() -> Iterator["CommittingSession"]:
    from treecreeper.annotator.store.home import Home

    home = Home.from_environment()
    try:
        with home.transaction() as db:
            yield db
    finally:
        home.engine.dispose()


@contextmanager
def in_project(name: str) -> Iterator[tuple["CommittingSession", "Actor"]]:
    from treecreeper.annotator.auth.access import Actor
    from treecreeper.annotator.treebank.projects import named_project

    with database() as db:
        yield db, Actor(named_project(db, name))


@contextmanager
def selected_trees(
    project: str, layer: str, batch: str | None
) -> Iterator[tuple["CommittingSession", "Project", "Selection"]]:
    from treecreeper.annotator.treebank import exporting, layers, tweets

    with in_project(project) as (db, actor):
        batch_id = tweets.named_batch(db, actor.project, batch).id if batch else None
        yield db, actor.project, exporting.Selection(layers.layer_named(db, layer), batch_id=batch_id)


def named_scheme(name: str | None) -> "Scheme":
    from treecreeper.library.schemes import chosen_scheme

    return chosen_scheme(name)


def tell(*lines: str) -> None:
    for line in lines:
        click.echo(line, err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(header[0], *(Column(name, justify="right") for name in header[1:]), box=None)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False, width=160).print(table)


@contextmanager
def progress_bars() -> Iterator["Report"]:
    from rich.console import Console
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

    tasks: dict[str, TaskID] = {}
    with Bars(console=Console(stderr=True), redirect_stdout=False) as bars:

        def report(progress: "Progress") -> None:
            if progress.stage not in tasks:
                tasks[progress.stage] = bars.add_task(progress.stage)
            bars.update(tasks[progress.stage], completed=progress.done, total=progress.total)
            if progress.measures:
                measures = ", ".join(f"{name} {value}" for name, value in progress.measures.items())
                bars.console.print(f"{progress.stage}, step {progress.done} of {progress.total}: {measures}")

        yield report
