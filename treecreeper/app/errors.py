"""The one place where an error becomes a page or a JSON reply."""

from flask import Flask, current_app, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from sqlalchemy.exc import OperationalError
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, Unauthorized

from treecreeper.annotator.store.home import explain_failure
from treecreeper.annotator.store.transactions import roll_back
from treecreeper.app.guard import API
from treecreeper.errors import ConflictError, ForbiddenError, NotFoundError, UserError

_STATUS = {NotFoundError: 404, ForbiddenError: 403, ConflictError: 409}
# Not the standard's, but widely used for a stale form. A script then fetches a new token and tries again.
STALE_TOKEN = 419


def _reply(message: str, status: int) -> ResponseReturnValue:
    if "db" in g:
        roll_back(g.db)
    if request.path.startswith(f"{API}/") or request.accept_mimetypes.best == "application/json":
        return {"error": message}, status
    if status == Unauthorized.code:
        wanted = request.script_root + request.full_path.rstrip("?") if request.method == "GET" else None
        return redirect(url_for("auth.sign_in", next=wanted))
    return render_template("error.html", message=message, status=status), status


def _from_http(error: HTTPException) -> ResponseReturnValue:
    if isinstance(error, CSRFError):
        return _reply("This page is from an earlier sign-in. Reload it and try again.", STALE_TOKEN)
    if isinstance(error, RequestEntityTooLarge):
        return _reply(f"That is too large: the limit is {(request.max_content_length or 0) // 2**20:,} MB.", 413)
    return _reply(error.description or error.name, error.code or 500)


def _from_storage(error: OperationalError | OSError) -> ResponseReturnValue:
    """The editor keeps an edit that gets this answer, and sends it again. A template would need the database."""
    current_app.logger.error("Storage failed: %s", getattr(error, "orig", error))
    return {"error": explain_failure(error)}, 503


def install(app: Flask) -> None:
    app.register_error_handler(UserError, lambda error: _reply(str(error), _STATUS.get(type(error), 400)))
    app.register_error_handler(OperationalError, _from_storage)
    app.register_error_handler(OSError, _from_storage)
    app.register_error_handler(HTTPException, _from_http)
