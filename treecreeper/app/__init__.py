"""The web app. A view parses the request, calls `annotator`, and renders the result."""

import hashlib
import importlib
import pkgutil
from collections.abc import Iterator
from typing import Any

from flask import Blueprint, Flask, Response, request
from flask.sessions import SecureCookieSessionInterface

from treecreeper.annotator.store.home import Home
from treecreeper.annotator.workers.job_queue import JobQueue
from treecreeper.app import api, charts, deployment, errors, guard, pages
from treecreeper.app.pages.team import auth
from treecreeper.app.templating import prepare_templates

_LARGEST_REQUEST = 4 * 2**20
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; "
    "form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


class _App(Flask):
    def log_exception(self, exc_info: Any) -> None:
        """By route and not by address, which can hold a one-time link."""
        self.logger.error("Exception on %s %s", request.method, request.url_rule, exc_info=exc_info)


def _add_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    if request.is_secure:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    return response


def _blueprints() -> Iterator[Blueprint]:
    """A module of `pages` or `api` that has a `blueprint` is served."""
    yield from (charts.blueprint, deployment.blueprint)
    for package in (api, pages):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            module = importlib.import_module(found.name)
            if hasattr(module, "blueprint"):
                yield module.blueprint


def create_app(home: Home, public_url: str | None = None) -> Flask:
    app = _App(__name__, static_folder="../static")
    app.config.update(
        SECRET_KEY=home.secret_key,
        # Cookies ignore the port, so the demo would otherwise sign you out of your own server.
        SESSION_COOKIE_NAME=f"treecreeper-{hashlib.sha256(home.secret_key.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        # An editor can stay open for days.
        WTF_CSRF_TIME_LIMIT=None,
        MAX_CONTENT_LENGTH=_LARGEST_REQUEST,
        MAX_FORM_MEMORY_SIZE=_LARGEST_REQUEST,
    )
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.session_interface = _Sessions()
    deployment.log_requests(app)
    app.extensions["queue"] = queue = JobQueue(home)
    guard.install(app, home, queue)
    errors.install(app)
    prepare_templates(app)
    app.after_request(_add_headers)
    for blueprint in _blueprints():
        app.register_blueprint(blueprint)
    auth.limit_attempts(app, home)
    if public_url:
        deployment.serve_at(app, public_url)
    return app
