"""Declaring what is annotated in MISC."""

from typing import Annotated, Literal

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue
from pydantic import Field

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.conventions import attributes
from treecreeper.annotator.store.transactions import roll_back
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import done, form
from treecreeper.errors import UserError
from treecreeper.settings import Settings
from treecreeper.ud.attributes import Kind

blueprint = Blueprint("attributes", __name__, url_prefix=f"{PROJECT}/attributes")
Text = Annotated[str, Field(max_length=10_000)]


class Declaration(Settings):
    name: Text = ""
    kind: Kind = "labels"
    listed: Text = ""
    guideline: Text = ""
    action: Literal["save", "withdraw"] = "save"


def _page(typed: Declaration, problem: str | None = None) -> str:
    declared = actor.project.scheme.attributes
    names = {attribute.name for attribute in declared}
    found = [each for each in attributes.proposals(db, actor.project) if each.attribute.name not in names]
    shown = {"declared": declared, "proposals": found, "trees_read": attributes.TREES_READ}
    return render_template("attributes.html", **shown, typed=typed, problem=problem)


@blueprint.get("")
@allow(Right.MANAGE)
def page() -> str:
    return _page(Declaration())


@blueprint.post("")
@allow(Right.MANAGE)
def declare() -> ResponseReturnValue:
    """A refused declaration comes back as it was typed."""
    given = form(Declaration)
    try:
        if given.action == "withdraw":
            attributes.withdraw(db, actor, given.name)
            return done(f"{given.name} is no longer declared. The trees keep its values.", ".page")
        saved = attributes.declare(db, actor, given.name, given.kind, given.listed, given.guideline)
    except UserError as error:
        roll_back(db)
        return _page(given, str(error)), 400
    return done(f"{saved.name} is declared. In the editor, the key : sets it. The next training learns it.", ".page")
