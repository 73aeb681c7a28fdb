"""The commands that manage a project's model versions."""

from pathlib import Path

import click

from treecreeper.cli.common import FILE, in_project, percent, print_table, progress_bars, tell

_VERSION = click.IntRange(1, 10**9)


@click.group()
def model() -> None:
    """Add, compare, promote, roll back and remove a project's models."""


@model.command("list")
@click.argument("project")
@click.option("--dev", type=FILE, help="Score on this file, not on the project's dev split.")
def list_versions(project: str, dev: Path | None) -> None:
    """Score every version on the same trees."""
    from treecreeper.annotator.models import model_store, model_versions, retraining

    rows = []
    with in_project(project) as (db, actor), progress_bars() as report:
        named = retraining.TreebankFile(name=dev.name, path=dev) if dev else None
        scored_on = None
        if yardstick := retraining.yardstick(db, actor.project, named):
            scored_on = model_versions.score_all(db, actor.project, yardstick, report)
            tell(f"From raw text, on {scored_on}.")
        efforts = model_versions.effort_by_version(db, actor.project)
        for version in model_store.versions(db, actor.project):
            if damage := model_store.damage(db, version):
                tell(damage)
            mark = " (in use)" if version.number == actor.project.model_number else ""
            # A damaged version has only its scores on other trees.
            scores = version.scores.get("raw text", {}) if scored_on in (None, version.scored_on) else {}
            corrections = efforts[version.number].corrections_per_100 if version.number in efforts else None
            figures = [*map(scores.get, ("tokens", "upos", "uas", "las")), corrections]
            rows.append([f"{version.number} {version.origin}{mark}", *map(percent, figures)])
    print_table(["Version", "Tokens", "UPOS", "UAS", "LAS", "Corrections per 100 words"], rows)


@model.command()
@click.argument("project")
@click.argument("kind", type=click.Choice(["udpipe", "stanza", "spacy"]))
@click.argument("place", default="")
@click.option("--model", "name", default="", help="The server's model, or Stanza's package.")
def add(project: str, kind: str, place: str, name: str) -> None:
    """Pre-annotate with an outside parser.

    PLACE is a UDPipe server's address, a spaCy pipeline's package or folder, or Stanza's folder of models.
    """
    from treecreeper.annotator.models import model_versions
    from treecreeper.parser.outside import Description
    from treecreeper.settings import validated

    if kind != "udpipe" and place and Path(place).is_dir():
        # A worker may start elsewhere.
        place = str(Path(place).resolve())
    with in_project(project) as (db, actor):
        given = {"kind": kind, "place": place, "model": name, "language": actor.project.language}
        description = validated(Description, given, "The parser")
        number = model_versions.add_outside(db, actor, description).number
        model_versions.put_in_use(db, actor, number)
    sent = f" The project's posts will be sent to {description.host}." if description.host else ""
    tell(f"Version {number} is in use.{sent} A worker, or `treecreeper preannotate`, refreshes the untouched tweets.")


@model.command()
@click.argument("project")
@click.argument("version", type=_VERSION)
def promote(project: str, version: int) -> None:
    """Put a version in use."""
    from treecreeper.annotator.models import model_versions

    with in_project(project) as (db, actor):
        model_versions.promote(db, actor, version)
    tell(f"Version {version} is in use. A worker, or `treecreeper preannotate`, refreshes the untouched tweets.")


@model.command()
@click.argument("project")
def rollback(project: str) -> None:
    """Go back to the version that was in use before."""
    from treecreeper.annotator.models import model_versions

    with in_project(project) as (db, actor):
        version = model_versions.roll_back(db, actor)
    tell(f"Version {version} is in use again.")


@model.command()
@click.argument("project")
@click.argument("version", type=_VERSION)
@click.option("--dry-run", is_flag=True, help="Only say what would happen.")
@click.option("--yes", is_flag=True, help="Do not ask.")
def remove(project: str, version: int, dry_run: bool, yes: bool) -> None:
    """Delete a version's files, after saying what that will touch."""
    from treecreeper.annotator.models import model_removal

    with in_project(project) as (db, actor):
        effects = model_removal.preview(db, actor.project, version)
    click.echo("\n".join(effects.lines()))
    if dry_run:
        return
    if not yes:
        click.confirm(f"Remove version {version}?", abort=True, err=True)
    with in_project(project) as (db, actor):
        model_removal.remove(db, actor, version, effects.key)
    tell(f"Version {version} is removed.")


COMMANDS = (model,)
