"""The page where anyone who is signed in can paste a tweet and see its tree."""

from collections.abc import Sequence
from typing import Annotated

from flask import Blueprint, render_template
from pydantic import Field

from treecreeper.annotator.models import model_store
from treecreeper.annotator.sources.posts import LONGEST_POST
from treecreeper.app.guard import Who, allow
from treecreeper.app.inputs import form
from treecreeper.parser.card import BUNDLED
from treecreeper.settings import Settings
from treecreeper.ud import conllu
from treecreeper.ud.tree import Tree

blueprint = Blueprint("parsing", __name__)
PostText = Annotated[str, Field(max_length=LONGEST_POST)]


class Pasted(Settings):
    text: PostText = ""


def parse(texts: Sequence[str]) -> list[Tree]:
    return list(model_store.load(BUNDLED).parse(texts, threads=1))


@blueprint.route("/parse", methods=["GET", "POST"])
@allow(Who.SIGNED_IN)
def page() -> str:
    text = form(Pasted).text
    return render_template("parse.html", text=text, trees=parse([text]) if text else [], write=conllu.write)
