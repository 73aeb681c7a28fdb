"""What to tell a user when the disk or the database fails, without saying where on the server things are."""

import re
import sqlite3
import sys
import tempfile
from pathlib import Path

from sqlalchemy import exc

import treecreeper

# SQLite, PostgreSQL, safetensors and the system each have their own words, and their own exceptions.
_FULL = ("disk is full", "no space left", "disk i/o", "file too large", "disk quota")
_DAMAGED = ("disk image is malformed", "malformed database schema", "file is not a database")


def cause_of(error: BaseException) -> str:
    """The driver's own words, without SQLAlchemy's copy of the statement."""
    return str(getattr(error, "orig", error))


def explain_failure(error: BaseException) -> str | None:
    """None for an error that does not come from the storage."""
    cause = cause_of(error).lower()
    if any(sign in cause for sign in _FULL):
        return "The server's disk is full or cannot be written. Nothing was half saved; try again when there is room."
    if any(sign in cause for sign in _DAMAGED):
        return "The database is damaged. Restore the last backup into a new home."
    if isinstance(error, (exc.OperationalError, exc.TimeoutError, sqlite3.OperationalError, OSError)):
        return "The server's storage is busy or cannot be reached. Nothing was half saved; try again."
    return None


def without_server_paths(message: str, home: Path) -> str:
    """Libraries name a file by its whole path. Only its own name is left."""
    places = home, Path(tempfile.gettempdir()), Path(treecreeper.__file__).parent, Path(sys.prefix), Path.home()
    folders = "|".join(re.escape(str(place)) for place in places if place != place.parent)
    return re.sub(rf"(?<![\w/])(?:{folders})(?:[/\\][\w.-]+)*[/\\]", "", message)
