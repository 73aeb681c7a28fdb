"""The tweet list and the editor's page."""

from flask import Blueprint, Response, render_template, request

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.editor import presentation
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.store.tables import GOLD, MODEL, Status, Tweet
from treecreeper.annotator.team import people, tweet_list
from treecreeper.annotator.treebank import tweets
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import download_text, query
from treecreeper.ud.latex import dependency_picture

blueprint = Blueprint("tweets", __name__, url_prefix=PROJECT)


@blueprint.get("/tweets")
@allow(Right.BROWSE)
def index() -> str:
    wanted = query(tweet_list.Filter)
    return render_template(
        "tweets.html",
        wanted=wanted,
        page=tweet_list.page(db, actor, wanted),
        names=people.names(db, actor.project),
        batches=tweets.batches(db, actor.project),
        statuses=[status for status in Status if status != Status.RETIRED],
    )


def _usual_layer(tweet: Tweet) -> str:
    has_gold = tweet.status in (Status.GOLD, Status.REOPENED)
    if actor.may(Right.ADJUDICATE) and (has_gold or tweet.status == Status.READY):
        return GOLD
    if actor.may(Right.ANNOTATE):
        return actor.own_layer
    return GOLD if has_gold else MODEL


def _editor(state: presentation.Data | None, flow: str | None) -> str:
    scheme = actor.project.scheme.model_dump(exclude={"rules", "conversions"})
    rights = {"adjudicate": actor.may(Right.ADJUDICATE), "manage": actor.may(Right.MANAGE)}
    setup = {"state": state, "flow": flow, "scheme": scheme, "may": rights, "ownLayer": actor.own_layer}
    return render_template("editor.html", setup=setup | {"rules": [rule.id for rule in actor.project.scheme.rules]})


@blueprint.get("/tweets/<int:tweet_id>")
@allow(Right.BROWSE)
def editor(tweet_id: int) -> str:
    tweet = tweets.get_tweet(db, actor.project, tweet_id)
    space = Workspace(db, actor, tweet, request.args.get("layer") or _usual_layer(tweet))
    return _editor(presentation.present(space), None)


@blueprint.get("/annotate")
@allow(Right.ANNOTATE)
def annotate() -> str:
    return _editor(None, "annotate")


@blueprint.get("/adjudicate")
@allow(Right.ADJUDICATE)
def adjudicate() -> str:
    return _editor(None, "adjudicate")


@blueprint.get("/tweets/<int:tweet_id>/<layer>/tree.tex")
@allow(Right.BROWSE)
def latex(tweet_id: int, layer: str) -> Response:
    space = Workspace(db, actor, tweets.get_tweet(db, actor.project, tweet_id), layer)
    return download_text(dependency_picture(space.draft().tree), f"tweet-{tweet_id}.tex")
