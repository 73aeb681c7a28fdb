"""Keep the README of the repository that a project's trees came from."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_table(
        "repository_notes",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("project_id", sa.Integer, nullable=False),
        sa.Column("readme_name", sa.Text, nullable=False),
        sa.Column("readme", sa.Text, nullable=False),
        sa.Column("texts", sa.JSON, nullable=False),
        sa.Column("names", sa.JSON, nullable=False),
        sa.Column("with_crlf", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_repository_notes"),
        sa.UniqueConstraint("project_id", name="uq_repository_notes_project_id"),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_repository_notes_project_id", ondelete="CASCADE"
        ),
    )
