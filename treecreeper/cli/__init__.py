"""The `treecreeper` command. Each command imports what it needs when it runs, so that help is instant."""

import io
import sys

import click

from treecreeper.cli import (
    aids,
    analysis,
    assignments,
    conventions,
    git,
    models,
    parsing,
    privacy,
    projects,
    releases,
    servers,
    teaching,
    transfer,
    versions,
    word_order,
)
from treecreeper.errors import UserError
from treecreeper.process import tune_own_process


def _explain(error: Exception) -> str | None:
    """None for a fault of the program's own, which needs its traceback."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    from treecreeper.annotator.store.failures import cause_of, explain_failure

    explanation = explain_failure(error)
    return explanation and f"{explanation} ({cause_of(error)})"


def _flush_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again as it exits, and print the error a second time.
        sys.stdout = io.StringIO()
        raise


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> None:
        try:
            try:
                super().invoke(context)
            finally:
                _flush_output()
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            if message := _explain(error):
                raise click.ClickException(message) from None
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="treecreeper")
def main() -> None:
    """Build Universal Dependencies treebanks of tweets and other conversational text."""
    tune_own_process()
    # CoNLL-U is UTF-8 with line feeds, whatever the system's habits.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")


_MODULES = (
    aids,
    analysis,
    assignments,
    conventions,
    git,
    models,
    parsing,
    projects,
    releases,
    servers,
    teaching,
    transfer,
    privacy,
    versions,
    word_order,
)
for module in _MODULES:
    for command in module.COMMANDS:
        main.add_command(command)
