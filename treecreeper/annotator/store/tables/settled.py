"""What the gold trees say of each form. All of it can be worked out again from them."""

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from treecreeper.annotator.store.tables.base import Base, owned_by


class SettledForm(Base):
    """One way in which one gold tree has a form."""

    __tablename__ = "settled_forms"
    __table_args__ = (Index("ix_settled_forms_newest", "project_id", "form", "held_out", "revision_id"),)
    project_id: Mapped[int] = mapped_column(owned_by("projects"))
    annotation_id: Mapped[int] = mapped_column(owned_by("annotations"), index=True)
    # The id of the revision that it was read from, which tells older rows from newer.
    revision_id: Mapped[int]
    # Its tweet was not for training when it was read.
    held_out: Mapped[bool]
    form: Mapped[str]
    # A `Precedent`, as JSON.
    record: Mapped[str]
