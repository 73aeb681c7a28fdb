"""Bulk rewrites and the review queue."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from treecreeper.annotator.store.tables.base import IDS_NEVER_RETURN, Base, now, owned_by
from treecreeper.annotator.store.tables.people import User

# With its number after it, the action of the revisions that a rewrite makes.
REWRITE = "rewrite"


class Step(StrEnum):
    PREVIEW = "preview"
    # Its ticks are final, and a job will apply it.
    WAITING = "waiting"
    APPLIED = "applied"
    UNDONE = "undone"


class Fate(StrEnum):
    TICKED = "ticked"
    UNTICKED = "unticked"
    IMPOSSIBLE = "cannot be changed"
    APPLIED = "changed"
    STALE = "left alone: edited since the preview"
    UNDONE = "undone"
    KEPT = "not undone: edited since the rewrite"


class Rewrite(Base):
    """One change to many trees. It is previewed, applied and undone as a whole."""

    __tablename__ = "rewrites"
    __table_args__ = (IDS_NEVER_RETURN,)
    project_id: Mapped[int] = mapped_column(owned_by("projects"), index=True)
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    request: Mapped[str]
    # The `layers`, `split`, `batch` and `drafts` that it was asked for.
    scope: Mapped[dict[str, Any]]
    state: Mapped[str]
    # Once applied, it is also carried out on every new tree of the model.
    is_kept: Mapped[bool] = mapped_column(default=False, server_default=false())
    created_at: Mapped[datetime] = mapped_column(default=now)
    author: Mapped[User | None] = relationship(lazy="joined")


class RewriteItem(Base):
    __tablename__ = "rewrite_items"
    __table_args__ = (Index(None, "rewrite_id", "state", "id"), Index(None, "rewrite_id", "id"))
    rewrite_id: Mapped[int] = mapped_column(owned_by("rewrites"))
    annotation_id: Mapped[int] = mapped_column(owned_by("annotations"), index=True)
    # The revision that the preview shows. Once it is applied, the next revision is its result.
    seen: Mapped[int]
    state: Mapped[str]
    # The rules that the tree would newly break, with spaces between them.
    new_errors: Mapped[str] = mapped_column(default="")
    # A finished tree would become a draft.
    unfinishes: Mapped[bool] = mapped_column(default=False)


class Suspect(Base):
    """A word of a gold tree that may be wrong. `word` is its number in the revision that was audited."""

    __tablename__ = "suspects"
    __table_args__ = (Index(None, "project_id", "dismissed", "score"),)
    project_id: Mapped[int] = mapped_column(owned_by("projects"))
    annotation_id: Mapped[int] = mapped_column(owned_by("annotations"), index=True)
    revision: Mapped[int]
    word: Mapped[int]
    score: Mapped[float]
    reason: Mapped[str]
    dismissed: Mapped[bool] = mapped_column(default=False)
