"""Comments on tweets and words."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from treecreeper.annotator.store.tables.base import Base, flag_index, now, owned_by
from treecreeper.annotator.store.tables.people import User
from treecreeper.annotator.store.tables.tweets import Tweet


class Thread(Base):
    __tablename__ = "threads"
    __table_args__ = (
        Index(None, "project_id", "resolved", "needs_ruling"),
        flag_index("threads", "answered", "author_id"),
    )
    project_id: Mapped[int] = mapped_column(owned_by("projects"))
    tweet_id: Mapped[int] = mapped_column(owned_by("tweets"), index=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    # The word's anchor, or None for the whole tweet.
    word: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True))
    # The tree that its author had on screen.
    layer: Mapped[str | None]
    # Someone else has replied or resolved it, and its author has not yet looked.
    answered: Mapped[bool] = mapped_column(default=False, server_default=false())
    needs_ruling: Mapped[bool]
    resolved: Mapped[bool] = mapped_column(default=False)
    comments: Mapped[list["Comment"]] = relationship(order_by="Comment.id", lazy="selectin", passive_deletes=True)
    tweet: Mapped[Tweet] = relationship()


class Comment(Base):
    __tablename__ = "comments"
    thread_id: Mapped[int] = mapped_column(owned_by("threads"), index=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    operation_id: Mapped[str] = mapped_column(unique=True)
    body: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    author: Mapped[User] = relationship(lazy="joined")
