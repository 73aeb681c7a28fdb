"""Signing in and out, one-time links, and a user's own password and tokens."""

import re
from functools import partial
from typing import cast

from flask import Blueprint, Flask, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue, RouteCallable
from flask_limiter import Limiter

from treecreeper.annotator.auth import accounts, api_tokens
from treecreeper.annotator.store.fields import fold
from treecreeper.annotator.store.home import Home
from treecreeper.annotator.store.tables import Project
from treecreeper.annotator.team import people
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


def limit_attempts(app: Flask, home: Home) -> None:
    """Strictly by address and name, so that a team behind one address cannot lock each other out."""
    shared = home.queue_url if (home.queue_url or "").startswith("redis") else None
    limiter = Limiter(
        lambda: request.remote_addr or "",
        app=app,
        storage_uri=shared or "memory://",
        storage_options={"socket_timeout": 2} if shared else {},
        # While Redis is down, each process counts by itself.
        in_memory_fallback_enabled=True,
        swallow_errors=True,
    )
    limit = partial(
        limiter.limit,
        methods=["POST"],
        deduct_when=lambda response: response.status_code >= 400,
        error_message="Too many wrong passwords. Try again in five minutes.",
    )
    by_name = limit("10 per 5 minutes", key_func=lambda: f"{request.remote_addr} {fold(request.form.get('name', ''))}")
    by_address = limit("100 per 5 minutes")
    for endpoint in ("auth.sign_in", "auth.account"):
        app.view_functions[endpoint] = cast(RouteCallable, by_name(by_address(app.view_functions[endpoint])))


@blueprint.route("/sign-in", methods=["GET", "POST"])
@allow(Who.ANYONE)
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("sign_in.html", has_admin=accounts.has_admin(db))
    given, wanted = form(Credentials), request.args.get("next", "")
    guard.sign_in(accounts.authenticate(db, given.name, given.password))
    return redirect(wanted if _LOCAL_PATH.fullmatch(wanted) else url_for("projects.index"), 303)


@blueprint.post("/sign-out")
@allow(Who.ANYONE)
def sign_out() -> ResponseReturnValue:
    guard.sign_out()
    return done(None, ".sign_in")


@blueprint.route("/link/<token>", methods=["GET", "POST"])
@allow(Who.ANYONE)
def link(token: str) -> ResponseReturnValue:
    """Only a POST spends the link, as chat programs fetch links to preview them."""
    found = accounts.open_link(db, token)
    if request.method != "POST":
        project = db.get(Project, found.project_id) if found.project_id else None
        return render_template("link.html", link=found, project=project, owner=found.user)
    given = form(Credentials)
    guard.sign_in(people.redeem(db, found, guard.visitor(), given.name, given.password))
    if found.project_id:
        return done(None, "projects.overview", project_id=found.project_id)
    return done(None, "projects.index")


@blueprint.route("/account", methods=["GET", "POST"])
@allow(Who.SIGNED_IN)
def account() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("account.html", tokens=api_tokens.listed(db, guard.signed_in()))
    given, user = form(Credentials), guard.signed_in()
    if user.password_hash:
        accounts.authenticate(db, user.name, given.old_password)
    accounts.set_password(user, given.password)
    guard.sign_in(user)
    return done("Your password is changed, and your other sign-ins have ended.", "projects.index")


@blueprint.post("/account/tokens")
@allow(Who.SIGNED_IN)
def make_token() -> ResponseReturnValue:
    flash(api_tokens.issue(db, guard.signed_in(), form(Credentials).name), "link")
    return done("Copy the token now. It is not shown again.", ".account")


@blueprint.post("/account/tokens/<int:token_id>/revoke")
@allow(Who.SIGNED_IN)
def revoke_token(token_id: int) -> ResponseReturnValue:
    api_tokens.revoke(db, guard.signed_in(), token_id)
    return done("The token is revoked.", ".account")
