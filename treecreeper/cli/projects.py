"""The commands for users, projects and backups."""

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from treecreeper.cli.common import FILE, database, in_project, progress_bars, tell
from treecreeper.errors import UserError

if TYPE_CHECKING:
    from treecreeper.ud.attributes import Kind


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
    from treecreeper.annotator.auth import accounts

    with database() as db:
        added = accounts.add_user(db, name, _password(password_stdin), admin=admin)
    tell(f"Added {added.name}.")


@user.command("password")
@click.argument("name")
@_password_option
def set_password(name: str, password_stdin: bool) -> None:
    """Set a user's password, and end their sign-ins."""
    from treecreeper.annotator.auth import accounts

    with database() as db:
        accounts.set_password(accounts.named_user(db, name), _password(password_stdin))
    tell("The password is set.")


@click.group()
def project() -> None:
    """Manage projects."""


@project.command("create")
@click.argument("name")
@click.option(
    "--scheme",
    default="tweebank",
    show_default=True,
    help="A shipped scheme, or a TOML file. ud-social suits a treebank of posts that UD is to accept, tweebank one "
    "that adds to Tweebank, and ud text that is already split into sentences.",
)
@click.option("--language", default="en", show_default=True, help="An ISO 639 code.")
def create_project(name: str, scheme: str, language: str) -> None:
    """Create a project."""
    from treecreeper.annotator.treebank import projects
    from treecreeper.ud.conventions.scheme import scheme_source

    with database() as db:
        made = projects.create_project(db, name, scheme_source(scheme), language)
    tell(f"Created {made.name}." + ("" if made.model_number else " It has no model yet, so tweets start unannotated."))


@project.command("attribute")
@click.argument("project")
@click.argument("name")
@click.option("--kind", type=click.Choice(["labels", "spans", "text"]), help="Default: what the gold trees suggest.")
@click.option("--values", default="", help="The labels or types, such as PER,LOC. Default: those in the gold trees.")
@click.option("--guideline", help="A line for the guidelines page.")
@click.option("--remove", is_flag=True, help="Stop annotating it. The trees keep their values.")
def declare_attribute(
    project: str, name: str, kind: "Kind | None", values: str, guideline: str | None, remove: bool
) -> None:
    """Declare a MISC attribute as annotation, or change its declaration."""
    from treecreeper.annotator.conventions import attributes

    with in_project(project) as (db, actor):
        if remove:
            attributes.withdraw(db, actor, name)
            tell(f"{name} is no longer declared.")
            return
        declared = attributes.declare(db, actor, name, kind, values, guideline)
    tell(f"Declared {declared.name} as {declared.kind}{': ' if declared.values else ''}{', '.join(declared.values)}.")


@click.command()
@click.argument("project")
@click.option("--model", help="A version's number, or a model's folder, to put in use first.")
def preannotate(project: str, model: str | None) -> None:
    """Give the model's tree to every tweet that needs one."""
    from treecreeper.annotator.models import model_versions, preannotation
    from treecreeper.annotator.store.transactions import commit
    from treecreeper.process import tune_for_parsing

    tune_for_parsing()
    # What has been imported is never garbage, and Python's last collections would go through all of it.
    gc.freeze()
    with in_project(project) as (db, actor), progress_bars() as report:
        if model:
            is_number = model.isdecimal() and len(model) < 10
            number = int(model) if is_number else model_versions.add_folder(db, actor, Path(model)).number
            model_versions.promote(db, actor, number)
            commit(db)
        count = preannotation.preannotate(db, actor.project, report)
    click.echo(f"Pre-annotated {count} tweets.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Copy every project, model and release into one file, while people work."""
    from treecreeper.annotator import backups
    from treecreeper.annotator.store.home import Home

    home = Home.existing()
    try:
        contents = backups.back_up(home, file)
    finally:
        home.engine.dispose()
    tell(*(f"Left out. {damage}" for damage in contents.damaged_models + contents.damaged_releases))
    if contents.damaged_releases:
        raise UserError(f"{file} is written, but lacks a release. Keep the earlier backups that have it.")
    tell(f"Backed up to {file}, and checked.")


@click.command()
@click.argument("file", type=FILE)
def restore(file: Path) -> None:
    """Bring a backup into an empty home, on SQLite or PostgreSQL."""
    from treecreeper.annotator import backups
    from treecreeper.annotator.store import home

    with database() as db:
        backups.restore(home.home_of(db), file)
    tell(f"Restored {file}.")


COMMANDS = (user, project, preannotate, backup, restore)
