"""The trees on a tweet, their history, and who works on them."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from treecreeper.annotator.store.tables.base import IDS_NEVER_RETURN, Base, flag_index, now, owned_by, partial_index

MODEL, GOLD = "model", "gold"
# The user who holds the imported side of a tree that has changed both here and in its file.
UPSTREAM = "upstream file"
# The gold trees whose forms are yet to be read. SQLite uses a partial index only for the same words.
UNLEARNED = "layer = 'gold' AND state = 'submitted' AND learned != revision"


class State(StrEnum):
    DRAFT = "draft"
    SUBMITTED = "submitted"
    SKIPPED = "skipped"


def user_layer(user_id: int) -> str:
    return f"user:{user_id}"


class Annotation(Base):
    """The current tree of one layer of one tweet."""

    __tablename__ = "annotations"
    __table_args__ = (
        UniqueConstraint("tweet_id", "layer"),
        Index(None, "project_id", "layer", "state", "submitted_at"),
        flag_index("annotations", "flagged", "layer", "tweet_id"),
        partial_index(
            "annotations_made_here", "project_id", "layer", "state", "submitted_at", where="words IS NOT NULL"
        ),
        partial_index(
            "annotations_editor", "project_id", "editor_id", "state", "submitted_at", where="editor_id IS NOT NULL"
        ),
        partial_index("annotations_batch", "batch_id", where="batch_id IS NOT NULL"),
        partial_index("annotations_unlearned", "id", where=UNLEARNED),
        IDS_NEVER_RETURN,
    )
    project_id: Mapped[int] = mapped_column(owned_by("projects"))
    tweet_id: Mapped[int] = mapped_column(owned_by("tweets"))
    # "model", "gold", "user:" and an id, or "staged:" and the id of a batch that is not yet published.
    layer: Mapped[str]
    # Whose layer it is. None for the model's and gold.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    # Who is credited with a gold tree: its first submitter, or until then whoever skipped it.
    editor_id: Mapped[int | None]
    state: Mapped[str]
    revision: Mapped[int]
    # It is as a file brought it, and nobody has worked on it here.
    imported: Mapped[bool] = mapped_column(default=False, server_default=false())
    # It was first submitted as an exercise, so it counts in neither agreement nor adjudication.
    practice: Mapped[bool] = mapped_column(default=False, server_default=false())
    # It breaks a rule of the scheme, and that is not waived.
    flagged: Mapped[bool] = mapped_column(default=False)
    # The import that added it to a tweet of an earlier one.
    batch_id: Mapped[int | None]
    # Why it was skipped or returned.
    note: Mapped[str] = mapped_column(default="")
    # The model version that made it, or that it started from.
    model_number: Mapped[int | None]
    # Time with the tree on screen, up to the first submission.
    seconds: Mapped[float] = mapped_column(default=0)
    # Of the first submission: its time, its words, and how many of them differ from the pre-annotation.
    submitted_at: Mapped[datetime | None]
    words: Mapped[int | None]
    corrections: Mapped[int | None]
    # The first submission, if its author could see no other tree.
    blind_revision: Mapped[int | None]
    # The revision that the gold tree's author had before them.
    reviewed_revision: Mapped[int | None]
    # For gold: the revision that its settled forms were read from.
    learned: Mapped[int] = mapped_column(default=0, server_default="0")
    conllu: Mapped[str]


class Revision(Base):
    __tablename__ = "revisions"
    __table_args__ = (
        UniqueConstraint("annotation_id", "number"),
        partial_index("revisions_operation", "operation_id", where="operation_id IS NOT NULL"),
    )
    annotation_id: Mapped[int] = mapped_column(owned_by("annotations"))
    number: Mapped[int]
    action: Mapped[str]
    state: Mapped[str]
    # None for the model, and for a command run on the server.
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)
    operation_id: Mapped[str | None]
    # The browser tab that made it. A tab has seen its own revisions, whatever number it last heard.
    tab: Mapped[str | None]
    # The cells that the model may still change, as [start, end, part, column]. All others are a person's.
    unlocked: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True))
    # The flags that are waived, as [start, end, part, rule, reason].
    waivers: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True))
    # Why the tree was skipped or returned.
    note: Mapped[str | None]
    # For gold: the annotators' trees that it was made from, as [annotation id, revision].
    weighed: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True))
    undo_to: Mapped[int | None]
    redo_to: Mapped[int | None]
    conllu: Mapped[str]


class StoredProbabilities(Base):
    """The probabilities behind a tweet's model tree."""

    __tablename__ = "doubts"
    tweet_id: Mapped[int] = mapped_column(owned_by("tweets"), unique=True)
    packed: Mapped[bytes]


class Assignment(Base):
    """A place on a tweet that one person holds until they submit, skip or leave it idle."""

    __tablename__ = "assignments"
    __table_args__ = (
        UniqueConstraint("tweet_id", "user_id"),
        Index(None, "project_id", "user_id", "id"),
        Index(None, "project_id", "user_id", "batch_id"),
        Index(None, "project_id", "user_id", "touched_at"),
        Index(None, "project_id", "by_hand", "touched_at"),
    )
    project_id: Mapped[int] = mapped_column(owned_by("projects"))
    tweet_id: Mapped[int] = mapped_column(owned_by("tweets"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    # It was assigned with a batch, or the tree was returned. Such a place is never idle.
    by_hand: Mapped[bool] = mapped_column(default=False)
    # The batch that it was assigned with.
    batch_id: Mapped[int | None]
    # Its holder has made an edit, and has not merely been shown the tweet.
    begun: Mapped[bool] = mapped_column(default=False, server_default=false())
    touched_at: Mapped[datetime] = mapped_column(default=now)


class Exposure(Base):
    """Others' trees that someone could see until a role or a setting changed."""

    __tablename__ = "exposures"
    project_id: Mapped[int] = mapped_column(owned_by("projects"), index=True)
    # None for everyone.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    # None for every layer.
    layer: Mapped[str | None]
    until: Mapped[datetime] = mapped_column(default=now)


class Ruling(Base):
    """How a disputed word was settled in a gold tree."""

    __tablename__ = "rulings"
    __table_args__ = (Index(None, "project_id", "form", "id"),)
    project_id: Mapped[int] = mapped_column(owned_by("projects"))
    tweet_id: Mapped[int] = mapped_column(owned_by("tweets"), index=True)
    form: Mapped[str]
    before: Mapped[str]
    after: Mapped[str]
    head_form: Mapped[str]
    upos: Mapped[str]
    deprel: Mapped[str]
