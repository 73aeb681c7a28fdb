"""The JSON calls about one tree, which the editor uses. Each change answers with the tree as it then is."""

from typing import Annotated, Literal

from flask import Blueprint
from flask_wtf.csrf import generate_csrf
from pydantic import Field

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.editor import adjudication, presentation, saving
from treecreeper.annotator.editor.conflicts import OverwriteError
from treecreeper.annotator.editor.operations import Operation, Text
from treecreeper.annotator.editor.presentation import Data
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.imports import text_changes
from treecreeper.annotator.privacy import redaction
from treecreeper.annotator.store import pacing
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.tables import GOLD, Tweet
from treecreeper.annotator.store.transactions import commit
from treecreeper.annotator.team import assignment, discussion
from treecreeper.annotator.treebank import splits, tweets
from treecreeper.app.api.openapi import JSON, takes
from treecreeper.app.guard import API, PROJECT, Who, actor, allow, db, signed_in
from treecreeper.settings import Settings

blueprint = Blueprint("editor_api", __name__, url_prefix=API)
_TREE = f"{PROJECT}/tweets/<int:tweet_id>/<layer>"


class OpenTweets(Settings):
    # The tweets that the page has open or has not finished saving. The first is the one on screen.
    besides: Annotated[list[Number], Field(max_length=1000)] = []


class Review(Settings):
    verdict: Literal["accept", "return"]
    seen: Number
    note: Text = ""
    # The gold revision that may be replaced: `replacedGold.revision`.
    replaces: Number = 0


class Management(Settings):
    action: Literal["correct", "preview_redaction", "redact", "cut", "join", "move", "practice"]
    # The text as it was on screen.
    seen: str = ""
    text: str = ""
    offset: Number = 0
    split: str = ""
    practice: bool = False
    # From `preview_redaction`. With it, a redaction that would now touch anything else is refused.
    shown: list[str] | None = None


def _tweet(tweet_id: int) -> Tweet:
    return tweets.get_tweet(db, actor.project, tweet_id)


def _committed(tweet: Tweet, layer: str) -> Data:
    """Commit first: other writers should not wait while the answer is put together."""
    commit(db)
    return presentation.present(Workspace(db, actor, tweet, layer))


@blueprint.errorhandler(OverwriteError)
def _offer_to_force(error: OverwriteError) -> tuple[Data, int]:
    return {"error": str(error), "canForce": True}, 409


@blueprint.get("/session")
@allow(Who.SIGNED_IN)
def session() -> Data:
    """Who is signed in, and the CSRF token that a browser must send with its cookie."""
    return {"user": signed_in().key, "token": generate_csrf()}


@blueprint.get(_TREE)
@allow(Right.BROWSE)
def tree(tweet_id: int, layer: str) -> Data:
    """One tree: its words with their anchors, its CoNLL-U, revision, flags and suggestions."""
    return presentation.present(Workspace(db, actor, _tweet(tweet_id), layer))


@blueprint.get(f"{_TREE}/history")
@allow(Right.BROWSE)
def history(tweet_id: int, layer: str) -> Data:
    """Who changed which words of a tree, and when."""
    return {"revisions": presentation.history(Workspace(db, actor, _tweet(tweet_id), layer))}


@blueprint.post(f"{_TREE}/edits")
@allow(Right.ANNOTATE)
@takes(JSON, Operation)
def edit(tweet_id: int, layer: str, given: Operation) -> Data:
    """Change, submit or skip a tree.

    Send a new `id`, any name as `tab`, and the tree's `revision` and `start` as `seen` and `start`. Sending it
    again does nothing. The answer is 409 where someone else has changed the same cells. It has `canForce`
    if sending it again with `force` would apply it over theirs.
    """
    with pacing.watching_an_edit(db), pacing.in_turn():
        before = saving.apply(db, actor, _tweet(tweet_id), layer, given)
        commit(db)
        return presentation.present(before.reopened(), after_edit=True)


@blueprint.post(f"{_TREE}/comments")
@allow(Right.ANNOTATE)
@takes(JSON, discussion.Remark)
def comment(tweet_id: int, layer: str, given: discussion.Remark) -> Data:
    """Start, answer or resolve a thread."""
    space = Workspace(db, actor, _tweet(tweet_id), layer)
    discussion.remark(db, actor, space.tweet, given, space.layer)
    return _committed(space.tweet, layer)


@blueprint.post(f"{_TREE}/review")
@allow(Right.ADJUDICATE)
@takes(JSON, Review)
def review(tweet_id: int, layer: str, given: Review) -> Data:
    """Accept a submitted tree as gold, or return it."""
    tweet = _tweet(tweet_id)
    if given.verdict == "accept":
        adjudication.accept(db, actor, tweet, layer, given.seen, given.replaces)
    else:
        adjudication.send_back(db, actor, tweet, layer, given.seen, given.note)
    return _committed(tweet, GOLD if given.verdict == "accept" else layer)


@blueprint.post(f"{_TREE}/manage")
@allow(Right.MANAGE)
@takes(JSON, Management)
def manage(tweet_id: int, layer: str, given: Management) -> Data:
    """Change a tweet itself: its text, its split, or its use for practice."""
    tweet = _tweet(tweet_id)
    match given.action:
        case "correct":
            text_changes.correct_text(db, actor, tweet, given.seen, given.text)
        case "preview_redaction":
            plan = redaction.preview(db, actor, tweet, given.seen, given.text)
            return {"lines": plan.lines(), "shown": plan.keys}
        case "redact":
            lines = redaction.redact(db, actor, tweet, given.seen, given.text, given.shown)
            return _committed(tweet, layer) | {"redaction": lines}
        case "cut":
            text_changes.cut(db, actor, tweet, given.seen, given.offset)
        case "join":
            text_changes.join_with_next(db, actor, tweet, given.seen)
        case "move":
            splits.move(db, actor, tweet, given.split)
            db.refresh(tweet)
        case "practice":
            adjudication.set_practice(db, actor, tweet, practice=given.practice)
    return _committed(tweet, layer)


@blueprint.post(f"{PROJECT}/next/annotate")
@allow(Right.ANNOTATE)
@takes(JSON, OpenTweets)
def next_to_annotate(given: OpenTweets) -> Data:
    """Take a place on your next tweet."""
    tweet = assignment.next_tweet(db, actor, given.besides)
    return {"state": tweet and _committed(tweet, actor.own_layer)}


@blueprint.post(f"{PROJECT}/next/adjudicate")
@allow(Right.ADJUDICATE)
@takes(JSON, OpenTweets)
def next_to_adjudicate(given: OpenTweets) -> Data:
    """The next tweet that waits for adjudication."""
    besides = given.besides
    tweet = adjudication.next_to_adjudicate(db, actor.project, _tweet(besides[0]) if besides else None, besides)
    return {"state": tweet and _committed(tweet, GOLD)}
