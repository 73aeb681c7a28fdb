"""Projects, their logs and their git repositories."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from treecreeper.annotator.store.policy import Policy
from treecreeper.annotator.store.tables.base import Base, new_key, now, owned_by
from treecreeper.annotator.store.tables.people import User
from treecreeper.ud.conventions.localization import parse_scheme_in
from treecreeper.ud.conventions.scheme import Scheme


class Project(Base):
    __tablename__ = "projects"
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    description: Mapped[str] = mapped_column(default="")
    language: Mapped[str]
    scheme_source: Mapped[str]
    # Keys the pseudonyms and every draw by lot.
    secret: Mapped[str] = mapped_column(default=new_key)
    settings: Mapped[dict[str, Any]] = mapped_column(default=dict)
    # The number of the model version that pre-annotates.
    model_number: Mapped[int | None]
    # The project that this one was converted from.
    origin_id: Mapped[int | None]
    # By its kind, each aid's file under the home's `models`.
    aids: Mapped[dict[str, Any]] = mapped_column(default=dict, server_default="{}")
    # For the `sent_id` of a tree that joins a repository's files, such as "tweet-{split}-{n:04}".
    id_pattern: Mapped[str] = mapped_column(default="", server_default="")
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def scheme(self) -> Scheme:
        return parse_scheme_in(self.scheme_source, self.language)

    @property
    def policy(self) -> Policy:
        return Policy.model_validate(self.settings)


class Event(Base):
    """The project's log of what its leads did."""

    __tablename__ = "events"
    project_id: Mapped[int] = mapped_column(owned_by("projects"), index=True)
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    message: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    author: Mapped[User | None] = relationship(lazy="joined")


class Remote(Base):
    """The branch of a git repository that a project is tied to."""

    __tablename__ = "remotes"
    project_id: Mapped[int] = mapped_column(owned_by("projects"), unique=True)
    # A URL, or a path on the server.
    address: Mapped[str]
    branch: Mapped[str]
    sealed_token: Mapped[str | None]
    # The commit that was last pulled or pushed.
    head: Mapped[str | None]
    synced_at: Mapped[datetime | None]
    # Every CoNLL-U file that it has had, so that one that was deleted is not written again.
    file_names: Mapped[list[Any]] = mapped_column(default=list)
    # The preview of a push, and the key of each of its changes.
    proposal: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    proposed_keys: Mapped[list[Any]] = mapped_column(default=list, deferred=True)


class PushedRevision(Base):
    """A version of a gold tree that went into the repository."""

    __tablename__ = "pushed_revisions"
    revision_id: Mapped[int] = mapped_column(owned_by("revisions"), unique=True)
