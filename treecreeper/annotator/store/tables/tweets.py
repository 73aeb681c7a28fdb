"""Tweets, and the imports that brought them."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, BigInteger, ForeignKey, Index, false
from sqlalchemy.orm import Mapped, mapped_column

from treecreeper.annotator.store.tables.base import IDS_NEVER_RETURN, Base, flag_index, now, owned_by, partial_index

# A tweet counts as scrambled above this probability.
SCRAMBLED_ABOVE = 0.5
SPLITS = ("train", "dev", "test")


class Status(StrEnum):
    """Where a tweet stands. It follows from its trees and assignments."""

    NEW = "new"
    STARTED = "started"
    READY = "ready"
    GOLD = "gold"
    REOPENED = "reopened"
    SET_ASIDE = "set aside"
    # Joined to the tweet before it. Only its history remains.
    RETIRED = "retired"


class Batch(Base):
    __tablename__ = "batches"
    __table_args__ = (IDS_NEVER_RETURN,)
    project_id: Mapped[int] = mapped_column(owned_by("projects"), index=True)
    name: Mapped[str]
    # Until then its tweets and trees are hidden.
    published: Mapped[bool] = mapped_column(default=False)
    # The import's options and report, once its files are read to their end.
    record: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)
    size: Mapped[int] = mapped_column(default=0)
    pseudonymised: Mapped[bool] = mapped_column(default=False)
    # Version 0.1.0 read it, which found other addresses than are found now.
    by_first_release: Mapped[bool] = mapped_column(default=False, server_default=false())
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)


class SourceFile(Base):
    """Which tweets a file held at one import, so that an export can write the file back."""

    __tablename__ = "source_files"
    __table_args__ = (Index(None, "project_id", "name"),)
    project_id: Mapped[int] = mapped_column(owned_by("projects"))
    batch_id: Mapped[int] = mapped_column(owned_by("batches"), index=True)
    name: Mapped[str]
    # Where its trees went. None for raw posts.
    layer: Mapped[str | None]
    # The name that its last version had.
    former_name: Mapped[str | None]
    # The lead has had the addresses in its trees replaced.
    pseudonymised: Mapped[bool] = mapped_column(default=False, server_default=false())
    # Its lines end in CRLF.
    crlf: Mapped[bool] = mapped_column(default=False, server_default=false())
    # In the file's order, packed by `packing`.
    tweet_ids: Mapped[bytes] = mapped_column(deferred=True)


class Tweet(Base):
    __tablename__ = "tweets"
    __table_args__ = (
        Index(None, "project_id", "position"),
        Index(None, "project_id", "status", "position"),
        Index(None, "batch_id", "position"),
        Index(None, "batch_id", "status", "open_places"),
        Index(None, "project_id", "source_id"),
        Index(None, "project_id", "text_key"),
        Index(None, "project_id", "copy_key"),
        partial_index("tweets_written_id", "project_id", "written_id", where="written_id IS NOT NULL"),
        partial_index("tweets_original_key", "project_id", "original_key", where="original_key IS NOT NULL"),
        partial_index("tweets_group", "group_id", where="group_id IS NOT NULL"),
        partial_index("tweets_by_lot", "project_id", "status", "lot", where="status = 'new'"),
        partial_index("tweets_by_doubt", "project_id", "status", "split", "uncertainty", where="status = 'new'"),
        partial_index(
            "tweets_by_scrambling",
            *("project_id", "status", "split", "scrambled"),
            where="status = 'new' AND scrambled IS NOT NULL",
        ),
        partial_index("tweets_scrambled", "project_id", "position", where=f"scrambled > {SCRAMBLED_ABOVE}"),
        *(flag_index("tweets", flag, "position") for flag in ("practice", "disputed", "unaided")),
        IDS_NEVER_RETURN,
    )
    project_id: Mapped[int] = mapped_column(owned_by("projects"))
    batch_id: Mapped[int] = mapped_column(owned_by("batches"))
    # The order of export. A fraction puts the second half of a cut tweet after the first.
    position: Mapped[float]
    text: Mapped[str]
    source_id: Mapped[str | None]
    # The `sent_id` that its gold tree was given for a repository's files.
    written_id: Mapped[str | None]
    # The tokens and comments of an imported tree, and its cells if it was a gold draft. None for a raw post.
    given: Mapped[str | None] = mapped_column(deferred=True)
    text_key: Mapped[int] = mapped_column(BigInteger)
    copy_key: Mapped[int] = mapped_column(BigInteger)
    # Of the text before pseudonyms, where the platform marked mentions or links that the text alone may not show.
    original_key: Mapped[int | None] = mapped_column(BigInteger)
    split: Mapped[str]
    # Shared by a thread, its retweets and near copies.
    group_id: Mapped[int | None]
    # A train tweet that is linked to a dev or test tweet, and so is never trained on.
    held_back: Mapped[bool] = mapped_column(default=False)
    # A random number below 10**9, drawn once. It decides random order, overlap and who goes without the model.
    lot: Mapped[int]
    uncertainty: Mapped[float] = mapped_column(default=0)
    # The detector's probability that its word order is not canonical.
    scrambled: Mapped[float | None]
    # Annotators get it without pre-annotation.
    from_scratch: Mapped[bool] = mapped_column("unaided", default=False)
    practice: Mapped[bool] = mapped_column(default=False)
    status: Mapped[str] = mapped_column(default=Status.NEW)
    open_places: Mapped[int] = mapped_column(default=0)
    # Its submitted trees differ.
    disputed: Mapped[bool] = mapped_column(default=False)
    # The lead's verdict on it as a candidate, before its batch was published.
    kept: Mapped[bool | None]


class Tie(Base):
    """What a tweet replies to, retweets or quotes, or the thread or document that it is part of."""

    __tablename__ = "ties"
    __table_args__ = (Index(None, "project_id", "key", "tweet_id"),)
    project_id: Mapped[int] = mapped_column(owned_by("projects"))
    tweet_id: Mapped[int] = mapped_column(owned_by("tweets"), index=True)
    kind: Mapped[str]
    # A source id, or a name for the document.
    key: Mapped[str]
