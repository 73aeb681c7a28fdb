"""Typed settings read from TOML or JSON, with errors that name the setting to change."""

import tomllib
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from treecreeper.errors import UserError

Share = Annotated[float, Field(ge=0, le=1)]
M = TypeVar("M", bound=BaseModel)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


def explain(error: ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, item['loc']))}: {item['msg']}".lstrip(": ") for item in error.errors())


def validated(kind: type[M], values: object, what: str) -> M:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise UserError(f"{what} is not valid: {explain(error)}") from None


def read_toml(kind: type[M], source: str, what: str) -> M:
    try:
        return validated(kind, tomllib.loads(source), what)
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{what} is not TOML: {error}") from None


def shipped_or_file(name: str, shipped: Path, what: str) -> str:
    """The text of `name.toml` in the shipped folder, or else of the file `name`."""
    names = sorted(path.stem for path in shipped.glob("*.toml"))
    path = shipped / f"{name}.toml" if name in names else Path(name)
    if not path.is_file():
        raise UserError(f"There is no {what} {name!r}. Name a TOML file, or one of: {', '.join(names)}.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"The {what} {name} is not UTF-8 text.") from None
