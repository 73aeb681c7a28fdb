"""The JSON call by which the editor moves through a work list."""

from flask import Blueprint

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.editor import list_view, presentation
from treecreeper.annotator.editor.presentation import Data
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.transactions import commit
from treecreeper.annotator.team import work_lists
from treecreeper.annotator.treebank import tweets
from treecreeper.app.api.openapi import JSON, takes
from treecreeper.app.guard import API, PROJECT, actor, allow, db
from treecreeper.settings import Settings

blueprint = Blueprint("list_api", __name__, url_prefix=API)


class Move(Settings):
    # The tweet on screen.
    tweet: Number
    step: work_lists.Step


@blueprint.post(f"{PROJECT}/lists/<int:list_id>/step")
@allow(Right.BROWSE)
@takes(JSON, Move)
def step(list_id: int, given: Move) -> Data:
    """The next or the previous tree of a work list, with its place in the list. `done` also ticks the one you leave."""
    work = work_lists.get(db, actor, list_id)
    item = work_lists.step(db, actor, work, given.tweet, given.step)
    commit(db)
    if not item:
        standing = work_lists.standing(db, actor, work)
        return {"state": None, "total": standing.total, "done": standing.done}
    tweet = tweets.get_tweet(db, actor.project, item.tweet_id)
    space = Workspace(db, actor, tweet, item.layer or work_lists.usual_layer(actor, tweet))
    return {"state": presentation.present(space), "place": list_view.place(db, actor, work, item)}
