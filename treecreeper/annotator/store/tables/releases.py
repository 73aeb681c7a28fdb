"""What was released, and what was taken down."""

from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from treecreeper.annotator.store.tables.base import IDS_NEVER_RETURN, Base, new_key, now, owned_by


class Release(Base):
    __tablename__ = "releases"
    __table_args__ = (UniqueConstraint("project_id", "version"), IDS_NEVER_RETURN)
    project_id: Mapped[int] = mapped_column(owned_by("projects"))
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    version: Mapped[str]
    options: Mapped[dict[str, Any]]
    state: Mapped[str]
    # The job that builds it. None where a command does.
    job_id: Mapped[int | None]
    # The zip file's name under the home's `releases`, and its SHA-256.
    key: Mapped[str] = mapped_column(default=new_key)
    checksum: Mapped[str] = mapped_column(default="")
    trees: Mapped[int] = mapped_column(default=0)
    # Each tweet's id, gold revision and split, packed by `packing`.
    contents: Mapped[bytes] = mapped_column(default=b"", deferred=True)
    # What the gate found, as [tweet, kind, message].
    findings: Mapped[list[Any]] = mapped_column(default=list, deferred=True)
    created_at: Mapped[datetime] = mapped_column(default=now)


class RepositoryNotes(Base):
    """All of a treebank's repository but its trees, as it was last seen."""

    __tablename__ = "repository_notes"
    project_id: Mapped[int] = mapped_column(owned_by("projects"), unique=True)
    readme_name: Mapped[str]
    readme: Mapped[str]
    texts: Mapped[dict[str, Any]]
    names: Mapped[list[Any]]
    with_crlf: Mapped[list[Any]]


class Removal(Base):
    """A keyed fingerprint of the id or the text of a removed post, so that no import brings it back."""

    __tablename__ = "removals"
    __table_args__ = (Index(None, "project_id", "key"),)
    project_id: Mapped[int] = mapped_column(owned_by("projects"))
    key: Mapped[int] = mapped_column(BigInteger)


class Erasure(Base):
    """A takedown or a redaction whose words have left the tables, and may not yet have left the disk."""

    __tablename__ = "erasures"
    __table_args__ = (IDS_NEVER_RETURN,)
    # Whether SQLite's file has been rewritten since.
    compacted: Mapped[bool] = mapped_column(default=False)
