"""The commands that give out work by hand, and take it back."""

import click

from treecreeper.cli.common import in_project


@click.command()
@click.argument("project")
@click.argument("batch")
@click.argument("user")
@click.option("--dry-run", is_flag=True, help="Only say which tweets it would touch.")
@click.option("--undo", is_flag=True, help="Take back the tweets that the person has not finished.")
def assign(project: str, batch: str, user: str, dry_run: bool, undo: bool) -> None:
    """Give one person the tweets of a batch that are still being annotated."""
    from treecreeper.annotator.auth.accounts import named_user
    from treecreeper.annotator.team import handouts
    from treecreeper.annotator.treebank.tweets import named_batch

    with in_project(project) as (db, actor):
        batch_id, user_id = named_batch(db, actor.project, batch).id, named_user(db, user).id
        if dry_run and undo:
            holdings = handouts.holdings(db, actor.project)
            held = sum(each.tweets for each in holdings if each.batch == batch_id and each.user == user_id)
            outcome = f"{held:,} tweets would be taken back."
        elif dry_run:
            outcome = "\n".join(handouts.preview(db, actor, batch_id, user_id).lines())
        elif undo:
            outcome = f"Took back {handouts.unassign_batch(db, actor, batch_id, user_id):,} tweets."
        else:
            outcome = f"Assigned {handouts.assign_batch(db, actor, batch_id, user_id):,} tweets."
    click.echo(outcome)


@click.command("give-back")
@click.argument("project")
@click.argument("user")
def give_back(project: str, user: str) -> None:
    """Free the tweets that someone holds outside an assigned batch."""
    from treecreeper.annotator.auth.accounts import named_user
    from treecreeper.annotator.team import handouts

    with in_project(project) as (db, actor):
        freed = handouts.give_back(db, actor, named_user(db, user).id)
    click.echo(f"{freed:,} tweets are free again. Their drafts are kept.")


COMMANDS = (assign, give_back)
