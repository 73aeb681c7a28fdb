"""Typed values from a request, and the usual replies."""

import io
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any, TypeVar, get_origin

from flask import Response, flash, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, ValidationError
from werkzeug.datastructures import MultiDict

from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.uploads import keep
from treecreeper.annotator.workers import bulk_changes
from treecreeper.app.guard import actor, db
from treecreeper.errors import UserError
from treecreeper.settings import Settings, explain, validated

M = TypeVar("M", bound=BaseModel)


class InBatch(Settings):
    batch: Number | None = None


class Paging(Settings):
    start: Number = 0


def _read(kind: type[M], fields: MultiDict[str, str], defaults: Mapping[str, object] = {}) -> M:
    """An empty field is one left out. Of two with one name the last counts, so a hidden field can back a checkbox."""
    values = {
        name: each if get_origin(kind.model_fields[name].annotation) is list else each[-1]
        for name, each in fields.lists()
        if name in kind.model_fields and each[-1]
    }
    return validated(kind, {**defaults, **values}, "The form")


def query(kind: type[M]) -> M:
    return _read(kind, request.args)


def form(kind: type[M], defaults: Mapping[str, object] = {}) -> M:
    return _read(kind, request.form, defaults)


def changed_fields(kind: type[M]) -> dict[str, Any]:
    """What the user changed in a form that has `ui.drawn_with`. The rest may have been changed elsewhere since."""
    given = form(kind).model_dump()
    if "drawn_with" not in request.form:
        return given
    try:
        drawn = kind.model_validate_json(request.form["drawn_with"]).model_dump()
    except ValidationError as error:
        raise UserError(f"The form is not valid: {explain(error)}") from None
    return {name: value for name, value in given.items() if value != drawn[name]}


def body(kind: type[M]) -> M:
    """Pydantic's own reader refuses what the database could not store: half of a surrogate pair."""
    try:
        return kind.model_validate_json(request.get_data())
    except ValidationError as error:
        raise UserError(f"The request is not valid: {explain(error)}") from None


def uploads(field: str) -> list[tuple[str, IO[bytes]]]:
    return [(file.filename, file.stream) for file in request.files.getlist(field) if file.filename]


def kept_uploads(field: str) -> list[Path]:
    """For a job to read."""
    return [keep(db, name, stream) for name, stream in uploads(field)]


def done(message: str | None, endpoint: str, **values: str | int | None) -> ResponseReturnValue:
    if message:
        flash(message)
    return redirect(url_for(endpoint, _anchor=None, _method=None, _scheme=None, _external=None, **values), 303)


def as_job(change: bulk_changes.BulkChange, endpoint: str, **values: str | int | None) -> ResponseReturnValue:
    """The page follows the job, and then shows its outcome."""
    flash(str(bulk_changes.submit(db, actor, change).id), "job")
    return done(None, endpoint, **values)


def download_text(text: str, name: str, mimetype: str = "text/plain") -> Response:
    return send_file(io.BytesIO(text.encode()), mimetype, as_attachment=True, download_name=name)


def download(write: Callable[[IO[bytes]], object], name: str, mimetype: str) -> Response:
    """Through a temporary file, so that memory stays flat and a slow client holds no database connection."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    write(file)
    file.seek(0)
    return send_file(file, mimetype, as_attachment=True, download_name=name)
