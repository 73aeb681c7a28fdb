"""Views of the API say what they take. The same words validate a request and describe it."""

import inspect
import re
from collections.abc import Callable, Iterator
from functools import wraps
from importlib.metadata import version
from typing import Any, cast

from flask import Flask, request
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema
from werkzeug.routing import Rule

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.store.policy import LAYER_PATTERN
from treecreeper.app import inputs
from treecreeper.app.guard import API, View, Who

Data = dict[str, Any]
JSON, FORM, QUERY = "application/json", "multipart/form-data", "query"
_READERS = {JSON: inputs.body, FORM: inputs.form, QUERY: inputs.query}
_ARGUMENT = re.compile(r"<(?:\w+:)?(\w+)>")
_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}


def takes(place: str, kind: type[BaseModel]) -> Callable[[View], View]:
    """Hands the view the validated query, JSON body or form as `given`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def with_input(**arguments: object) -> object:
            return view(given=_READERS[place](kind), **arguments)

        vars(with_input)["takes"] = place, kind
        return cast(View, with_input)

    return decorate


def gives(mimetype: str) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        vars(view)["gives"] = mimetype
        return view

    return decorate


def _parameters(rule: Rule, fields: Data) -> Iterator[Data]:
    for name in _ARGUMENT.findall(rule.rule):
        schema = {"type": "string", "pattern": LAYER_PATTERN} if name == "layer" else {"type": "integer", "minimum": 1}
        yield {"name": name, "in": "path", "required": True, "schema": schema}
    for name, schema in fields.get("properties", {}).items():
        yield {"name": name, "in": "query", "required": name in fields.get("required", ()), "schema": schema}


def _operation(rule: Rule, view: Callable[..., object], schemas: Data, names: dict[Any, str]) -> Data:
    place, kind = getattr(view, "takes", (None, None))
    access = vars(view)["access_rule"]
    fields = schemas[names[kind]] if kind else {}
    summary, _, details = (inspect.getdoc(view) or "").partition("\n\n")
    needs = f"Needs the right to {access.name.lower()} in the project." if isinstance(access, Right) else ""
    operation = {
        "operationId": view.__name__,
        "summary": summary,
        "description": f"{details} {needs}".strip(),
        "security": [] if access is Who.ANYONE else [{"token": []}],
        "parameters": list(_parameters(rule, fields if place == QUERY else {})),
        "responses": {
            "200": {"description": "Done.", "content": {getattr(view, "gives", JSON): {}}},
            "default": {"description": "What was wrong.", "content": {JSON: {"schema": _ERROR}}},
        },
    }
    if place == FORM:
        fields = fields | {"properties": fields["properties"] | {"files": _FILES, "pasted": {"type": "string"}}}
    if place in (JSON, FORM):
        operation["requestBody"] = {"required": True, "content": {place: {"schema": fields}}}
    return operation


def describe(app: Flask) -> Data:
    views = [
        (rule, app.view_functions[rule.endpoint]) for rule in app.url_map.iter_rules() if rule.rule.startswith(API)
    ]
    kinds = dict.fromkeys(vars(view)["takes"][1] for _, view in views if hasattr(view, "takes"))
    found, top = models_json_schema(
        [(kind, "validation") for kind in kinds], ref_template="#/components/schemas/{model}"
    )
    names = {kind: schema["$ref"].rpartition("/")[2] for (kind, _), schema in found.items()}
    paths: dict[str, Data] = {}
    for rule, view in views:
        method = "post" if "POST" in (rule.methods or ()) else "get"
        paths.setdefault(_ARGUMENT.sub(r"{\1}", rule.rule), {})[method] = _operation(rule, view, top["$defs"], names)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Treecreeper", "version": version("treecreeper")},
        "servers": [{"url": request.script_root or "/"}],
        "paths": paths,
        "components": {"schemas": top["$defs"], "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }
