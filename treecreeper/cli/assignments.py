"""The commands that give out work by hand, and take it back."""

import click

from treecreeper.cli.common import in_project


@click.command()
@click.argument("project")
@click.argument("batch")
@click.argument("users", metavar="[USER]...", nargs=-1)
@click.option("--everyone", is_flag=True, help="All active members whose role is annotator.")
@click.option("--per-tweet", type=click.IntRange(1, 1000), help="Deal the batch out: each tweet to this many of them.")
@click.option("--dry-run", is_flag=True, help="Only say which tweets it would touch.")
@click.option("--undo", is_flag=True, help="Take back the tweets that they have not finished.")
def assign(
    project: str, batch: str, users: tuple[str, ...], everyone: bool, per_tweet: int | None, dry_run: bool, undo: bool
) -> None:
    """Give people the tweets of a batch that are still being annotated."""
    if bool(users) == everyone:
        raise click.UsageError("Name one USER or more, or give --everyone.")
    from treecreeper.annotator.auth.accounts import named_user
    from treecreeper.annotator.team import handouts, sharing
    from treecreeper.annotator.treebank.tweets import named_batch

    with in_project(project) as (db, actor):
        batch_id = named_batch(db, actor.project, batch).id
        user_ids = [named_user(db, name).id for name in users] or sharing.every_annotator(db, actor.project)
        is_shared = len(users) != 1 or per_tweet
        if dry_run and undo:
            holdings = handouts.holdings(db, actor.project)
            held = sum(each.tweets for each in holdings if each.batch == batch_id and each.user in user_ids)
            outcome = f"{held:,} tweets would be taken back."
        elif undo:
            outcome = f"Took back {sharing.take_back(db, actor, batch_id, user_ids):,} tweets."
        elif dry_run and is_shared:
            outcome = "\n".join(sharing.preview(db, actor, batch_id, user_ids, per_tweet).lines())
        elif dry_run:
            outcome = "\n".join(handouts.preview(db, actor, batch_id, user_ids[0]).lines())
        elif is_shared:
            outcome = sharing.share_batch(db, actor, batch_id, user_ids, per_tweet).outcome()
        else:
            outcome = f"Assigned {handouts.assign_batch(db, actor, batch_id, user_ids[0]):,} tweets."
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
