"""The commands that compare trees."""

from pathlib import Path

import click

from treecreeper.cli.common import FILE, in_project, json_option, percent, print_json, print_table, tell


@click.command()
@click.argument("gold", type=FILE)
@click.argument("system", type=FILE)
@click.option(
    "--subtypes/--no-subtypes", default=True, help="Whether LAS needs the subtype. The CoNLL scorer's does not."
)
@json_option
def evaluate(gold: Path, system: Path, subtypes: bool, as_json: bool) -> None:
    """Score a system's trees against gold ones."""
    from treecreeper.errors import UserError
    from treecreeper.ud.conllu import stream_file
    from treecreeper.ud.scoring.scores import METRICS, score_streams

    scores = score_streams(stream_file(gold), stream_file(system))
    figures = scores.percentages()
    if figures["words"] is None:
        raise UserError("The files hold no trees.")
    if as_json:
        counts = {name: [count.correct, count.gold, count.system] for name, count in scores.counts.items()}
        print_json(
            figures | {"las": figures["las" if subtypes else "las_universal"], "subtypes": subtypes, "counts": counts}
        )
        return
    shown = [metric for metric in METRICS if subtypes or metric != "las"]
    rows = [
        [METRICS[m], percent(figures[m]), *map(str, (c.correct, c.gold, c.system))]
        for m in shown
        if (c := scores.counts[m])
    ]
    print_table(["", "F1", "Correct", "Gold", "System"], rows)


@click.command()
@click.argument("files", nargs=-1, type=FILE)
@click.option("--project", help="Compare this project's annotators.")
@click.option("--batch", help="Only this batch of the project.")
@click.option("--latest", is_flag=True, help="Each person's latest submission, not their first blind one.")
@click.option("--punctuation/--no-punctuation", default=True)
@click.option("--non-syntactic/--no-non-syntactic", default=True)
@click.option("--subtypes/--no-subtypes", default=True)
@json_option
def agreement(
    files: tuple[Path, ...], project: str | None, batch: str | None, latest: bool, as_json: bool, **counted: bool
) -> None:
    """Agreement between annotators, from their files or a project."""
    from treecreeper.annotator.reports import agreement_report, performance, report_formats
    from treecreeper.annotator.treebank import tweets
    from treecreeper.ud.conllu import read_file
    from treecreeper.ud.scoring.agreement import MEASURES, pair_files

    if bool(project) == bool(files) or len(files) == 1 or (files and (batch or latest)):
        raise click.UsageError("Name two files or more, or a --project (with --batch and --latest).")
    scope, annotators = (
        agreement_report.Scope.model_validate(counted | {"submissions": "latest" if latest else "first"}),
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
        distinct = len({file.name for file in files}) == len(files)
        trees = {file.name if distinct else f"{place}: {file}": read_file(file) for place, file in enumerate(files, 1)}
        report = agreement_report.build(pair_files(trees), scope.options, {})
    if as_json:
        print_json(report_formats.as_json(report, annotators))
    elif report:
        rows = [
            [name, str(summary.tweets), *(percent(figure.percent) for figure in summary.figures.values())]
            for name, summary in report_formats.rows(report).items()
        ]
        print_table(["Annotators", "Tweets", *MEASURES.values()], rows)
        tell(f"LAS is {'with' if scope.subtypes else 'without'} subtypes. --json adds intervals, kappa and alpha.")
    else:
        click.echo(report_formats.NO_OVERLAP)


COMMANDS = (evaluate, agreement)
