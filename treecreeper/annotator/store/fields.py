"""Checks on the names, numbers and free text that people send."""

import re
import unicodedata
from typing import Annotated

from pydantic import Field

from treecreeper.errors import UserError
from treecreeper.ud.text import is_storable

LONGEST_NAME = 80
LONGEST_NOTE = 5000
_LONGEST_PATH_PART = 200
_UNSAFE_IN_PATH = re.compile(r'[\x00-\x1f<>:"|?*\ud800-\udfff]')
# Fits the database's integers.
Number = Annotated[int, Field(ge=0, le=2**31 - 1)]
# An id that a browser makes up, for a tab or an operation.
Key = Annotated[str, Field(pattern=r"^[\w-]{1,64}$")]


def clean_name(name: str, what: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not name or len(name) > LONGEST_NAME or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise UserError(f"{what} needs 1 to {LONGEST_NAME} printable characters.")
    return name


def fold(name: str) -> str:
    """Names that look alike are the same name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()) if is_storable(name) else ""


def clean_note(note: str, what: str) -> str:
    if not note.strip() or len(note) > LONGEST_NOTE or not is_storable(note):
        raise UserError(f"{what} needs 1 to {LONGEST_NOTE:,} characters of text.")
    return note.strip()


def safe_name(name: str) -> str:
    """A relative path that stays inside any folder, and hides nowhere in it."""
    parts = (_UNSAFE_IN_PATH.sub("_", part)[-_LONGEST_PATH_PART:].strip(". ") for part in re.split(r"[\\/]", name))
    return "/".join([part for part in parts if part][-8:]) or "posts"
