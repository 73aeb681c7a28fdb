"""A rewrite of the pre-annotation can be kept for later tweets."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.add_column("rewrites", sa.Column("is_kept", sa.Boolean, nullable=False, server_default=sa.false()))
