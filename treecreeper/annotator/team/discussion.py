"""Comment threads on a tweet or a word. They are kept outside the CoNLL-U."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, and_, bindparam, false, select, true
from sqlalchemy.orm import Session, joinedload

from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.store.fields import Key, Number, clean_note
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import GOLD, MODEL, Comment, Thread, Tweet, user_layer
from treecreeper.annotator.team import activity
from treecreeper.annotator.team.work_lists import Place
from treecreeper.annotator.treebank import layers
from treecreeper.errors import ForbiddenError, NotFoundError
from treecreeper.settings import Settings
from treecreeper.ud.tree import Anchor

_ANY_THREAD = select(Thread.id).filter_by(tweet_id=bindparam("tweet")).limit(1)


class Remark(Settings):
    """A new thread, a reply to one, or a change of its marks. `id` makes a retry harmless."""

    id: Key
    thread: Number | None = None
    word: Anchor | None = None
    body: str | None = None
    needs_ruling: bool | None = None
    resolved: bool | None = None


def threads(db: Session, actor: Actor, tweet: Tweet) -> Sequence[Thread]:
    """Most tweets have none, which is quicker to find out than who may read them."""
    if not db.scalar(_ANY_THREAD, {"tweet": tweet.id}):
        return []
    query = select(Thread).where(Thread.tweet_id == tweet.id, actor.readable_threads())
    return db.scalars(query.order_by(Thread.id)).all()


def is_open_question(actor: Actor) -> ColumnElement[bool]:
    needs_ruling = Thread.resolved == false(), Thread.needs_ruling == true()
    return and_(Thread.project_id == actor.project.id, *needs_ruling, actor.readable_threads())


def open_questions(db: Session, actor: Actor, limit: int) -> Sequence[Thread]:
    query = select(Thread).where(is_open_question(actor))
    return db.scalars(query.options(joinedload(Thread.tweet)).order_by(Thread.id).limit(limit)).all()


def get_thread(db: Session, actor: Actor, tweet: Tweet, thread_id: int) -> Thread:
    if not (thread := next((each for each in threads(db, actor, tweet) if each.id == thread_id), None)):
        raise NotFoundError("There is no such thread on this tweet.")
    return thread


def _layer_of(db: Session, actor: Actor, thread: Thread) -> str | None:
    layer = thread.layer or user_layer(thread.author_id)
    if layer not in (GOLD, actor.own_layer) and not layers.find(db, thread.tweet, layer):
        # Before their first edit, a person has the model's tree on screen.
        layer = MODEL
    return layer if actor.may_see(thread.tweet, layer) else None


def place_of(db: Session, actor: Actor, thread: Thread) -> Place:
    """The tree and the word that a thread is about."""
    return Place(thread.tweet_id, _layer_of(db, actor, thread), [Anchor(*thread.word)] if thread.word else [])


def mark_read(db: Session, actor: Actor, tweet: Tweet, thread_id: int) -> None:
    thread = get_thread(db, actor, lock(db, tweet), thread_id)
    if thread.author_id == actor.user_id:
        thread.answered = False


def remark(db: Session, actor: Actor, tweet: Tweet, said: Remark, layer: str | None = None) -> None:
    """`layer` is the tree on screen."""
    lock(db, tweet)
    if db.scalar(select(Comment.id).filter_by(operation_id=said.id)):
        return
    if said.thread is None:
        word = list(said.word) if said.word else None
        place = {"project_id": tweet.project_id, "tweet_id": tweet.id, "layer": layer, "word": word}
        thread = Thread(**place, author_id=actor.person.id, needs_ruling=False)
        db.add(thread)
    else:
        thread = get_thread(db, actor, tweet, said.thread)
    if said.body is not None or said.thread is None:
        body = clean_note(said.body or "", "A comment")
        thread.comments.append(Comment(author=actor.person, operation_id=said.id, body=body))
        thread.resolved = False
    if said.needs_ruling is not None:
        thread.needs_ruling = said.needs_ruling
    if said.resolved is not None:
        if thread.author_id != actor.user_id and not actor.may(Right.ADJUDICATE):
            raise ForbiddenError("Only its author, an adjudicator or a lead can resolve a thread.")
        thread.resolved = said.resolved
    if thread.author_id == actor.user_id:
        thread.answered = False
    elif said.body is not None or said.resolved:
        thread.answered = True
    activity.note(db, tweet, actor.person.id)
    db.flush()
