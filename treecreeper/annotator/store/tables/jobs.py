"""Jobs, and the models and backups that they make."""

from datetime import datetime
from typing import Any

from sqlalchemy import UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from treecreeper.annotator.store.tables.base import Base, now, owned_by


class Job(Base):
    """The queue only wakes a worker. What a job is and how far it got are kept here."""

    __tablename__ = "jobs"
    project_id: Mapped[int] = mapped_column(owned_by("projects"), index=True)
    kind: Mapped[str]
    arguments: Mapped[dict[str, Any]] = mapped_column(default=dict)
    state: Mapped[str] = mapped_column(index=True)
    stage: Mapped[str] = mapped_column(default="")
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=0)
    message: Mapped[str] = mapped_column(default="")
    curve: Mapped[list[Any]] = mapped_column(default=list)
    attempts: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=now)
    heartbeat_at: Mapped[datetime] = mapped_column(default=now)


class ModelVersion(Base):
    __tablename__ = "models"
    __table_args__ = (UniqueConstraint("project_id", "number"),)
    project_id: Mapped[int] = mapped_column(owned_by("projects"))
    number: Mapped[int]
    origin: Mapped[str]
    # Under the home's `models`. None for the bundled model, and once it is removed.
    folder: Mapped[str | None]
    # On the project's current yardstick, which `scored_on` describes.
    scores: Mapped[dict[str, Any]] = mapped_column(default=dict)
    scored_on: Mapped[str] = mapped_column(default="")
    # The version that was in use before this one was promoted.
    replaced_number: Mapped[int | None]
    # Its row stays, so that no later version takes the number that its trees are marked with.
    removed: Mapped[bool] = mapped_column(default=False, server_default=false())
    created_at: Mapped[datetime] = mapped_column(default=now)


class Backup(Base):
    """A copy of the whole home. A takedown cannot reach it, and says so."""

    __tablename__ = "backups"
    name: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
