"""What a project remembers of posts that were taken down or redacted, so that no import brings their words back.

A post's marks are digests of its id and its text. Only fingerprints of them, keyed with the project's secret, are kept.
"""

import hmac
import re
from collections.abc import Iterable, Sequence

from more_itertools import chunked
from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from treecreeper.annotator.sources.posts import RETWEET, Post, is_lasting
from treecreeper.annotator.store.tables import Project, Removal
from treecreeper.annotator.treebank.tweets import CHUNK, key_of
from treecreeper.ud.copies import copy_key
from treecreeper.ud.tree import squeeze

# Many people write "good morning". A text with fewer letters than this is nobody's in particular.
DISTINCTIVE_LETTERS = 12
_RETWEET_START = re.compile(r"\s*RT\b", re.IGNORECASE)


def is_platform_id(source_id: str | None) -> bool:
    """Whether it names one post everywhere. A row number, or a `sent_id` such as s1, does so only in its file."""
    return is_lasting(source_id) and (str(source_id).isdigit() or "://" in str(source_id))


def reads_as_retweet(text: str) -> bool:
    return bool(_RETWEET_START.match(text))


def _id_mark(source_id: str | None) -> int:
    return key_of(f"id {source_id}")


def _copy_mark(text: str) -> int:
    return key_of(f"copy {copy_key(text)}")


def marks_left_by(source_ids: Iterable[str | None], texts: Iterable[str]) -> set[int]:
    marks = {_id_mark(each) for each in source_ids if is_platform_id(each)}
    for text in texts:
        marks |= {key_of(squeeze(text)), _copy_mark(text)}
    return marks


def marks_that_stop(post: Post) -> set[int]:
    """With any of these marks left, this post is the removed one, a retweet of it, or a copy."""
    marks = {_id_mark(each) for each in (post.source_id, post.ties.get(RETWEET)) if is_lasting(each)}
    is_distinctive = len(copy_key(post.text)) >= DISTINCTIVE_LETTERS
    if is_distinctive or not is_platform_id(post.source_id):
        marks.add(key_of(squeeze(post.text)))
    if is_distinctive or reads_as_retweet(post.text):
        marks.add(_copy_mark(post.text))
    return marks


def _fingerprint(project: Project, mark: int) -> int:
    digest = hmac.digest(project.secret.encode(), f"removed {mark}".encode(), "sha256")
    return int.from_bytes(digest[:8], signed=True)


def remember(db: Session, project: Project, marks: Iterable[int]) -> None:
    if rows := [{"project_id": project.id, "key": _fingerprint(project, mark)} for mark in marks]:
        db.execute(insert(Removal), rows)


def are_removed(db: Session, project: Project, posts: Sequence[Post]) -> list[bool]:
    """For each post, with its text as the project would store it: whether it would bring removed words back."""
    remembered = select(Removal.key).filter_by(project_id=project.id)
    if db.scalar(remembered.limit(1)) is None:
        return [False] * len(posts)
    prints = [{_fingerprint(project, mark) for mark in marks_that_stop(post)} for post in posts]
    found = set[int]()
    for chunk in chunked(set[int]().union(*prints), CHUNK):
        found.update(db.scalars(remembered.where(Removal.key.in_(chunk))))
    return [not found.isdisjoint(each) for each in prints]


def latest(db: Session) -> int:
    """A number that grows with every takedown or redaction in the home."""
    return db.scalar(select(func.max(Removal.id))) or 0
