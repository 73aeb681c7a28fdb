"""The tweet list and the editor's page."""

from flask import Blueprint, Response, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.editor import list_view, presentation
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.tables import Status
from treecreeper.annotator.team import discussion, people, tweet_list, work_lists
from treecreeper.annotator.team.work_lists import Place
from treecreeper.annotator.treebank import sent_ids, tweets
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import download_text, query
from treecreeper.settings import Settings
from treecreeper.ud.conventions.inventory import inventory_of
from treecreeper.ud.latex import dependency_picture

blueprint = Blueprint("tweets", __name__, url_prefix=PROJECT)


class Opening(Settings):
    layer: str | None = None
    # The work list that the tweet is opened in, or the thread whose tree is wanted.
    list: Number | None = None
    thread: Number | None = None


@blueprint.app_template_global()
def sent_id(tweet_id: int) -> str:
    return sent_ids.of_tweets(db, actor, [tweet_id])[tweet_id]


@blueprint.get("/tweets")
@allow(Right.BROWSE)
def index() -> str:
    wanted = query(tweet_list.Filter)
    return render_template(
        "tweets.html",
        finds_scrambled=tweets.finds_scrambled(db, actor.project),
        wanted=wanted,
        page_size=tweet_list.PAGE,
        page=tweet_list.page(db, actor, wanted),
        names=people.names(db, actor.project),
        batches=tweets.batches(db, actor.project),
        statuses=[status for status in Status if status != Status.RETIRED],
    )


def _editor(state: presentation.Data | None, flow: str | None, **more: object) -> str:
    scheme = actor.project.scheme.model_dump(exclude={"rules", "conversions", "glossary", "optional_subtypes"})
    offered = inventory_of(actor.project.scheme, actor.project.language)
    scheme |= {"relations": offered.relations, "auxiliaries": offered.auxiliaries, "copulas": offered.copulas}
    scheme["featuresByTag"] = offered.features
    rights = {"adjudicate": actor.may(Right.ADJUDICATE), "manage": actor.may(Right.MANAGE)}
    setup = {"state": state, "flow": flow, "scheme": scheme, "may": rights, "ownLayer": actor.own_layer}
    return render_template(
        "editor.html", setup=setup | {"rules": [rule.id for rule in actor.project.scheme.rules]} | more
    )


@blueprint.get("/tweets/<int:tweet_id>")
@allow(Right.BROWSE)
def editor(tweet_id: int) -> str:
    tweet, given = tweets.get_tweet(db, actor.project, tweet_id), query(Opening)
    asked = discussion.get_thread(db, actor, tweet, given.thread) if given.thread else None
    meant = discussion.place_of(db, actor, asked) if asked else Place(tweet_id, None)
    space = Workspace(db, actor, tweet, given.layer or meant.layer or work_lists.usual_layer(actor, tweet))
    work = work_lists.get(db, actor, given.list) if given.list else None
    item = work_lists.item_of(db, actor, work, tweet_id) if work else None
    place = list_view.place(db, actor, work, item) if work and item else None
    return _editor(presentation.present(space), None, place=place, words=item.words if item else meant.words)


@blueprint.post("/tweets/<int:tweet_id>/threads/<int:thread_id>/read")
@allow(Right.BROWSE)
def read_answer(tweet_id: int, thread_id: int) -> ResponseReturnValue:
    discussion.mark_read(db, actor, tweets.get_tweet(db, actor.project, tweet_id), thread_id)
    return redirect(url_for(".editor", tweet_id=tweet_id, thread=thread_id, _anchor="comments"), 303)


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
