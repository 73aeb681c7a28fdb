"""Comment threads on a tweet or a word. They are kept outside the CoNLL-U."""

from collections.abc import Sequence

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session, joinedload

from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.store.fields import Key, Number, clean_note
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import Comment, Thread, Tweet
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


def open_questions(db: Session, actor: Actor, limit: int) -> Sequence[Thread]:
    query = (
        select(Thread)
        .filter_by(project_id=actor.project.id, resolved=False, needs_ruling=True)
        .where(actor.readable_threads())
    )
    return db.scalars(query.options(joinedload(Thread.tweet)).order_by(Thread.id).limit(limit)).all()


def remark(db: Session, actor: Actor, tweet: Tweet, said: Remark) -> None:
    lock(db, tweet)
    if db.scalar(select(Comment.id).filter_by(operation_id=said.id)):
        return
    if said.thread is None:
        word = list(said.word) if said.word else None
        thread = Thread(
            project_id=tweet.project_id, tweet_id=tweet.id, author_id=actor.person.id, word=word, needs_ruling=False
        )
        db.add(thread)
    elif found := next((each for each in threads(db, actor, tweet) if each.id == said.thread), None):
        thread = found
    else:
        raise NotFoundError("There is no such thread on this tweet.")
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
    db.flush()
