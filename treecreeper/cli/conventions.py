"""The commands that check, search, count, convert and rewrite trees."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from treecreeper.cli.common import (
    FILE,
    Command,
    in_project,
    json_option,
    named_scheme,
    print_json,
    progress_bars,
    selected_trees,
    tell,
)
from treecreeper.cli.rewrites import rewrite
from treecreeper.cli.statistics import statistics

if TYPE_CHECKING:
    from treecreeper.ud.tree import Tree

_CHUNK = 4000
_NUMBER = click.IntRange(1, 2**31 - 1)


def _file_or_project(command: Command) -> Command:
    command = click.option("--batch", help="With --project: only this batch.")(command)
    command = click.option("--layer", default="gold", show_default=True, help="With --project: which trees.")(command)
    command = click.option("--project", help="Read this project's trees.")(command)
    return click.argument("file", type=FILE, required=False)(command)


def _reads_a_file(file: Path | None, place: dict[str, Any]) -> bool:
    if bool(file) == bool(place["project"]) or (file and (place["batch"] or place["layer"] != "gold")):
        raise click.UsageError("Name a FILE, or a --project (with --layer and --batch).")
    return bool(file)


def _chunks(file: Path) -> Iterator[list["Tree"]]:
    from more_itertools import chunked

    from treecreeper.ud import conllu

    return chunked(conllu.stream_file(file), _CHUNK)


def _print_flags(rows: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        print_json(rows)
        return
    sys.stdout.writelines("{tweet}\t{word}\t{severity}\t{rule}\t{message}\n".format(**row) for row in rows)
    errors = sum(row["severity"] == "error" for row in rows)
    tell(f"{errors} errors and {len(rows) - errors} hints.")


@click.command()
@_file_or_project
@click.option("--scheme", help="A shipped scheme or a TOML file; by default the project's, else tweebank.")
@click.option(
    "--validate",
    "language",
    is_flag=False,
    flag_value="ud",
    metavar="[LANGUAGE]",
    help="Run UD's validator on a file too. On a project it runs unasked, for the project's language.",
)
@click.option("--no-validate", is_flag=True, help="Check a project against its scheme alone.")
@json_option
def check(
    file: Path | None, scheme: str | None, language: str | None, no_validate: bool, as_json: bool, **place: Any
) -> None:
    """List the trees' breaches of a scheme's conventions."""
    from treecreeper.library import treebanks

    if _reads_a_file(file, place) and file:
        _print_flags(treebanks.check(file, scheme, validate=language), as_json)
        if not language and not as_json:
            tell("UD's validator was not run. Add --validate LANGUAGE for its findings.")
        return
    from treecreeper.annotator.conventions import checking
    from treecreeper.ud.conventions.localization import in_language

    with selected_trees(**place) as (db, project, selection):
        rules = in_language(named_scheme(scheme), project.language) if scheme else project.scheme
        found = checking.sweep(db, project, selection, rules, validator=not no_validate)
        named = ((each.tree.source_id or f"t{each.tweet}", each.flags) for each in found)
        _print_flags(treebanks.flag_rows(named), as_json)


@click.command()
@click.argument("pattern")
@_file_or_project
@click.option("--count", is_flag=True, help="Print only the number of matches.")
@click.option("--group", default="", help="Count the matches by these features, such as 'X.upos, Y.lemma'.")
def search(pattern: str, file: Path | None, count: bool, group: str, **place: Any) -> None:
    """Find a tree pattern or plain words, and print the matching trees."""
    from treecreeper.ud import conllu
    from treecreeper.ud.patterns import attribute_names, files, queries
    from treecreeper.ud.patterns import search as searching

    if not _reads_a_file(file, place):
        with selected_trees(**place) as (_, project, _):
            declared = project.scheme.attributes
        pattern, group = attribute_names.with_attributes(pattern, declared), attribute_names.qualified(group, declared)
    request = queries.parse_query(pattern)
    keys = queries.read_keys(group, request)
    wanted = queries.features_of(request, keys)

    def print_trees(hits: Iterable["searching.Hit[Any]"]) -> None:
        for hit in hits:
            named = (" ".join(f"{node}={at}" for node, at in match.items()) for match in hit.matches)
            hit.tree.set_comment("matches", "; ".join(named) if request.nodes else None)
            sys.stdout.write(conllu.write(hit.tree))

    def run(parts: Iterable[tuple[Any, Any]]) -> None:
        lists_trees = not count and not keys
        results = searching.search(parts, request, keys, range(sys.maxsize if lists_trees else 0), print_trees)
        for values, number in [((), results.matches)] if count else results.groups.most_common():
            click.echo("\t".join([str(number), *(value or "_" for value in values)]))
        tell(*results.hints)

    if _reads_a_file(file, place) and file:
        run(files.file_tables(file, wanted))
        return
    from treecreeper.annotator.treebank import corpus

    with selected_trees(**place) as selected:
        run(corpus.word_tables(*selected, wanted))


@click.command()
@click.argument("file", type=FILE, required=False)
@click.option("--from", "source", help="The file's scheme; by default tweebank.")
@click.option("--to", "target", required=True, help="The scheme to convert to.")
@click.option("--project", help="Convert this project's gold trees.")
@click.option("--into", help="With --project: the linked project to make, or to bring up to date.")
def convert(file: Path | None, source: str | None, target: str, project: str | None, into: str | None) -> None:
    """Convert a treebank from one scheme's conventions and labels to another's."""
    from treecreeper.ud import conllu
    from treecreeper.ud.conventions import conversion
    from treecreeper.ud.conventions.scheme import scheme_source

    if project and into and not (file or source):
        from treecreeper.annotator.imports import linking

        with in_project(project) as (db, actor):
            _, report = linking.convert_into(db, actor, into, scheme_source(target))
        tell(*report.lines(), f"`treecreeper check --project {into}` lists what is left to decide.")
        click.echo(report.summary())
        return
    if not file or project or into:
        raise click.UsageError("Name a FILE (with --from), or a --project with --into.")
    schemes = named_scheme(source), named_scheme(target)
    for trees in _chunks(file):
        sys.stdout.writelines(map(conllu.write, conversion.convert(trees, *schemes)))


@click.command()
@click.argument("project")
@click.option("--top", type=_NUMBER, default=100, show_default=True, help="How many to print.")
def audit(project: str, top: int) -> None:
    """Look for errors in finished gold, and fill the review queue."""
    from treecreeper.annotator.conventions import auditing, review_queue

    with in_project(project) as (db, actor), progress_bars() as report:
        outcome = auditing.audit(db, actor.project, report)
        cases = review_queue.queue(db, actor.project, limit=top)
    tell(outcome.message())
    for case in cases:
        click.echo(f"t{case.tweet}\t{case.word}\t{case.tree.words[case.word - 1].form}\t{case.reason}")


COMMANDS = (check, search, statistics, convert, rewrite, audit)
