"""The command that trains models."""

from typing import Any

import click

from treecreeper.cli.common import (
    FILE,
    FOLDER,
    progress_bars,
    seed_option,
    texts_option,
)
from treecreeper.errors import UserError

_LISTS = ("--train", "--unlabelled")


class _TakesLists(click.Command):
    """Lets `--train a b` stand for `--train a --train b`, so that the shell's patterns work."""

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        spelled_out, option = list[str](), None
        for argument in args:
            if argument.startswith("-"):
                option = argument.partition("=")[0]
            elif option in _LISTS and spelled_out[-1] != option:
                spelled_out.append(option)
            spelled_out.append(argument)
        return super().parse_args(context, spelled_out)


@click.command(cls=_TakesLists)
@click.option("--project", help="Train on this project's gold train split, and add the model to it.")
@click.option("--train", "treebanks", multiple=True, type=FILE, help="CoNLL-U files. The first sets the conventions.")
@click.option("--dev", type=FILE, help="CoNLL-U to score and calibrate on.")
@click.option(
    "--recipe",
    help="fast, balanced, accurate, liu2018, bhat2017 or a TOML file. By default, what suits the data and machine.",
)
@click.option("--out", type=FOLDER, help="The model's folder. Run the command again to resume in it.")
@click.option("--base", help="Fine-tune this model: a folder, `bundled`, or with --project a version's number.")
@click.option("--teacher", help="Learn from this model's labels too; named like --base.")
@click.option(
    "--unlabelled", multiple=True, type=FILE, help="Posts for the teacher to label; a project brings its own."
)
@click.option("--clusters", type=FILE, help="For liu2018: Brown clusters, as lines of bit path, word and count.")
@click.option("--vectors", type=FILE, help="For liu2018 and bhat2017: a GloVe or word2vec text file.")
@click.option("--members", type=int, default=1, help="For liu2018: train an ensemble of this many parsers.")
@click.option("--member", type=int, help="Train only this one of --members, so that processes can share the work.")
@click.option("--alpha", type=float, default=1.0, help="A liu2018 teacher's share of the loss; by default 1.")
@click.option("--explore", is_flag=True, help="Learn at states that a liu2018 teacher samples, not the oracle's.")
@click.option("--scramble", is_flag=True, help="Also learn from variants of the trees in other word orders.")
@texts_option
@click.option(
    "--scheme", help="Without --project: decides on one root or several, and on XPOS. By default the data does."
)
@click.option("--language", help="Without --project: an ISO 639 code. By default as in UD's file names, else en.")
@seed_option
@click.option("--licence", help="For the model's card.")
@click.option("--credit", "credits", multiple=True, help="For the model's card.")
@click.option("--threads", type=click.IntRange(1, 1024), help="Cores to use; by default all.")
def train(project: str | None, threads: int | None, **given: Any) -> None:
    """Train, fine-tune or distil a model."""
    import torch

    from treecreeper.cli import training

    if given["base"] and given["recipe"]:
        raise UserError("A fine-tuned model keeps its recipe, so --base and --recipe do not go together.")
    torch.set_num_threads(threads or torch.get_num_threads())
    options = training.Options(**given)
    with progress_bars() as report:
        click.echo(training.for_project(project, options, report) if project else training.from_files(options, report))


COMMANDS = (train,)
