"""What a project keeps of the repository that its trees came from: the README, the licence and the files' names."""

import os
import zipfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, fields
from pathlib import Path, PurePosixPath
from typing import IO

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from treecreeper.annotator.releases.text_free import CHECKSUM_FILES
from treecreeper.annotator.sources import archives
from treecreeper.annotator.store.fields import safe_name
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import GOLD, Project, SourceFile
from treecreeper.annotator.store.tables.releases import RepositoryNotes
from treecreeper.annotator.treebank import source_files
from treecreeper.errors import UserError

READMES, LICENCE, CONTRIBUTING = ("README.md", "README.txt"), "LICENSE.txt", "CONTRIBUTING.md"
# Stands for bytes that are not UTF-8.
UNREADABLE = "\ufffd"
_LONGEST_TEXT = 2**20


@dataclass(frozen=True)
class Repository:
    readme_name: str
    readme: str
    # The licence, the note for contributors and the checksums, by name.
    texts: dict[str, str]
    # Every file's path.
    names: list[str]
    # Those of the CoNLL-U files whose lines end in CRLF.
    with_crlf: list[str]


def _read(names: Sequence[str], opened: Callable[[str], AbstractContextManager[IO[bytes]]]) -> Repository | None:
    def start_of(name: str) -> str:
        with opened(name) as file:
            return file.read(_LONGEST_TEXT + 1).decode(errors="replace").replace("\0", UNREADABLE)

    readme_name = next((name for name in READMES if name in names), None)
    if not readme_name or len((readme := start_of(readme_name)).encode()) > _LONGEST_TEXT:
        return None
    texts = {name: start_of(name) for name in (LICENCE, CONTRIBUTING, *CHECKSUM_FILES) if name in names}
    with_crlf = [name for name in names if archives.suffix_of(name) in archives.TREEBANKS and "\r\n" in start_of(name)]
    return Repository(readme_name, readme, texts, sorted(names), with_crlf)


def in_folder(folder: Path) -> Repository | None:
    """None without a README. Links are passed over, as they may lead out of the folder."""
    names = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        paths = (Path(parent, name) for name in files)
        names += [path.relative_to(folder).as_posix() for path in paths if not path.is_symlink()]
    return _read([name for name in names if name.isprintable()], lambda name: (folder / name).open("rb"))


def in_zip(name: str, stream: IO[bytes]) -> Repository:
    """The files may lie in one folder, as in a download from GitHub."""
    with archives.explaining_damage(name), zipfile.ZipFile(stream) as archive:
        members = [member for member in archive.namelist() if not member.endswith("/")]
        readmes = [member for member in members if PurePosixPath(member).name in READMES]
        top = min(readmes, key=len, default="").rpartition("/")[0]
        prefix = f"{top}/" if top else ""
        names = [member.removeprefix(prefix) for member in members if member.startswith(prefix)]
        try:
            found = _read([each for each in names if not each.startswith(".git/")], lambda n: archive.open(prefix + n))
        except RuntimeError as error:
            raise UserError(f"{name} cannot be unpacked: {error}") from None
    if not found:
        raise UserError(f"{name} is not a treebank's repository: it has no {' or '.join(READMES)} of up to 1 MB.")
    return found


def remember(db: Session, project: Project, found: Repository | None) -> None:
    lock(db, project)
    db.execute(delete(RepositoryNotes).filter_by(project_id=project.id))
    if found:
        db.add(RepositoryNotes(project_id=project.id, **asdict(found)))
        db.flush()


def remembered(db: Session, project: Project) -> Repository | None:
    columns = (getattr(RepositoryNotes, field.name) for field in fields(Repository))
    row = db.execute(select(*columns).where(RepositoryNotes.project_id == project.id)).one_or_none()
    return Repository(*row) if row else None


def _shared_parts(one: str, other: str) -> int:
    """Counted from the end, and 0 unless one path ends in the other."""
    pairs = list(zip(reversed(one.split("/")), reversed(other.split("/")), strict=False))
    return len(pairs) if all(left == right for left, right in pairs) else 0


def imported_files(db: Session, project: Project, found: Repository) -> dict[str, SourceFile]:
    """By its path in the repository, the last import of each file that went into gold."""
    paths = sorted((name for name in found.names if name == safe_name(name)), key=len)
    imported = {}
    for file in sorted(source_files.latest(source_files.published(db, project), GOLD).values(), key=lambda f: f.id):
        closeness = {path: _shared_parts(path, file.name) for path in paths}
        if any(closeness.values()):
            imported[max(closeness, key=closeness.__getitem__)] = file
    return imported


def require_origin(db: Session, project: Project, found: Repository | None) -> Repository:
    if not found:
        raise UserError("A release in place needs the treebank's repository, with its README. Give that first.")
    if not imported_files(db, project, found):
        raise UserError("None of this repository's CoNLL-U files has been imported as gold. Import them first.")
    if UNREADABLE in found.readme:
        raise UserError(f"{found.readme_name} is not UTF-8 text, which UD asks for. Save it as that.")
    return found
