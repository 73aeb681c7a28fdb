"""The people page: members, invitations and password links."""

from flask import Blueprint, flash, render_template, url_for
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right, Role
from treecreeper.annotator.team import people
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import changed_fields, done, form
from treecreeper.settings import Settings

blueprint = Blueprint("people", __name__, url_prefix=f"{PROJECT}/people")


class Standing(Settings):
    role: Role
    active: bool = True


class Membership(Settings):
    name: str = ""
    role: Role


class Invitation(Settings):
    role: Role
    places: int = 1


class Revocation(Settings):
    digest: str


def _show_link(purpose: str, token: str, places: int = 1) -> ResponseReturnValue:
    flash(url_for("auth.link", token=token, _external=True), "link")
    times = "once" if places == 1 else f"{places} times"
    return done(f"{purpose} It works {times}, within seven days, and is shown only now.", ".page")


@blueprint.get("")
@allow(Right.MANAGE)
def page() -> str:
    return render_template(
        "people.html",
        members=people.members(db, actor.project),
        links=people.open_links(db, actor.project),
        most_places=people.MOST_PLACES,
    )


@blueprint.post("")
@allow(Right.MANAGE)
def add() -> ResponseReturnValue:
    given = form(Membership)
    people.add_member(db, actor, given.name, given.role)
    return done(f"{given.name} is now a member.", ".page")


@blueprint.post("/invite")
@allow(Right.MANAGE)
def invite() -> ResponseReturnValue:
    given = form(Invitation)
    token = people.invite(db, actor, given.role, given.places)
    return _show_link(f"Send this link to the new {given.role}{'s' if given.places > 1 else ''}.", token, given.places)


@blueprint.post("/revoke")
@allow(Right.MANAGE)
def revoke() -> ResponseReturnValue:
    people.revoke_link(db, actor, form(Revocation).digest)
    return done("The link is revoked.", ".page")


@blueprint.post("/<int:user_id>")
@allow(Right.MANAGE)
def change(user_id: int) -> ResponseReturnValue:
    people.change_member(db, actor, user_id, **changed_fields(Standing))
    return done("Saved.", ".page" if user_id != actor.user_id else "projects.index")


@blueprint.post("/<int:user_id>/reset")
@allow(Right.MANAGE)
def reset(user_id: int) -> ResponseReturnValue:
    return _show_link("With this link they can set a new password.", people.reset_link(db, actor, user_id))
