"""The commands for a treebank that is kept in a git repository."""

import sys
from pathlib import Path

import click

from treecreeper.cli.common import in_project, tell


@click.group()
def git() -> None:
    """Pull a treebank from its git repository, and push the changed trees."""


def _read_token() -> str:
    return str(click.prompt("Token", hide_input=True, err=True)) if sys.stdin.isatty() else sys.stdin.readline()


@git.command()
@click.argument("project")
@click.argument("address")
@click.option("--branch", default="dev", show_default=True)
@click.option("--token-stdin", is_flag=True, help="Read an access token, or NAME:TOKEN, from standard input.")
def tie(project: str, address: str, branch: str, token_stdin: bool) -> None:
    """Tie a project to a repository, given by its https address or its path."""
    from treecreeper.annotator.repositories import remotes

    token = _read_token() if token_stdin else None
    if Path(address).is_dir():
        address = str(Path(address).resolve())
    with in_project(project) as (db, actor):
        remote = remotes.tie(db, actor, address, branch, token)
    tell(f"Tied {project} to the branch {remote.branch} of {remote.address}.")


@git.command()
@click.argument("project")
def untie(project: str) -> None:
    """Forget a project's repository and its token. The trees stay."""
    from treecreeper.annotator.repositories import remotes

    with in_project(project) as (db, actor):
        remotes.untie(db, actor)
    tell(f"{project} is no longer tied to a repository.")


@git.command()
@click.argument("project")
@click.argument("pattern")
def ids(project: str, pattern: str) -> None:
    """Set the sent_id of trees that join the repository, such as 'tweet-{split}-{n:04}'."""
    from treecreeper.annotator.repositories import sentence_ids

    with in_project(project) as (db, actor):
        sentence_ids.set_pattern(db, actor, pattern)
    tell("The pattern is set.")


@git.command()
@click.argument("project")
def pull(project: str) -> None:
    """Import the repository's CoNLL-U files. No change made here is overwritten."""
    from treecreeper.annotator.repositories import syncing

    with in_project(project) as (db, actor):
        report = syncing.pull(db, actor)
    tell(*report.lines())
    click.echo(report.summary())


@git.command()
@click.argument("project")
@click.option("--message", "-m", help="The commit's first line. The list of trees follows it.")
@click.option("--dry-run", is_flag=True, help="Only show what would be committed. A branch that has moved is pulled.")
@click.option("--yes", is_flag=True, help="Do not ask. Without a terminal, nothing is asked anyway.")
def push(project: str, message: str | None, dry_run: bool, yes: bool) -> None:
    """Commit the changed and the new gold trees, and push them."""
    from treecreeper.annotator.repositories import changes, syncing

    with in_project(project) as (db, actor):
        prepared = syncing.prepare(db, actor)
        patch = prepared.patch
        tell(*(prepared.pulled.lines() if prepared.pulled else ()))
        tell(*(f"Tweet {each.tweet_id} is not pushed. {each.reason}" for each in patch.held))
        if patch.joined:
            tell(f"Tweets whose sentences are written under one root: {len(patch.joined):,}.")
        click.echo("\n".join([*changes.listing(patch.changes), prepared.summary()]))
        if dry_run or not patch.changes:
            return
        if not yes and sys.stdin.isatty():
            click.confirm("Push?", abort=True, err=True)
        click.echo(syncing.push(db, actor, prepared.key, message))


COMMANDS = (git,)
