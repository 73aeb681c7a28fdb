"""A model version can be removed, and the bundled model, which has changed, is scored again."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("models", sa.Column("removed", sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute("UPDATE models SET scores = '{}', scored_on = '' WHERE folder IS NULL")
