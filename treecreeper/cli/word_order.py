"""The commands that count and vary word order."""

import sys
from pathlib import Path
from typing import Any

import click

from treecreeper.cli.common import (
    FILE,
    json_option,
    named_scheme,
    percent,
    print_json,
    print_table,
    scheme_of_labels,
    seed_option,
    selected_trees,
    tell,
    texts_option,
)


@click.command()
@click.argument("file", type=FILE)
@scheme_of_labels
@texts_option
@click.option("--trees", type=click.IntRange(1), default=4000, show_default=True, help="How many trees to permute.")
@click.option("--variants", type=click.IntRange(1), help="The most for one tree; by default k, its phrases that move.")
@seed_option
def scramble(file: Path, scheme: str | None, texts: tuple[Path, ...], seed: int, **sizes: Any) -> None:
    """Print variants of a treebank's trees in other word orders, to train on."""
    from treecreeper.parser.aids.texts import read_sentences
    from treecreeper.parser.scrambling import variants
    from treecreeper.ud import conllu
    from treecreeper.ud.analysis.word_order import ORDERS, count_orders

    settings, trees = variants.Scrambling(labels=named_scheme(scheme).clauses, **sizes), conllu.read_file(file)
    made = variants.scramble(trees, settings, (tree for path in texts for tree in read_sentences(path)), seed)
    sys.stdout.writelines(map(conllu.write, made))
    counts = count_orders(made, settings.labels)
    orders = ", ".join(f"{order} {counts[order]:,}" for order in ORDERS)
    tell(f"{len(made):,} synthetic trees from a treebank of {len(trees):,}. Their transitive clauses: {orders}.")


@click.command("word-order")
@click.argument("files", nargs=-1, type=FILE)
@click.option("--project", help="Count this project's trees, and the training data of its model.")
@click.option("--layer", default="gold", show_default=True, help="With --project: which trees.")
@click.option("--batch", help="With --project: only this batch.")
@scheme_of_labels
@click.option("--chart", type=click.Path(dir_okay=False, path_type=Path), help="Draw the shares into this SVG file.")
@json_option
def word_order(files: tuple[Path, ...], scheme: str | None, chart: Path | None, as_json: bool, **place: Any) -> None:
    """The orders of subject, object and verb, in files and a project side by side."""
    from treecreeper.ud.analysis.word_order import ORDERS, count_orders, shares
    from treecreeper.ud.conllu import read_file

    if not place["project"] and (not files or place["batch"] or place["layer"] != "gold"):
        raise click.UsageError("Name some files, or a --project (with --layer and --batch), or both.")
    labels, own = named_scheme(scheme).clauses, {}
    if place["project"]:
        from treecreeper.annotator.reports import word_orders

        with selected_trees(**place) as (db, project, selection):
            labels, own = labels if scheme else project.scheme.clauses, word_orders.compare(db, project, selection)
    distinct = len({file.name for file in files}) == len(files)
    columns = {file.name if distinct else str(file): count_orders(read_file(file), labels) for file in files} | own
    series = {name: shares(counts) for name, counts in columns.items()}
    if chart:
        from treecreeper.app.charts import draw

        chart.write_bytes(draw("bars", ORDERS, series, "% of clauses"))
    if as_json:
        print_json({name: {order: counts[order] for order in ORDERS} for name, counts in columns.items()})
        return
    rows = [[order, *map(percent, row)] for order, *row in zip(ORDERS, *series.values(), strict=True)]
    print_table(["%", *columns], [*rows, ["Clauses", *(str(counts.total()) for counts in columns.values())]])


COMMANDS = (scramble, word_order)
