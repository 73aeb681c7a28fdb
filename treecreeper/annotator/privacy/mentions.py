"""Removed words in the text that people have typed elsewhere in a project: comments and rewrite requests.

Only a word that no other tweet has is taken for a mention. Any other says nothing about the removed post.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import regex
from sqlalchemy import delete, select, true, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from treecreeper.annotator.conventions.rewrites import Step
from treecreeper.annotator.privacy.wording import Words, words_of
from treecreeper.annotator.store.jobs import JobState
from treecreeper.annotator.store.tables import (
    Annotation,
    Comment,
    Job,
    Project,
    Release,
    Revision,
    Rewrite,
    Thread,
    Tweet,
    WorkList,
)
from treecreeper.annotator.store.tables.releases import RepositoryNotes
from treecreeper.annotator.treebank.tweets import CHUNK

# In a request: a string, a regular expression, a comment or a bare value. The rest is the language's own.
_VALUE = regex.compile(r'"(?:\\.|[^"\\])*"|/(?:\\.|[^/\\\n])+/|%.*|(?<=(?:=|\||<>)\s*)\w[\w:\'-]*+(?!\.\w)')
_TYPED_IN_A_RELEASE = ("summary", "changes")


def _scrub_request(words: Words, request: str) -> str:
    # A word, so that the request can still be read.
    return _VALUE.sub(lambda value: words.scrub(value[0], "REMOVED"), request)


@dataclass(frozen=True)
class Mention:
    title: str
    column: InstrumentedAttribute[Any]
    row_id: int
    text: str
    scrub: Callable[[Words, str], str] = Words.scrub_with_hashtags
    # Where the column holds JSON, the text's key in it.
    part: str = ""

    @property
    def key(self) -> str:
        return f"{self.column.class_.__name__.lower()}{self.row_id}{self.part}"


def _typed_texts(db: Session, project: Project, besides: Collection[int]) -> Iterator[Mention]:
    comments = select(Comment.id, Comment.body, Thread.tweet_id).join(Thread).where(Thread.project_id == project.id)
    for row_id, body, tweet_id in db.execute(comments.order_by(Comment.id)):
        if tweet_id not in besides:
            yield Mention(f"A comment on tweet {tweet_id}", Comment.body, row_id, body)
    for row_id, request in db.execute(select(Rewrite.id, Rewrite.request).filter_by(project_id=project.id)):
        yield Mention(f"Rewrite {row_id}", Rewrite.request, row_id, request, _scrub_request)
    for table in (Annotation, Revision):
        notes = select(table.id, table.note, Annotation.tweet_id).where(Annotation.project_id == project.id)
        own_tree = Revision.annotation_id == Annotation.id if table is Revision else true()
        for row_id, note, tweet_id in db.execute(notes.where(own_tree, table.note != "")):
            if note and tweet_id not in besides:
                yield Mention(f"A note on tweet {tweet_id}", table.note, row_id, note)
    yield Mention(f"The description of {project.name}", Project.description, project.id, project.description)
    for release in db.scalars(select(Release).filter_by(project_id=project.id)):
        for part in _TYPED_IN_A_RELEASE:
            title = f"The stored {part} of the release {release.version}"
            yield Mention(title, Release.options, release.id, release.options.get(part) or "", part=part)
    for row_id, name in db.execute(select(WorkList.id, WorkList.name).filter_by(project_id=project.id)):
        yield Mention(f"The name of list {row_id}", WorkList.name, row_id, name)
    failures = select(Job.id, Job.message).filter_by(project_id=project.id, state=JobState.FAILED)
    for row_id, message in db.execute(failures):
        yield Mention(f"The error of job {row_id}", Job.message, row_id, message)
    for row_id, readme in db.execute(
        select(RepositoryNotes.id, RepositoryNotes.readme).filter_by(project_id=project.id)
    ):
        yield Mention("The copy of the repository's README, which is deleted", RepositoryNotes.readme, row_id, readme)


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
    inside_others = words.unspaced().found_in(everything) | words.in_hashtags(everything)
    mentioned = Words((words.words & words_of(everything)) | inside_others)
    mentioned = _in_no_other_tweet(db, projects, mentioned, besides)
    return mentioned, [each for each in typed if mentioned and each.scrub(mentioned, each.text) != each.text]


def scrub(db: Session, words: Words, found: Collection[Mention]) -> None:
    for each in found:
        table = each.column.class_
        scrubbed: object = each.scrub(words, each.text)
        if each.part:
            scrubbed = db.execute(select(each.column).filter_by(id=each.row_id)).scalar_one() | {each.part: scrubbed}
        db.execute(update(table).filter_by(id=each.row_id).values({each.column: scrubbed}))
        if table is RepositoryNotes:
            # The next release would write the gaps into the repository.
            db.execute(delete(RepositoryNotes).filter_by(id=each.row_id))
        if table is Rewrite:
            # It would no longer do what its preview showed.
            db.execute(update(Rewrite).filter_by(id=each.row_id).values(is_kept=False))
            db.execute(
                delete(Rewrite).where(Rewrite.id == each.row_id, Rewrite.state.not_in([Step.APPLIED, Step.UNDONE]))
            )
