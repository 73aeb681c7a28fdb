"""The commands that compare trees."""

from pathlib import Path

import click

from treecreeper.cli.common import FILE, in_project, json_option, percent, print_json, print_table, tell

_scheme_option = click.option("--scheme", help="A scheme whose attributes in MISC are compared too.")


@click.command()
@click.argument("gold", type=FILE)
@click.argument("system", type=FILE)
@click.option(
    "--subtypes/--no-subtypes", default=True, help="Whether LAS needs the subtype. The CoNLL scorer's does not."
)
@_scheme_option
@json_option
def evaluate(gold: Path, system: Path, subtypes: bool, scheme: str | None, as_json: bool) -> None:
    """Score a system's trees against gold ones."""
    from treecreeper.library import treebanks
    from treecreeper.ud.scoring.scores import METRICS

    if as_json:
        print_json(treebanks.evaluate(gold, system, scheme=scheme, subtypes=subtypes))
        return
    scores = treebanks.scores_of(gold, system, scheme)
    rows = [
        [METRICS.get(metric, metric), percent(count.f1), *map(str, (count.correct, count.gold, count.system))]
        for metric, count in scores.counts.items()
        if subtypes or metric != "las"
    ]
    print_table(["", "F1", "Correct", "Gold", "System"], rows)


@click.command()
@click.argument("files", nargs=-1, type=FILE)
@click.option("--project", help="Compare this project's annotators.")
@click.option("--batch", help="Only this batch of the project.")
@click.option("--latest", is_flag=True, help="Each person's latest submission, not their first blind one.")
@click.option("--annotator", help="List only this person's pairs, or this file's.")
@click.option("--punctuation/--no-punctuation", default=True)
@click.option("--non-syntactic/--no-non-syntactic", default=True)
@click.option("--subtypes/--no-subtypes", default=True)
@_scheme_option
@json_option
def agreement(
    files: tuple[Path, ...],
    project: str | None,
    batch: str | None,
    latest: bool,
    scheme: str | None,
    as_json: bool,
    **chosen: bool | str | None,
) -> None:
    """Agreement between annotators, from their files or a project."""
    from treecreeper.annotator.reports import agreement_report, performance, report_formats
    from treecreeper.annotator.treebank import tweets
    from treecreeper.library import treebanks

    if bool(project) == bool(files) or len(files) == 1 or (batch or latest if files else scheme):
        raise click.UsageError("Name two files or more (with --scheme), or a --project (with --batch and --latest).")
    scope, annotators = (
        agreement_report.Scope.model_validate(chosen | {"submissions": "latest" if latest else "first"}),
        [],
    )
    if project:
        with in_project(project) as (db, actor):
            scope = scope.model_copy(
                update={"batch": tweets.named_batch(db, actor.project, batch).id if batch else None}
            )
            report = agreement_report.project_report(db, actor.project, scope)
            if not_blind := agreement_report.not_blind(db, actor.project, scope):
                tell(f"{report_formats.left_out(not_blind)} --latest includes them.")
            annotators = performance.performances(db, actor.project, scope) if as_json else []
    else:
        report = treebanks.report_of(files, scheme, scope)
    if as_json:
        print_json(report_formats.as_json(report, annotators))
    elif report:
        headings, table = report_formats.percents(report)
        rows = [
            [name, str(summary.tweets), *map(percent, table[name])]
            for name, summary in report_formats.rows(report).items()
        ]
        print_table(["Annotators", "Tweets", *headings], rows)
        tell(f"LAS is {'with' if scope.subtypes else 'without'} subtypes. --json adds intervals, kappa and alpha.")
    else:
        click.echo(report_formats.NO_OVERLAP)


COMMANDS = (evaluate, agreement)
