"""The sequence of every request: open the database, check access, act, commit once.

Each view names its rule with `allow`. One that names none is refused.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, TypeVar, cast

from flask import Flask, Response, g, request, session
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, current_user, login_user
from flask_wtf import CSRFProtect
from werkzeug.exceptions import Unauthorized
from werkzeug.local import LocalProxy
from werkzeug.routing import IntegerConverter, Map

from treecreeper.annotator.auth import access, accounts, api_tokens
from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.sources.archives import MOST_BYTES
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.home import Home
from treecreeper.annotator.store.tables import User
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.workers.job_queue import JobQueue
from treecreeper.app import sent_forms
from treecreeper.errors import ForbiddenError

View = TypeVar("View", bound=Callable[..., object])
API, PROJECT = "/api", "/projects/<int:project_id>"
LARGEST_UPLOAD = MOST_BYTES

db = cast(CommittingSession, LocalProxy(lambda: g.db))
actor = cast(Actor, LocalProxy(lambda: g.actor))


class Who(Enum):
    ANYONE = auto()
    SIGNED_IN = auto()
    ADMIN = auto()


def allow(rule: Who | Right, *, uploads: bool = False) -> Callable[[View], View]:
    def mark(view: View) -> View:
        vars(view).update(access_rule=rule, takes_uploads=uploads)
        return view

    return mark


class _Visitor(UserMixin):  # type: ignore[misc]
    def __init__(self, user: User, sign_in: str) -> None:
        self.user, self.id = user, sign_in


def _load_visitor(sign_in: str) -> _Visitor | None:
    user = accounts.signed_in_user(db, sign_in)
    return _Visitor(user, sign_in) if user else None


def _bearer_token() -> str | None:
    """No other site can make a browser send one, so a call with one needs no CSRF token, and its cookie is ignored."""
    given = request.authorization
    return (given.token or "") if given and given.type == "bearer" and request.path.startswith(f"{API}/") else None


def visitor() -> User | None:
    if (token := _bearer_token()) is not None:
        return api_tokens.owner(db, token)
    return current_user.user if current_user.is_authenticated else None


def signed_in() -> User:
    if not (user := visitor()):
        raise Unauthorized("Sign in to go on." if _bearer_token() is None else "The token is unknown or revoked.")
    return user


def sign_in(user: User) -> None:
    sign_out()
    login_user(_Visitor(user, accounts.new_sign_in(user)))


def sign_out() -> None:
    if current_user.is_authenticated:
        accounts.end_sign_in(db, current_user.id)
    for name in set(session) - {sent_forms.BROWSER}:
        del session[name]


class _Id(IntegerConverter):
    """A larger number is no row's id, and would overflow the database's integers."""

    def __init__(self, routes: Map) -> None:
        super().__init__(routes, max=2**31 - 1)


def _check_access(view: Callable[..., object]) -> None:
    rule = getattr(view, "access_rule", None)
    if isinstance(rule, Right):
        g.actor = access.enter(db, signed_in(), g.project_id)
        actor.require(rule)
    elif rule is Who.ADMIN:
        access.require_admin(signed_in())
    elif rule is Who.SIGNED_IN:
        signed_in()
    elif rule is not Who.ANYONE:
        raise ForbiddenError("This page has no access rule.")


def install(app: Flask, home: Home, queue: JobQueue) -> None:
    app.url_map.converters["int"] = _Id
    LoginManager(app).user_loader(_load_visitor)
    app.config["WTF_CSRF_CHECK_DEFAULT"] = False
    forgery = CSRFProtect(app)

    @app.url_value_preprocessor
    def begin(_endpoint: str | None, values: dict[str, Any] | None) -> None:
        g.db = home.session()
        g.project_id = (values or {}).pop("project_id", None)

    @app.url_defaults
    def stay_in_project(endpoint: str, values: dict[str, Any]) -> None:
        if app.url_map.is_endpoint_expecting(endpoint, "project_id"):
            values.setdefault("project_id", g.project_id)

    @app.before_request
    def admit() -> ResponseReturnValue | None:
        if not request.endpoint or request.endpoint == "static":
            return None
        view = app.view_functions[request.endpoint]
        if getattr(view, "takes_uploads", False):
            # A stranger's upload is not read.
            _check_access(view)
            request.max_content_length = LARGEST_UPLOAD
        # Before the checks, as the first sending may have ended the sign-in or changed the role that they ask for.
        if earlier := sent_forms.earlier_reply(db):
            return earlier
        _check_access(view)
        if app.config["WTF_CSRF_ENABLED"] and _bearer_token() is None:
            forgery.protect()
        return None

    @app.after_request
    def end_transaction(response: Response) -> Response:
        if request.method != "POST" or response.status_code >= 400:
            return response
        try:
            sent_forms.remember(db, response)
            commit(db)
        except Exception as error:
            # The view has announced what was not stored after all.
            session.pop("_flashes", None)
            return app.make_response(app.handle_user_exception(error))
        jobs.wake_workers(db, queue.enqueue)
        return response

    @app.teardown_request
    def close(_error: BaseException | None) -> None:
        try:
            if "db" in g:
                db.close()
        finally:
            sent_forms.release()
