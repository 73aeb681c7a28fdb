"""The commands that remove people's words."""

import sys

import click

from treecreeper.cli.common import database, in_project, tell
from treecreeper.errors import UserError

_dry_run_option = click.option("--dry-run", is_flag=True, help="Only show what would be touched.")
_yes_option = click.option("--yes", is_flag=True, help="Do not ask. Without a terminal, nothing is asked anyway.")


def _is_confirmed(lines: list[str], *, dry_run: bool, yes: bool) -> bool:
    if dry_run:
        click.echo("\n".join(lines))
        tell("This is a preview. Nothing was changed.")
        return False
    if not yes and sys.stdin.isatty():
        tell(*lines)
        click.confirm("This cannot be undone. Go on?", abort=True, err=True)
    return True


@click.command("takedown")
@click.argument("project")
@click.argument("ids", nargs=-1, required=True)
@click.option("--keep", multiple=True, help="A copy or a comment that is to stay, as --dry-run names it.")
@_dry_run_option
@_yes_option
def take_down(project: str, ids: tuple[str, ...], keep: tuple[str, ...], dry_run: bool, yes: bool) -> None:
    """Remove tweets for good, with their retweets and copies. Name them by source id, address, or as t123."""
    from treecreeper.annotator.privacy import takedown

    with in_project(project) as (db, actor):
        preview = takedown.preview(db, actor, ids, keep)
        if not preview.plan.tweets:
            raise UserError("None of these tweets is in the project.")
        if _is_confirmed(preview.lines(), dry_run=dry_run, yes=yes):
            click.echo("\n".join(takedown.take_down(db, actor, ids, keep, preview.plan.keys).lines()))


@click.command()
@click.argument("project")
@click.argument("name", metavar="ID")
@click.argument("text")
@_dry_run_option
@_yes_option
def redact(project: str, name: str, text: str, dry_run: bool, yes: bool) -> None:
    """Give a tweet this text, and remove the words that it loses from everywhere."""
    from treecreeper.annotator.privacy import naming, redaction

    with in_project(project) as (db, actor):
        tweet = naming.one_tweet(db, actor.project, name)
        seen = tweet.text
        preview = redaction.preview(db, actor, tweet, seen, text)
        if _is_confirmed(preview.lines(), dry_run=dry_run, yes=yes):
            click.echo("\n".join(redaction.redact(db, actor, tweet, seen, text, preview.keys)))


@click.command()
def erase() -> None:
    """Finish erasing removed words from the disk now. Edits wait while a large SQLite database is rewritten."""
    from treecreeper.annotator.privacy import erasure
    from treecreeper.annotator.store.home import home_of

    with database() as db:
        if not erasure.finish(home_of(db), at_once=True):
            raise UserError("The database is in use, or the disk has no room for a copy of it. Try again later.")
    click.echo("Nothing is left to erase.")


COMMANDS = (take_down, redact, erase)
