"""Signing in and out, one-time links, and a user's own password."""

import re
from typing import cast

from flask import Blueprint, Flask, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue, RouteCallable
from flask_limiter import Limiter

from treecreeper.annotator import accounts, people
from treecreeper.annotator.names import fold
from treecreeper.annotator.tables import Project, User
from treecreeper.app import guard
from treecreeper.app.guard import Who, allow, db
from treecreeper.app.inputs import done, form
from treecreeper.settings import Settings

blueprint = Blueprint("auth", __name__)
_LOCAL_PATH = re.compile(r"/(?!/)[\w/?=&%:.+-]*", re.ASCII)


class Credentials(Settings):
    name: str = ""
    password: str = ""
    old_password: str = ""


def limit_attempts(app: Flask) -> None:
    """By address and name, so that a team behind one address cannot lock each other out."""
    limiter = Limiter(
        lambda: f"{request.remote_addr} {fold(request.form.get('name', ''))}", app=app, storage_uri="memory://"
    )
    limit = limiter.limit(
        "10 per 5 minutes",
        methods=["POST"],
        deduct_when=lambda response: response.status_code >= 400,
        error_message="Too many wrong passwords. Try again in five minutes.",
    )
    for endpoint in ("auth.sign_in", "auth.account"):
        app.view_functions[endpoint] = cast(RouteCallable, limit(app.view_functions[endpoint]))


def _start_session(user: User) -> None:
    session.clear()
    guard.sign_in(user)


@blueprint.route("/sign-in", methods=["GET", "POST"])
@allow(Who.ANYONE)
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("sign_in.html", has_admin=accounts.has_admin(db))
    given, wanted = form(Credentials), request.args.get("next", "")
    _start_session(accounts.authenticate(db, given.name, given.password))
    return redirect(wanted if _LOCAL_PATH.fullmatch(wanted) else url_for("projects.index"), 303)


@blueprint.post("/sign-out")
@allow(Who.ANYONE)
def sign_out() -> ResponseReturnValue:
    session.clear()
    return done(None, ".sign_in")


@blueprint.route("/link/<token>", methods=["GET", "POST"])
@allow(Who.ANYONE)
def link(token: str) -> ResponseReturnValue:
    """Only a POST spends the link, as chat programs fetch links to preview them."""
    found = accounts.open_link(db, token)
    if request.method != "POST":
        project = db.get(Project, found.project_id) if found.project_id else None
        owner = db.get(User, found.user_id) if found.user_id else None
        return render_template("link.html", link=found, project=project, owner=owner)
    given = form(Credentials)
    _start_session(people.redeem(db, found, guard.visitor(), given.name, given.password))
    if found.project_id:
        return done(None, "projects.overview", project_id=found.project_id)
    return done(None, "projects.index")


@blueprint.route("/account", methods=["GET", "POST"])
@allow(Who.SIGNED_IN)
def account() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("account.html")
    given, user = form(Credentials), guard.signed_in()
    if user.password_hash:
        accounts.authenticate(db, user.name, given.old_password)
    accounts.set_password(user, given.password)
    _start_session(user)
    return done("Your password is changed, and your other sign-ins have ended.", "projects.index")
