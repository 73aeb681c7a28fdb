"""The page on parsers that are not ours: a server, a pipeline, or a file of predictions."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.models import model_versions
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import done, form
from treecreeper.parser.outside import Description, Kind
from treecreeper.settings import Settings, validated

blueprint = Blueprint("outside", __name__, url_prefix=f"{PROJECT}/models/outside")


class Naming(Settings):
    kind: Kind
    place: str = ""
    model: str = ""


@blueprint.get("")
@allow(Right.MANAGE)
def page() -> str:
    return render_template("outside.html")


@blueprint.post("")
@allow(Right.MANAGE)
def add() -> ResponseReturnValue:
    given = {name: value.strip() for name, value in form(Naming)}
    description = validated(Description, given | {"language": actor.project.language}, "The parser")
    number = model_versions.add_outside(db, actor, description).number
    model_versions.put_in_use(db, actor, number)
    return done(f"Version {number} is in use. Tweets that nobody has touched get its trees.", "models.page")
