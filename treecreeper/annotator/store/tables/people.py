"""Users, their roles, links and tokens, and what their browsers have sent."""

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from treecreeper.annotator.store.tables.base import Base, new_key, now, owned_by


class User(Base):
    __tablename__ = "users"
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    # None for someone who is known only from an imported file.
    password_hash: Mapped[str | None]
    is_admin: Mapped[bool] = mapped_column(default=False)
    # Names the user's unsent edits in a browser, which may serve several people and installations.
    key: Mapped[str] = mapped_column(default=new_key)
    # Sign-ins hold this, so changing it ends them.
    session_key: Mapped[str] = mapped_column(default=new_key, unique=True)
    invited_to_id: Mapped[int | None] = mapped_column(ForeignKey("projects.id"))


class Member(Base):
    __tablename__ = "members"
    __table_args__ = (UniqueConstraint("project_id", "user_id"),)
    project_id: Mapped[int] = mapped_column(owned_by("projects"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    role: Mapped[str]
    active: Mapped[bool] = mapped_column(default=True)
    user: Mapped[User] = relationship(lazy="joined")


class Link(Base):
    """A link that works once for each of its places. Only a digest of its token is kept."""

    __tablename__ = "links"
    digest: Mapped[str] = mapped_column(unique=True)
    purpose: Mapped[str]
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    project_id: Mapped[int | None] = mapped_column(owned_by("projects"))
    role: Mapped[str | None]
    expires_at: Mapped[datetime]
    # How many can still use it.
    places: Mapped[int] = mapped_column(default=1, server_default="1")
    # The lead who made it. None for a link that the server printed, or that an earlier version made.
    issuer_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    issuer: Mapped[User | None] = relationship(foreign_keys=issuer_id)
    user: Mapped[User | None] = relationship(foreign_keys=user_id)


class EndedSignIn(Base):
    """A cookie that was signed out of. A copy of it must not work either."""

    __tablename__ = "ended_sign_ins"
    digest: Mapped[str] = mapped_column(index=True)


class SentForm(Base):
    """A form that has been carried out."""

    __tablename__ = "sent_forms"
    digest: Mapped[str] = mapped_column(unique=True)
    # Encrypted with a key that only the same form gives, as a reply can hold a link or a token.
    reply: Mapped[str]
    sent_at: Mapped[datetime] = mapped_column(default=now, index=True)


class ApiToken(Base):
    """A personal key to the API. Only a digest of it is kept."""

    __tablename__ = "api_tokens"
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
