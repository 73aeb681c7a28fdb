"""Lists of trees to work through, and who last worked on which tweet."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from treecreeper.annotator.store.tables.base import IDS_NEVER_RETURN, Base, flag_index, now, owned_by


class WorkList(Base):
    """What a search, a sweep or a filter found at one moment. It keeps places, and none of the tweets' words."""

    __tablename__ = "work_lists"
    __table_args__ = (IDS_NEVER_RETURN,)
    project_id: Mapped[int] = mapped_column(owned_by("projects"), index=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    assignee_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    name: Mapped[str]
    saved: Mapped[bool] = mapped_column(default=False)
    # The layer whose trees decided what is in it, or "all". None where only the tweets did.
    drawn_from: Mapped[str | None]
    # More was found than a list can hold.
    cut_short: Mapped[bool]
    created_at: Mapped[datetime] = mapped_column(default=now)


class WorkItem(Base):
    __tablename__ = "work_items"
    __table_args__ = (UniqueConstraint("list_id", "number"), UniqueConstraint("tweet_id", "list_id"))
    list_id: Mapped[int] = mapped_column(owned_by("work_lists"))
    # Its order in the list.
    number: Mapped[int]
    tweet_id: Mapped[int] = mapped_column(owned_by("tweets"))
    # None for the layer that each person usually opens.
    layer: Mapped[str | None]
    # The anchors of the words that were found.
    words: Mapped[list[Any]]
    done: Mapped[bool] = mapped_column(default=False)


class Activity(Base):
    """When one person last did something with one tweet."""

    __tablename__ = "activities"
    __table_args__ = (
        UniqueConstraint("tweet_id", "user_id"),
        Index(None, "project_id", "at"),
        Index(None, "project_id", "user_id", "at"),
        *(flag_index("activities", flag, "user_id", "tweet_id") for flag in ("made_gold", "returned")),
    )
    project_id: Mapped[int] = mapped_column(owned_by("projects"))
    tweet_id: Mapped[int] = mapped_column(owned_by("tweets"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    at: Mapped[datetime]
    # They have, at some time, finished or corrected its gold tree.
    made_gold: Mapped[bool]
    # They have returned a tree of it to its annotator.
    returned: Mapped[bool]
