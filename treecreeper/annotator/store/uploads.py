"""Files that a job will read, kept in the home where every worker finds them."""

import re
import shutil
from pathlib import Path
from typing import IO, Any

from sqlalchemy import event
from sqlalchemy.orm import Session, SessionTransaction

from treecreeper.annotator.store.fields import safe_name
from treecreeper.annotator.store.home import home_of
from treecreeper.annotator.store.tables import new_key
from treecreeper.files import replacing

_UNCONFIRMED = "files that go unless the transaction is committed"
# The end of an upload's path, on any system: a folder named by a key with the file in it, or a file named by a key.
_IN_UPLOADS = re.compile(r"[/\\]uploads[/\\]([0-9a-f]{32,}[^/\\]*)(?:[/\\]([^/\\]+))?$")


def delete(path: Path) -> None:
    """A file or a folder, if it is there."""
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def delete_unless_committed(db: Session, path: Path) -> None:
    """For a new file or folder, which no row will name if the transaction fails."""
    db.connection()
    db.info.setdefault(_UNCONFIRMED, []).append(path)


@event.listens_for(Session, "after_commit")
def _confirm(db: Session) -> None:
    db.info.pop(_UNCONFIRMED, None)


@event.listens_for(Session, "after_transaction_end")
def _delete_unconfirmed(db: Session, transaction: SessionTransaction) -> None:
    if not transaction.parent:
        for path in db.info.pop(_UNCONFIRMED, []):
            delete(path)


def keep(db: Session, name: str, stream: IO[bytes]) -> Path:
    """Under its own name, which tells its format and appears in errors."""
    path = home_of(db).uploads / new_key() / Path(safe_name(name)).name
    delete_unless_committed(db, path.parent)
    path.parent.mkdir(parents=True)
    with replacing(path) as draft, draft.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return path


def located(db: Session, arguments: Any) -> Any:
    """A job's arguments with each upload's path in this home, which may have been moved or restored since."""
    if isinstance(arguments, dict):
        return {name: located(db, value) for name, value in arguments.items()}
    if isinstance(arguments, list):
        return [located(db, value) for value in arguments]
    if isinstance(arguments, str) and (match := _IN_UPLOADS.search(arguments)):
        return str(home_of(db).uploads / match[1] / (match[2] or ""))
    return arguments


def named_in(arguments: Any) -> set[str]:
    """The entries of the folder `uploads` that a job's arguments name."""
    if isinstance(arguments, dict):
        arguments = list(arguments.values())
    if isinstance(arguments, list):
        return {name for value in arguments for name in named_in(value)}
    match = _IN_UPLOADS.search(str(arguments))
    return {match[1]} if match else set()
