"""The commands for releases."""

import zipfile
from pathlib import Path
from typing import Any

import click

from treecreeper.cli.common import FOLDER, in_project, print_table, progress_bars, roots_option, tell
from treecreeper.cli.transfer import sources_argument
from treecreeper.errors import UserError

_out_option = click.option("--out", type=FOLDER, required=True, help="The folder to write.")


def _check_free(out: Path) -> None:
    """A folder that holds an earlier release, such as the treebank's repository, may be written over."""
    from treecreeper.annotator.releases.text_free import CHECKSUMS

    taken = [path for pattern in ("README.md", "LICENSE.txt", "*.conllu") for path in out.glob(pattern)]
    if taken and not (out / CHECKSUMS).exists():
        raise UserError(f"{taken[0]} is not of an earlier release, and could be overwritten. Name another folder.")


def _unpack(archive: Path, out: Path) -> None:
    """Files that only the earlier release had go: they could hold text that this one withholds."""
    from treecreeper.annotator.releases.text_free import CHECKSUMS, read_checksums

    with zipfile.ZipFile(archive) as files:
        for name in read_checksums(out / CHECKSUMS) if (out / CHECKSUMS).exists() else ():
            (out / name).unlink(missing_ok=True)
        files.extractall(out)


@click.command()
@click.argument("project")
@click.option("--version", required=True, help="Such as 1.0. A released version never changes.")
@_out_option
@roots_option("split")
@click.option("--licence", help="Such as 'CC BY-SA 4.0'. By default the last release's, else all rights are reserved.")
@click.option("--summary", help="For the README; by default the last release's, as are the next two.")
@click.option("--contributors")
@click.option("--contact")
@click.option("--strict", is_flag=True, help="Convention errors block the release too.")
@click.option("--leave-out", is_flag=True, help="Release without the tweets that would block it.")
@click.option("--annotator-layers", is_flag=True, help="Add every annotator's trees, without their names.")
@click.option("--source-ids/--no-source-ids", default=None, help="By default only those of unpseudonymised batches.")
@click.option("--text-free", is_flag=True, help="Seal all text, so that only holders of the posts can restore it.")
def release(project: str, out: Path, **given: Any) -> None:
    """Validate the gold trees, and write them in UD's layout."""
    from treecreeper.annotator.releases import release_building, releases
    from treecreeper.annotator.store.transactions import commit
    from treecreeper.settings import validated

    _check_free(out)
    with in_project(project) as (db, actor):
        chosen = {name: value for name, value in given.items() if value is not None}
        made = releases.start(db, actor, validated(releases.ReleaseOptions, chosen, "An option"))
        commit(db)
        try:
            with progress_bars() as report:
                outcome = release_building.build(db, actor.project, made.id, report)
        finally:
            where = f"/projects/{actor.project.id}/tweets"
            tell(*(f"{where}/{tweet}?layer=gold {kind}: {message}" for tweet, kind, message in made.findings))
        _unpack(releases.archive(db, made), out)
    click.echo(outcome)


@click.group("releases")
def past() -> None:
    """List, get again and compare a project's releases."""


@past.command("list")
@click.argument("project")
def list_releases(project: str) -> None:
    """All releases, newest first."""
    from treecreeper.annotator.releases import releases

    with in_project(project) as (db, actor):
        found = releases.listed(db, actor.project)
    rows = ([r.version, r.state, str(r.created_at.date()), str(r.trees), r.checksum] for r in found)
    print_table(["Version", "State", "Date", "Tweets", "SHA-256 of the zip file"], rows)


@past.command()
@click.argument("project")
@click.argument("version")
@_out_option
def get(project: str, version: str, out: Path) -> None:
    """Write a release's files again."""
    from treecreeper.annotator.releases import releases

    _check_free(out)
    with in_project(project) as (db, actor):
        _unpack(releases.archive(db, releases.get_release(db, actor.project, version=version)), out)


@past.command()
@click.argument("project")
@click.argument("old")
@click.argument("new")
def compare(project: str, old: str, new: str) -> None:
    """What changed between two versions, tree by tree."""
    from treecreeper.annotator.releases import releases

    with in_project(project) as (db, actor):
        sides = (releases.get_release(db, actor.project, version=each) for each in (old, new))
        for each in releases.differences(db, *sides):
            click.echo("\n  ".join([f"t{each.tweet} {each.kind}: {each.text}", *each.changes]))


@click.command("restore-text")
@click.argument("release", type=click.Path(exists=True, path_type=Path))
@sources_argument
@_out_option
@click.option("--text-column", help="The column or key with the text, if it is not the one that the project imported.")
@click.option("--id-column", help="The column or key with the id.")
def restore_text(release: Path, files: tuple[Path, ...], out: Path, **columns: str | None) -> None:
    """Give a text-free release, as a folder or a zip file, its text back from the original posts."""
    from treecreeper.annotator.releases import text_free

    count, missing = text_free.restore(release, files, out, text_free.Columns(**columns))
    if missing:
        lacking = f"{len(missing)} posts are missing or have another text: {' '.join(missing)}"
        raise UserError(f"{count} sentences are restored in {out}, but {lacking}")
    click.echo(f"Restored all {count} sentences. The checksums match.")


COMMANDS = (release, past, restore_text)
