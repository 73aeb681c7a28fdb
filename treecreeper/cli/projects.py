"""The commands for users, projects, and trees going in and out."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from treecreeper.cli.common import FILE, FOLDER, SPLIT, database, in_project, progress_bars, tell

if TYPE_CHECKING:
    from treecreeper.ud.roots import RootForm


@click.group()
def user() -> None:
    """Manage accounts."""


def _password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


_password_option = click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")


@user.command("add")
@click.argument("name")
@click.option("--admin", is_flag=True, help="May create projects, and leads all of them.")
@_password_option
def add_user(name: str, admin: bool, password_stdin: bool) -> None:
    """Create an account."""
    from treecreeper.annotator import accounts

    with database() as db:
        added = accounts.add_user(db, name, _password(password_stdin), admin=admin)
    tell(f"Added {added.name}.")


@user.command("password")
@click.argument("name")
@_password_option
def set_password(name: str, password_stdin: bool) -> None:
    """Set a user's password, and end their sign-ins."""
    from treecreeper.annotator import accounts

    with database() as db:
        accounts.set_password(accounts.named_user(db, name), _password(password_stdin))
    tell("The password is set.")


@click.group()
def project() -> None:
    """Manage projects."""


@project.command("create")
@click.argument("name")
@click.option("--scheme", default="tweebank", show_default=True, help="A shipped scheme, or a TOML file.")
@click.option("--language", default="en", show_default=True, help="An ISO 639 code.")
def create_project(name: str, scheme: str, language: str) -> None:
    """Create a project."""
    from treecreeper.annotator import projects
    from treecreeper.ud.scheme import scheme_source

    with database() as db:
        made = projects.create_project(db, name, scheme_source(scheme), language)
    tell(f"Created {made.name}." + ("" if made.model_number else " It has no model yet, so tweets start unannotated."))


@click.command("import")
@click.argument("project")
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--layer", default="gold", show_default=True, help="Where CoNLL-U goes: gold, model or a user's name.")
@click.option("--split", type=SPLIT, help="Put all the new tweets into this split.")
@click.option("--batch", help="A name for the batch; by default the first file's.")
@click.option("--keep-handles", is_flag=True, help="Do not replace handles and URLs by pseudonyms.")
@click.option("--skip-invalid", is_flag=True, help="Import the sound posts of a file that has bad lines.")
def import_files(
    project: str,
    files: tuple[Path, ...],
    layer: str,
    split: str | None,
    batch: str | None,
    keep_handles: bool,
    skip_invalid: bool,
) -> None:
    """Import posts (text or JSON Lines) or CoNLL-U."""
    from treecreeper.annotator import importing

    options = importing.ImportOptions(layer, split, keep_handles, skip_invalid, batch)
    with in_project(project) as (db, actor), ExitStack() as stack:
        report = importing.import_files(
            db, actor, [(f.name, stack.enter_context(f.open("rb"))) for f in files], options
        )
    tell(*report.notes())
    click.echo(report.summary())


@click.command()
@click.argument("project")
@click.option("--model", help="A version's number, or a model's folder, to put in use first.")
def preannotate(project: str, model: str | None) -> None:
    """Give the model's tree to every tweet that needs one."""
    from treecreeper.annotator import model_versions, preannotation

    with in_project(project) as (db, actor), progress_bars() as report:
        if model:
            is_number = model.isdecimal() and len(model) < 10
            number = int(model) if is_number else model_versions.add_folder(db, actor, Path(model)).number
            model_versions.promote(db, actor, number)
            db.commit()
        count = preannotation.preannotate(db, actor.project, report)
    click.echo(f"Pre-annotated {count} tweets.")


@click.command()
@click.argument("project")
@click.option("--layer", default="gold", show_default=True, help="gold, model or a user's name.")
@click.option("--split", type=SPLIT)
@click.option("--batch", help="Only this batch.")
@click.option("--roots", type=click.Choice(["keep", "join", "split"]), default="keep", show_default=True)
@click.option("--drafts", is_flag=True, help="Also trees that are begun and not submitted.")
@click.option("--out", type=FOLDER, help="Write a file for each split here, not to standard output.")
def export(
    project: str, layer: str, split: str | None, batch: str | None, roots: "RootForm", drafts: bool, out: Path | None
) -> None:
    """Write a layer's trees as CoNLL-U."""
    from treecreeper.annotator import exporting, layers, tweets

    with in_project(project) as (db, actor):
        batch_id = tweets.named_batch(db, actor.project, batch).id if batch else None
        selection = exporting.Selection(layers.layer_named(db, layer), split, batch_id, roots, drafts)
        if not any(exporting.count_by_split(db, actor.project, selection).values()):
            tell(f"The layer {layer} has no finished trees to export.")
        if not out:
            sys.stdout.writelines(exporting.export(db, actor.project, selection))
            return
        out.mkdir(parents=True, exist_ok=True)
        for part in [split] if split else SPLIT.choices:
            path = out / exporting.file_name(actor.project, part)
            with path.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(exporting.export(db, actor.project, replace(selection, split=part)))
            click.echo(path)


COMMANDS = (user, project, import_files, preannotate, export)
