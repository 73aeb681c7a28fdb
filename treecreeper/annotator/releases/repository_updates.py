"""What a release in place does to a repository besides its trees: the metadata, the licence and the checksums."""

import shutil
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from treecreeper.annotator.releases import (
    readme_editing,
    release_notes,
    releases,
)
from treecreeper.annotator.releases.releases import ReleaseOptions
from treecreeper.annotator.releases.repository import CONTRIBUTING, LICENCE, Repository
from treecreeper.annotator.releases.text_free import CHECKSUM_FILES
from treecreeper.files import replacing


def with_metadata(origin: Repository, options: ReleaseOptions, filled: Collection[str] = ()) -> Repository:
    """With the metadata that the lead has changed, and the files that follow from it."""
    stated, texts = readme_editing.metadata(origin.readme), dict(origin.texts)
    edits = {name: value for name, value in options.metadata.items() if stated.get(name) != value}
    if "License" in edits:
        texts[LICENCE] = release_notes.licence(options)
    if stated or edits:
        edits |= release_notes.truthful_sources(stated | edits, filled)
        texts.setdefault(CONTRIBUTING, release_notes.CONTRIBUTING_NOTE)
    readme = readme_editing.with_metadata(origin.readme, edits)
    return replace(origin, readme=readme, texts=texts, names=sorted({*origin.names, *texts}))


def files_in(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}


def _with_new_checksums(listing: str, files: Path) -> str:
    entries = (line.partition("  ") for line in listing.splitlines() if line)
    present = files_in(files)
    return "".join(
        f"{releases.checksum(present[name]) if name in present else digest}  {name}\n" for digest, _, name in entries
    )


def write_notes(origin: Repository, files: Path) -> Repository:
    """Checksums come last, as they cover the rest."""
    texts = {origin.readme_name: origin.readme, **origin.texts}
    for name in sorted(texts, key=lambda name: name in CHECKSUM_FILES):
        if name in CHECKSUM_FILES:
            texts[name] = _with_new_checksums(texts[name], files)
        (files / name).parent.mkdir(exist_ok=True)
        (files / name).write_bytes(texts[name].encode())
    return replace(origin, texts={name: texts[name] for name in origin.texts})


def copy_changes(files: Path, clone: Path, unchanged: Collection[str]) -> None:
    """A licence that is not UTF-8 was read with losses, so one that has not changed is never written back."""
    for name, path in files_in(files).items():
        target = clone / name
        if name in unchanged or (target.is_file() and releases.checksum(target) == releases.checksum(path)):
            continue
        with replacing(target) as draft:
            shutil.copyfile(path, draft)
            if target.is_file():
                shutil.copymode(target, draft)
