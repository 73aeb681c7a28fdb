"""The one place where an error becomes a page or a JSON reply."""

from flask import Flask, current_app, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from sqlalchemy.exc import NoResultFound, SQLAlchemyError
from sqlalchemy.orm.exc import ObjectDeletedError, StaleDataError
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, Unauthorized

from treecreeper.annotator.store.failures import cause_of, explain_failure, without_server_paths
from treecreeper.annotator.store.home import home_of
from treecreeper.annotator.store.transactions import roll_back
from treecreeper.app.guard import API
from treecreeper.errors import ConflictError, ForbiddenError, NotFoundError, UserError

_STATUS = {NotFoundError: 404, ForbiddenError: 403, ConflictError: 409}
# Not the standard's, but widely used for a stale form. A script then fetches a new token and tries again.
STALE_TOKEN = 419


def _wants_json() -> bool:
    is_for_programs = request.path.startswith(f"{API}/") or request.endpoint == "deployment.health"
    return is_for_programs or request.accept_mimetypes.best == "application/json"


def _reply(message: str, status: int) -> ResponseReturnValue:
    if "db" in g:
        roll_back(g.db)
    if _wants_json():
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


def _from_user_error(error: UserError) -> ResponseReturnValue:
    return _reply(without_server_paths(str(error), home_of(g.db).folder), _STATUS.get(type(error), 400))


def _from_failure(error: Exception) -> ResponseReturnValue:
    """The editor keeps an edit that gets a 503, and sends it again."""
    if not (message := explain_failure(error)):
        raise error
    current_app.logger.error("Storage failed: %s", cause_of(error))
    if _wants_json():
        return {"error": message}, 503
    # Flask's own way to render looks the visitor up in the database.
    return current_app.jinja_env.get_template("unavailable.html").render(message=message), 503


def install(app: Flask) -> None:
    app.register_error_handler(UserError, _from_user_error)
    app.register_error_handler(SQLAlchemyError, _from_failure)
    app.register_error_handler(OSError, _from_failure)
    # A row was deleted between two statements of the request.
    for vanished in ObjectDeletedError, StaleDataError, NoResultFound:
        app.register_error_handler(vanished, lambda _: _reply("That has just been removed.", 404))
    app.register_error_handler(HTTPException, _from_http)
