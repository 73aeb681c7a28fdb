"""Removed words in the text that people have typed elsewhere in a project: comments and rewrite requests.

Only a word that no other tweet has is taken for a mention. Any other says nothing about the removed post.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import regex
from sqlalchemy import delete, select, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from treecreeper.annotator.conventions.rewrites import Step
from treecreeper.annotator.privacy.wording import Words, words_of
from treecreeper.annotator.store.jobs import JobState
from treecreeper.annotator.store.tables import Comment, Job, Project, Rewrite, Thread, Tweet
from treecreeper.annotator.treebank.tweets import CHUNK

# In a request: a string, a regular expression, a comment or a bare value. The rest is the language's own.
_VALUE = regex.compile(r'"(?:\\.|[^"\\])*"|/(?:\\.|[^/\\\n])+/|%.*|(?<=(?:=|\||<>)\s*)\w[\w:\'-]*+(?!\.\w)')


def _scrub_request(words: Words, request: str) -> str:
    # A word, so that the request can still be read.
    return _VALUE.sub(lambda value: words.scrub(value[0], "REMOVED"), request)


@dataclass(frozen=True)
class Mention:
    title: str
    column: InstrumentedAttribute[str]
    row_id: int
    text: str
    scrub: Callable[[Words, str], str] = Words.scrub

    @property
    def key(self) -> str:
        return f"{self.column.class_.__name__.lower()}{self.row_id}"


def _typed_texts(db: Session, project: Project, besides: Collection[int]) -> Iterator[Mention]:
    comments = select(Comment.id, Comment.body, Thread.tweet_id).join(Thread).where(Thread.project_id == project.id)
    for row_id, body, tweet_id in db.execute(comments.order_by(Comment.id)):
        if tweet_id not in besides:
            yield Mention(f"A comment on tweet {tweet_id}", Comment.body, row_id, body)
    for row_id, request in db.execute(select(Rewrite.id, Rewrite.request).filter_by(project_id=project.id)):
        yield Mention(f"Rewrite {row_id}", Rewrite.request, row_id, request, _scrub_request)
    failures = select(Job.id, Job.message).filter_by(project_id=project.id, state=JobState.FAILED)
    for row_id, message in db.execute(failures):
        yield Mention(f"The error of job {row_id}", Job.message, row_id, message)


def _in_no_other_tweet(db: Session, projects: Sequence[Project], words: Words, besides: Collection[int]) -> Words:
    query = select(Tweet.id, Tweet.text).where(Tweet.project_id.in_([project.id for project in projects]))
    with db.execute(query, execution_options={"yield_per": CHUNK}) as rows:
        for tweet_id, text in rows:
            if not words:
                break
            if tweet_id not in besides:
                words = words.not_in(text)
    return words


def find(
    db: Session, projects: Sequence[Project], words: Words, besides: Collection[int]
) -> tuple[Words, list[Mention]]:
    """Of these words of the tweets `besides`, those that are mentioned, and where. A scheme is only named."""
    words = words.telling()
    typed = [each for project in projects for each in _typed_texts(db, project, besides)] if words else []
    # Few words are mentioned at all, and only for those must all the tweets be read.
    everything = " ".join([*(each.text for each in typed), *(project.scheme_source for project in projects)])
    mentioned = Words((words.words & words_of(everything)) | words.unspaced().found_in(everything))
    mentioned = _in_no_other_tweet(db, projects, mentioned, besides)
    return mentioned, [each for each in typed if mentioned and each.scrub(mentioned, each.text) != each.text]


def scrub(db: Session, words: Words, found: Collection[Mention]) -> None:
    for each in found:
        table = each.column.class_
        db.execute(update(table).filter_by(id=each.row_id).values({each.column: each.scrub(words, each.text)}))
        if table is Rewrite:
            # It would no longer do what its preview showed.
            db.execute(
                delete(Rewrite).where(Rewrite.id == each.row_id, Rewrite.state.not_in([Step.APPLIED, Step.UNDONE]))
            )
