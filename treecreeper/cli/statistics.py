"""The command that describes a treebank."""

from pathlib import Path

import click

from treecreeper.cli.common import FILE, FOLDER, print_table, selected_trees, tell


@click.command()
@click.argument("files", metavar="[FILE]...", type=FILE, nargs=-1)
@click.option("--project", help="Read this project's trees.")
@click.option("--layer", default="gold", show_default=True, help="With --project: which trees.")
@click.option("--batch", help="With --project: only this batch.")
@click.option("--out", type=FOLDER, help="Also write each table here as CSV and LaTeX, with its chart.")
def statistics(files: tuple[Path, ...], project: str | None, layer: str, batch: str | None, out: Path | None) -> None:
    """Sizes, types, tags, relations, features, sentence lengths and non-projectivity, by split."""
    if bool(files) == bool(project) or (files and (batch or layer != "gold")):
        raise click.UsageError("Name a FILE, or a --project (with --layer and --batch).")
    from treecreeper.annotator.reports import treebank_report

    if project:
        with selected_trees(project, layer, batch) as selected:
            tables = treebank_report.of_project(*selected)
    else:
        tables = treebank_report.of_files(files)
    tweets, sentences, words = (tables["size"].rows[name][-1] for name in ("Tweets", "Sentences", "Words"))
    click.echo(f"{tweets} tweets, {sentences} sentences, {words} words")
    for place, table in enumerate(tables.values()):
        if place:
            click.echo(f"\n{table.title}")
        print_table(table.header, treebank_report.text_rows(table))
    if out:
        from treecreeper.app.paper_files import paper_files
        from treecreeper.files import replacing

        out.mkdir(parents=True, exist_ok=True)
        for name, contents in paper_files(tables):
            with replacing(out / name) as draft:
                draft.write_bytes(contents)
        tell(f"Wrote the tables and charts to {out}.")
