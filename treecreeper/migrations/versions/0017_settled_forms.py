"""What the gold trees say of each form is kept, to be used in other tweets. A worker reads the existing ones."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def _owner(name: str, table: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False)


def upgrade() -> None:
    op.add_column("annotations", sa.Column("learned", sa.Integer, nullable=False, server_default="0"))
    waiting = sa.text("layer = 'gold' AND state = 'submitted' AND learned != revision")
    op.create_index("ix_annotations_unlearned", "annotations", ["id"], sqlite_where=waiting, postgresql_where=waiting)
    op.create_table(
        "settled_forms",
        sa.Column("id", sa.Integer, primary_key=True),
        _owner("project_id", "projects"),
        _owner("annotation_id", "annotations"),
        sa.Column("revision_id", sa.Integer, nullable=False),
        sa.Column("held_out", sa.Boolean, nullable=False),
        sa.Column("form", sa.Text, nullable=False),
        sa.Column("record", sa.Text, nullable=False),
    )
    op.create_index("ix_settled_forms_annotation_id", "settled_forms", ["annotation_id"])
    op.create_index("ix_settled_forms_newest", "settled_forms", ["project_id", "form", "held_out", "revision_id"])
