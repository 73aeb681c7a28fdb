"""Give a link a number of places."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("links", sa.Column("places", sa.Integer, nullable=False, server_default="1"))
