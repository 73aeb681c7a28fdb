"""Typed values from a request, and the usual replies."""

import io
import tempfile
from collections.abc import Callable
from typing import IO, TypeVar

from flask import Response, flash, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel
from werkzeug.datastructures import MultiDict

from treecreeper.annotator.operations import Number
from treecreeper.settings import Settings, validated

M = TypeVar("M", bound=BaseModel)


class InBatch(Settings):
    batch: Number | None = None


def _read(kind: type[M], fields: MultiDict[str, str]) -> M:
    """An empty field is one left out. Of two with one name the last counts, so a hidden field can back a checkbox."""
    values = {name: each[-1] for name, each in fields.lists() if name in kind.model_fields and each[-1]}
    return validated(kind, values, "The form")


def query(kind: type[M]) -> M:
    return _read(kind, request.args)


def form(kind: type[M]) -> M:
    return _read(kind, request.form)


def body(kind: type[M]) -> M:
    return validated(kind, request.get_json(), "The request")


def uploads(field: str) -> list[tuple[str, IO[bytes]]]:
    return [(file.filename, file.stream) for file in request.files.getlist(field) if file.filename]


def done(message: str | None, endpoint: str, **values: str | int | None) -> ResponseReturnValue:
    if message:
        flash(message)
    return redirect(url_for(endpoint, _anchor=None, _method=None, _scheme=None, _external=None, **values), 303)


def download_text(text: str, name: str, mimetype: str = "text/plain") -> Response:
    return send_file(io.BytesIO(text.encode()), mimetype, as_attachment=True, download_name=name)


def download(write: Callable[[IO[bytes]], object], name: str, mimetype: str) -> Response:
    """Through a temporary file, so that memory stays flat and a slow client holds no database connection."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    write(file)
    file.seek(0)
    return send_file(file, mimetype, as_attachment=True, download_name=name)
