"""What the editor shows of the work list that it is in."""

from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.conventions import review_queue
from treecreeper.annotator.editor.presentation import Data
from treecreeper.annotator.store.tables import GOLD, WorkItem, WorkList
from treecreeper.annotator.team import work_lists


def place(db: Session, actor: Actor, work: WorkList, item: WorkItem) -> Data:
    """`doubts` are the review queue's entries for the words that were found."""
    number, total = work_lists.rank(db, actor, work, item)
    sees_queue = item.layer == GOLD and actor.may(Right.ADJUDICATE)
    cases = review_queue.of_tweet(db, item.tweet_id) if sees_queue else []
    doubts = [case for case in cases if list(case.tree.anchors()[case.word - 1]) in item.words]
    return {
        "list": work.id,
        "name": work.name,
        "tweet": item.tweet_id,
        "number": number,
        "total": total,
        "words": item.words,
        "doubts": [f"{case.tree.words[case.word - 1].form}: {case.reason}" for case in doubts],
    }
