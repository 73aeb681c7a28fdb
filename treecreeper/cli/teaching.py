"""The commands for a class: its invitation, its practice and its scores."""

import sys

import click

from treecreeper.cli.common import in_project, print_table, tell


@click.command()
@click.argument("project")
@click.option(
    "--role", type=click.Choice(["annotator", "adjudicator", "viewer", "lead"]), default="annotator", show_default=True
)
@click.option("--places", type=int, default=1, show_default=True, help="How many people can join by it.")
@click.option("--address", default="http://127.0.0.1:8000", show_default=True, help="Where people reach the server.")
def invite(project: str, role: str, places: int, address: str) -> None:
    """Print an invitation link, which works for seven days."""
    from treecreeper.annotator.auth.access import Role
    from treecreeper.annotator.team import people

    with in_project(project) as (db, actor):
        token = people.invite(db, actor, Role(role), places)
    click.echo(f"{address.rstrip('/')}/link/{token}")


@click.command()
@click.argument("project")
@click.argument("batch")
@click.option("--dry-run", is_flag=True, help="Only say which tweets it would touch.")
@click.option("--undo", is_flag=True, help="End the practice. Submitted trees and scores stay.")
def practice(project: str, batch: str, dry_run: bool, undo: bool) -> None:
    """Make practice of a batch's gold tweets: every annotator gets them first, with feedback."""
    from treecreeper.annotator.team.practice import change_batch, obstacle, preview
    from treecreeper.annotator.treebank.tweets import named_batch

    with in_project(project) as (db, actor):
        batch_id = named_batch(db, actor.project, batch).id
        if dry_run and undo:
            outcome = f"{preview(db, actor.project, batch_id).practice:,} tweets would no longer be practice."
        elif dry_run:
            outcome = obstacle(actor.project.policy) or "\n".join(preview(db, actor.project, batch_id).lines())
        else:
            outcome = change_batch(db, actor, batch_id, undo=undo)
    click.echo(outcome)


@click.command()
@click.argument("project")
@click.option("--batch", help="This batch's gold tweets; by default all practice tweets.")
@click.option("--format", "form", type=click.Choice(["text", "csv", "latex"]), default="text", show_default=True)
def scores(project: str, batch: str | None, form: str) -> None:
    """Score each annotator's first submissions against gold."""
    from treecreeper.annotator.reports.class_scores import HEADER, class_scores
    from treecreeper.annotator.treebank.tweets import named_batch

    with in_project(project) as (db, actor):
        found = class_scores(db, actor.project, named_batch(db, actor.project, batch).id if batch else None)
    if form == "text":
        print_table(HEADER, found.text_rows())
    else:
        sys.stdout.write(found.as_csv() if form == "csv" else found.as_latex())
    if not found.tweets:
        tell("The batch has no finished gold tree." if batch else "There is no practice tweet. Name a --batch.")
    if found.model:
        tell(f"The pre-annotation alone has an LAS of {dict(zip(HEADER[1:], found.model, strict=True))['LAS']}.")


COMMANDS = (invite, practice, scores)
