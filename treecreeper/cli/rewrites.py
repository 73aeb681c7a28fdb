"""The commands that preview, apply and undo a rewrite."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from treecreeper.cli.common import SPLIT, in_project

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

    from treecreeper.annotator.store.tables import Rewrite

_NUMBER = click.IntRange(1, 2**31 - 1)


@click.group()
def rewrite() -> None:
    """Change many trees in one step."""


def _print_rewrite(db: "Session", found: "Rewrite", fate: str | None) -> None:
    """The rows of one fate or of all, and then the counts."""
    from treecreeper.annotator.conventions import rewrite_previews, rewrites

    after = 0
    while rows := rewrite_previews.rows(db, found, fate, after):
        for row in rows:
            heading = f"{row.id} t{row.tweet} {row.layer}, {row.fate}: {row.text}"
            click.echo("\n  ".join([heading, *row.changes, *row.warnings]))
        after = rows[-1].id
    for line in rewrite_previews.harm(db, found).lines():
        click.echo(line)
    counts = ", ".join(f"{count} {fate}" for fate, count in rewrites.fates(db, found).items())
    click.echo(f"Rewrite {found.id}: {counts or 'no tree would change'}.")


@rewrite.command()
@click.argument("project")
@click.argument("request")
@click.option(
    "--layer", "names", multiple=True, default=["gold"], show_default=True, help="gold, model or users' names."
)
@click.option("--split", type=SPLIT, help="Only this split.")
@click.option("--batch", help="Only this batch.")
@click.option("--drafts", is_flag=True, help="Also trees that are not finished.")
def preview(
    project: str, request: str, names: Iterable[str], split: str | None, batch: str | None, drafts: bool
) -> None:
    """Show what a pattern with commands, or `fix RULE`, would change, and give the rewrite its number."""
    from treecreeper.annotator.conventions import rewrites
    from treecreeper.annotator.treebank import layers, tweets

    with in_project(project) as (db, actor):
        chosen = [layers.layer_named(db, name) for name in names]
        batch_id = tweets.named_batch(db, actor.project, batch).id if batch else None
        made = rewrites.preview(db, actor, request, chosen, split=split, batch=batch_id, drafts=drafts)
        _print_rewrite(db, made, None)


@rewrite.command()
@click.argument("project")
@click.argument("number", type=_NUMBER)
@click.option("--except", "unticked", multiple=True, type=_NUMBER, help="Leave out this row of the preview.")
@click.option("--except-harmful", is_flag=True, help="Leave out trees that would get an error or stop being finished.")
@click.option("--keep/--no-keep", default=None, help="Whether later pre-annotation gets a rewrite of `model` too.")
def apply(project: str, number: int, unticked: tuple[int, ...], except_harmful: bool, keep: bool | None) -> None:
    """Carry out a previewed rewrite."""
    from treecreeper.annotator.conventions import rewrites

    with in_project(project) as (db, actor):
        found = rewrites.get_rewrite(db, actor.project, number)
        rewrites.leave_out(db, found, unticked)
        if except_harmful:
            rewrites.leave_out_harmful(db, found)
        if keep is not None:
            rewrites.keep(db, actor, found, is_kept=keep)
        rewrites.apply(db, actor, found)
        _print_rewrite(db, found, rewrites.Fate.STALE)


@rewrite.command()
@click.argument("project")
@click.argument("number", type=_NUMBER)
def undo(project: str, number: int) -> None:
    """Take a rewrite back."""
    from treecreeper.annotator.conventions import rewrites

    with in_project(project) as (db, actor):
        found = rewrites.get_rewrite(db, actor.project, number)
        rewrites.undo(db, actor, found)
        _print_rewrite(db, found, rewrites.Fate.KEPT)
