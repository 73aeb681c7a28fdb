"""The commands that bring posts in, take them out again, and export trees."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from treecreeper.cli.common import FOLDER, SPLIT, in_project, roots_option, tell

if TYPE_CHECKING:
    from treecreeper.annotator.store.tables import Project
    from treecreeper.ud.editing.roots import RootForm

sources_argument = click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))


def _on_preannotation(project: "Project") -> str:
    """The Import page starts a job. A command has no worker to count on."""
    if not project.model_number:
        return "The project has no model, so its tweets are not pre-annotated. Its Models page has the ways to one."
    return f"This command does not pre-annotate. For that, run: treecreeper preannotate {shlex.quote(project.name)}"


@click.command("import")
@click.argument("project")
@sources_argument
@click.option("--layer", default="gold", show_default=True, help="Where CoNLL-U goes: gold, model or a user's name.")
@click.option("--split", type=SPLIT, help="Put all the new tweets into this split.")
@click.option("--dev-percent", type=int, help="This batch's share of dev tweets; by default the project's.")
@click.option("--test-percent", type=int, help="Its share of test tweets.")
@click.option("--batch", "batch_name", help="A name for the batch; by default the first file's.")
@click.option("--keep-handles", is_flag=True, help="Do not replace handles, URLs and the like by pseudonyms.")
@click.option(
    "--replace-addresses", is_flag=True, help="Replace them in CoNLL-U too, which is otherwise kept as it is."
)
@click.option("--skip-invalid", is_flag=True, help="Import the sound posts of a file that has bad lines.")
@click.option("--text-column", help="The column or key with the text. A number, for a table without a header.")
@click.option("--id-column", help="The column or key with the id.")
@click.option("--encoding", default="utf-8", show_default=True, help="Of the text files, such as cp1252 or utf-16.")
@click.option("--keep-truncated", is_flag=True, help="Also import posts of which the file has only the start.")
@click.option("--language", help="Leave out what is clearly not in this language: a name or an ISO 639 code.")
@click.option("--romanised-percent", type=int, help="Only posts with this share of words in the Romanised language.")
@click.option("--only-scrambled", is_flag=True, help="Only posts that the project's detector finds scrambled.")
@click.option("--drop-copies", is_flag=True, help="Leave out duplicates, retweets and near copies.")
@click.option("--sample", type=int, help="Draw this many posts, from an input of any size.")
@click.option("--seed", type=int, default=1, show_default=True, help="For the sample.")
@click.option("--dry-run", is_flag=True, help="Only preview. The import page can then screen or confirm it.")
def import_files(project: str, files: tuple[Path, ...], dry_run: bool, **given: Any) -> None:
    """Import posts or trees from files, folders and archives."""
    from treecreeper.annotator.imports import hiding, importing
    from treecreeper.annotator.imports.import_reports import ImportOptions
    from treecreeper.settings import validated

    options, sources = validated(ImportOptions, given, "An option"), [(file.resolve().name, file) for file in files]
    with in_project(project) as (db, actor):
        if dry_run:
            report = importing.report_of(importing.preview(db, actor, sources, options, any_size=bool(options.sample)))
        else:
            report = importing.import_files(db, actor, sources, options, any_size=bool(options.sample))
        tell(*report.lines(), *hiding.lines(db, report))
        if report.new and not dry_run and options.layer != "model":
            tell(_on_preannotation(actor.project))
    if report.new:
        tell(f"New tweets by split: {', '.join(f'{count:,} {split}' for split, count in report.splits.items())}.")
    if dry_run:
        tell("This is a preview. Nothing was imported.")
    click.echo(report.summary())


@click.command("take-back")
@click.argument("project")
@click.argument("batch")
@click.option("--dry-run", is_flag=True, help="Only say what would be deleted.")
def take_back(project: str, batch: str, dry_run: bool) -> None:
    """Undo an import that nobody has worked on."""
    from treecreeper.annotator.imports import taking_back
    from treecreeper.annotator.treebank import tweets

    with in_project(project) as (db, actor):
        plan = taking_back.plan(db, actor, tweets.named_batch(db, actor.project, batch).id)
        plan.require_possible()
        click.echo("\n".join(plan.lines()))
        if dry_run:
            tell("This is a preview. Nothing was taken back.")
            return
        taking_back.take_back(db, actor, plan.batch.id, (plan.tweets, plan.trees))
    tell(f"Took back {batch}.")


@click.command()
@click.argument("project")
@click.option("--layer", default="gold", show_default=True, help="gold, model or a user's name.")
@click.option("--split", type=SPLIT)
@click.option("--batch", help="Only this batch.")
@roots_option("keep")
@click.option("--drafts", is_flag=True, help="Also trees that are begun and not submitted.")
@click.option("--classes", is_flag=True, help="Say in MISC which hashtags, URLs and the like are syntactic.")
@click.option("--convert", help="Convert to this scheme's conventions.")
@click.option("--out", type=FOLDER, help="Write each tree to a file here that is named like its source.")
@click.option("--by-split", is_flag=True, help="With --out: a file for each split instead.")
@click.option("--force", is_flag=True, help="With --out: overwrite files even if that loses trees.")
def export(
    project: str, layer: str, split: str | None, batch: str | None, roots: "RootForm", convert: str | None, **how: Any
) -> None:
    """Write a layer's trees as CoNLL-U."""
    from treecreeper.annotator.treebank import export_folder, exporting, layers, tweets
    from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source

    if how["by_split"] and not how["out"]:
        raise click.UsageError("--by-split needs --out.")
    with in_project(project) as (db, actor):
        batch_id = tweets.named_batch(db, actor.project, batch).id if batch else None
        target = parse_scheme(scheme_source(convert)) if convert else None
        chosen = layers.layer_named(db, layer)
        selection = exporting.Selection(chosen, split, batch_id, roots, how["drafts"], how["classes"], target)
        counts, more = exporting.count_by_split(db, actor.project, selection)
        if not more and not any(counts.values()):
            tell(f"The layer {layer} has no finished trees to export.")
        if not how["out"]:
            sys.stdout.writelines(exporting.export(db, actor.project, selection))
            return
        paths = export_folder.write(
            db, actor.project, selection, how["out"], by_split=how["by_split"], force=how["force"]
        )
        for path in paths:
            click.echo(path)


COMMANDS = (import_files, take_back, export)
