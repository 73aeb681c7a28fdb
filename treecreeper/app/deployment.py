"""What an operator needs: the public address behind a proxy, a health check, and a log of requests."""

import logging
import time
from collections.abc import Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Blueprint, Flask, Response, current_app, g, request
from flask.typing import ResponseReturnValue
from sqlalchemy import func, select

from treecreeper.annotator.store.jobs import ACTIVE
from treecreeper.annotator.store.tables import Job
from treecreeper.app.guard import Who, allow, db
from treecreeper.errors import UserError

blueprint = Blueprint("deployment", __name__)
logger = logging.getLogger("treecreeper.requests")
_SLOW_SECONDS = 2


@blueprint.get("/health")
@allow(Who.ANYONE)
def health() -> ResponseReturnValue:
    query = select(Job.state, func.count()).where(Job.state.in_(ACTIVE)).group_by(Job.state)
    counts = dict.fromkeys(ACTIVE, 0) | {state: count for state, count in db.execute(query)}
    if not current_app.extensions["queue"].is_reachable():
        return {"status": "degraded", "error": "The job queue cannot be reached, so jobs wait.", "jobs": counts}, 503
    return {"status": "ok", "jobs": counts}


def serve_at(app: Flask, public_url: str) -> None:
    """Whatever a proxy passes on or strips, links and cookies follow this address, and no header can change it."""
    url, inner = urlsplit(public_url), app.wsgi_app
    if url.scheme not in ("http", "https") or not url.netloc or url.query or not public_url.isascii():
        raise UserError("The public address looks like https://example.org or https://example.org/trees.")
    prefix = url.path.rstrip("/")
    app.config["SESSION_COOKIE_PATH"] = prefix or "/"

    def behind_proxy(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if f"{path}/".startswith(f"{prefix}/"):
            environ["PATH_INFO"] = path.removeprefix(prefix) or "/"
        environ |= {"wsgi.url_scheme": url.scheme, "HTTP_HOST": url.netloc, "SCRIPT_NAME": prefix}
        return inner(environ, start_response)

    app.wsgi_app = behind_proxy  # type: ignore[method-assign]


def log_requests(app: Flask) -> None:
    """By route and not by address, which can hold a one-time link or the words of a tweet."""

    @app.url_value_preprocessor
    def note_the_start(*_: object) -> None:
        g.started = time.monotonic()

    @app.after_request
    def log(response: Response) -> Response:
        seconds = time.monotonic() - g.get("started", time.monotonic())
        status = response.status_code
        is_notable = status >= 500 or status == 429 or seconds > _SLOW_SECONDS
        level = logging.WARNING if is_notable else logging.INFO
        details = request.remote_addr, request.method, request.url_rule, g.get("project_id"), status, 1000 * seconds
        logger.log(level, "%s %s %s project %s: %d in %.0f ms", *details)
        return response
