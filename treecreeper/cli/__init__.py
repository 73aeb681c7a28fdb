"""The `treecreeper` command. Each command imports what it needs when it runs, so that help is instant."""

import errno
import io
import sys
from typing import Any

import click

from treecreeper.cli import aids, analysis, conventions, models, projects, releases, servers, transfer, word_order
from treecreeper.errors import UserError
from treecreeper.process import tune_own_process


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except UserError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            raise click.ClickException(
                f"{error.filename}: {error.strerror}" if error.filename else str(error)
            ) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="treecreeper")
def main() -> None:
    """Build Universal Dependencies treebanks of tweets and other conversational text."""
    tune_own_process()
    # CoNLL-U is UTF-8 with line feeds, whatever the system's habits.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")


for module in (aids, analysis, conventions, models, projects, releases, servers, transfer, word_order):
    for command in module.COMMANDS:
        main.add_command(command)
