"""What every template can use."""

from collections.abc import Iterable
from datetime import datetime

from flask import Flask, current_app, g, request, url_for
from jinja2 import StrictUndefined

from treecreeper.annotator.auth.access import Right, Role
from treecreeper.annotator.store.tables import SPLITS
from treecreeper.app.guard import actor, visitor
from treecreeper.app.sent_forms import new_form_key
from treecreeper.ud.drawing import drawable


def _number(value: float | None, digits: int = 0) -> str:
    return "–" if value is None else f"{value:,.{digits}f}"


def _minute(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"


def _pairs(items: Iterable[object], value: str, text: str) -> list[tuple[object, object]]:
    return [(getattr(item, value), getattr(item, text)) for item in items]


def _with_query(endpoint: str | None = None, **changes: object) -> str:
    """A link that keeps this page's query."""
    kept = {name: values[-1] for name, values in request.args.lists() if name.isidentifier() and name[0] != "_"}
    kept.pop("endpoint", None)
    own = {} if endpoint else request.view_args or {}
    return url_for(endpoint or request.endpoint or "", **(kept | own | changes))  # type: ignore[arg-type]


def _may_open(endpoint: str) -> bool:
    """Menus ask the view itself, so that they never offer a page that it would refuse."""
    return actor.may(vars(current_app.view_functions[endpoint])["access_rule"])


def prepare_templates(app: Flask) -> None:
    environment = app.jinja_env
    environment.undefined, environment.trim_blocks, environment.lstrip_blocks = StrictUndefined, True, True
    environment.filters.update(
        number=_number, minute=_minute, pairs=_pairs, prefixed=lambda text, prefix: prefix + text
    )
    environment.globals.update(Right=Right, roles=list(Role), splits=SPLITS, with_query=_with_query, drawable=drawable)
    environment.globals.update(
        new_form_key=new_form_key, may_open=_may_open, static=lambda name: url_for("static", filename=name)
    )
    app.context_processor(lambda: {"user": visitor(), "actor": g.get("actor")})
