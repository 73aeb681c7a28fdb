"""The commands for releases."""

import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from treecreeper.cli.common import FOLDER, in_project, print_table, progress_bars, roots_option, tell
from treecreeper.cli.transfer import sources_argument
from treecreeper.errors import UserError

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

    from treecreeper.annotator.releases.releases import ReleaseOptions
    from treecreeper.annotator.releases.repository import Repository
    from treecreeper.annotator.store.tables import Project

_out_option = click.option("--out", type=FOLDER, required=True, help="The folder to write.")


def _check_free(out: Path) -> None:
    """A folder that holds an earlier release may be written over."""
    from treecreeper.annotator.releases.text_free import CHECKSUMS, located

    patterns = ("README.md", "LICENSE.txt", "*.conllu")
    taken = [path for pattern in patterns for path in out.glob(pattern)]
    if taken and not located(out, CHECKSUMS).exists():
        raise UserError(
            f"{taken[0]} is not of an earlier release, and could be overwritten. "
            "Name another folder. To release a repository in place, import its trees first."
        )


def _unpack(archive: Path, out: Path) -> None:
    """Files that only the earlier release had go: they could hold text that this one withholds."""
    from treecreeper.annotator.releases.repository import CONTRIBUTING
    from treecreeper.annotator.releases.text_free import CHECKSUMS, located, read_checksums

    with zipfile.ZipFile(archive) as files:
        if (listing := located(out, CHECKSUMS)).exists():
            for name in read_checksums(listing).keys() - {CONTRIBUTING}:
                (out / name).unlink(missing_ok=True)
            listing.unlink()
        # UD puts a note of its own into each repository.
        files.extractall(out, [name for name in files.namelist() if name != CONTRIBUTING or not (out / name).exists()])


def _edited_readme(out: Path) -> str | None:
    """That of an earlier release in the folder, if someone has changed it since."""
    from treecreeper.annotator.releases import releases, repository
    from treecreeper.annotator.releases.text_free import CHECKSUMS, located, read_checksums

    path, listing = out / repository.READMES[0], located(out, CHECKSUMS)
    if not path.is_file() or not listing.exists() or read_checksums(listing).get(path.name) == releases.checksum(path):
        return None
    return path.read_bytes().decode(errors="surrogateescape")


def _unpack_next(archive: Path, out: Path, options: "ReleaseOptions") -> None:
    """An edited README is continued. It leaves the checksums, and so counts as edited the next time too."""
    from treecreeper.annotator.releases import release_notes, repository
    from treecreeper.annotator.releases.text_free import CHECKSUMS

    edited, path = _edited_readme(out), out / repository.READMES[0]
    _unpack(archive, out)
    if edited is not None:
        readme = release_notes.continued(edited, path.read_text(encoding="utf-8"), options)
        path.write_bytes(readme.encode(errors="surrogateescape"))
        sums = (out / CHECKSUMS).read_bytes().splitlines(keepends=True)
        (out / CHECKSUMS).write_bytes(b"".join(line for line in sums if not line.endswith(f"  {path.name}\n".encode())))


def _origin(db: "Session", project: "Project", out: Path) -> "Repository | None":
    """The folder, if it is the repository that the trees came from and not just one of the project's own releases."""
    from treecreeper.annotator.releases import readme_editing, releases, repository
    from treecreeper.annotator.releases.text_free import CHECKSUMS, located

    found = repository.in_folder(out)
    if not found or not repository.imported_files(db, project, found):
        return None
    separate = {each.version for each in releases.listed(db, project) if not each.options.get("in_place")}
    newest = readme_editing.newest_version(found.readme)
    is_own_release = separate & {newest, newest.removeprefix("v")} and located(out, CHECKSUMS).exists()
    return None if is_own_release else found


def _options(given: dict[str, Any], *, in_place: bool) -> "ReleaseOptions":
    from treecreeper.annotator.releases.releases import METADATA, ReleaseOptions
    from treecreeper.settings import validated

    chosen = {name: value for name, value in given.items() if value is not None}
    if click.get_current_context().get_parameter_source("roots") is ParameterSource.DEFAULT:
        del chosen["roots"]
    names = {title.lower(): name for name, title in METADATA.items()}
    for line in chosen.pop("metadata"):
        title, colon, value = line.partition(":")
        if not colon or title.strip().lower() not in names:
            raise UserError(f"--metadata takes a line such as 'Genre: social', for: {', '.join(METADATA.values())}.")
        chosen[names[title.strip().lower()]] = value.strip()
    return validated(ReleaseOptions, chosen | {"in_place": in_place}, "An option")


@click.command()
@click.argument("project")
@click.option("--version", required=True, help="Such as 1.0. A released version never changes.")
@_out_option
@roots_option("split")
@click.option("--licence", help="Such as 'CC BY-SA 4.0'. By default the last release's, else all rights are reserved.")
@click.option("--summary", help="For the README; by default the last release's, as are the next three.")
@click.option("--contributors")
@click.option("--contact")
@click.option("--metadata", multiple=True, help="A line of the README's metadata, such as 'Lemmas: manual native'.")
@click.option("--changes", help="A line for the README's changelog.")
@click.option("--id-pattern", help="For trees that are new to the repository, such as '{split}_{n}'. It is kept.")
@click.option("--strict", is_flag=True, help="Convention errors block the release too.")
@click.option("--leave-out", is_flag=True, help="Release without the tweets that would block it.")
@click.option("--annotator-layers", is_flag=True, help="Add every annotator's trees, without their names.")
@click.option("--source-ids/--no-source-ids", default=None, help="By default only those of unpseudonymised batches.")
@click.option("--text-free", is_flag=True, help="Seal all text, so that only holders of the posts can restore it.")
@click.option("--check", is_flag=True, help="Make no release: only say what UD's repository checks would report.")
def release(project: str, out: Path, *, check: bool, id_pattern: str | None, **given: Any) -> None:
    """Validate the gold trees, and write them in UD's layout, or into the repository that they came from."""
    from treecreeper.annotator.releases import releases, repository, split_sizes
    from treecreeper.annotator.repositories import releasing, sentence_ids
    from treecreeper.annotator.store.transactions import commit

    with in_project(project) as (db, actor):
        origin = _origin(db, actor.project, out)
        if not origin:
            _check_free(out)
        options = _options(given, in_place=bool(origin))
        if id_pattern and not origin:
            raise UserError(f"--id-pattern is for a release in place, and the trees did not come from {out}.")
        if check:
            sizes = split_sizes.finished(db, actor.project)
            if problems := releasing.foreseen_problems(db, actor.project, options, origin, sizes):
                raise UserError("\n".join(["UD's repository checks would report:", *problems]))
            click.echo("UD's repository checks would report nothing.")
            return
        if origin:
            repository.remember(db, actor.project, origin)
        if id_pattern is not None:
            sentence_ids.set_pattern(db, actor, id_pattern)
        made = releases.start(db, actor, options)
        commit(db)
        with releases.blocking_if_refused(db, made.id):
            try:
                with progress_bars() as report:
                    if origin:
                        outcome = releasing.release_into(db, actor, made.id, out, report)
                    else:
                        outcome = releasing.build(db, actor.project, made.id, report)
                        _unpack_next(releases.archive(db, made), out, options)
            finally:
                for tweet, kind, message in made.findings:
                    link = f"/projects/{actor.project.id}/tweets/{tweet}?layer=gold " if tweet else ""
                    tell(f"{link}{kind}: {message}")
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
