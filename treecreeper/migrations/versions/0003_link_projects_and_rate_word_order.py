"""Link a converted project to its origin, name a project's aids, and keep how scrambled each tweet is."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("projects", sa.Column("origin_id", sa.Integer()))
    op.add_column("projects", sa.Column("aids", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("tweets", sa.Column("scrambled", sa.Double()))
    waiting = sa.text("status = 'new' AND scrambled IS NOT NULL")
    columns = ["project_id", "status", "split", "scrambled"]
    op.create_index("ix_tweets_by_scrambling", "tweets", columns, sqlite_where=waiting, postgresql_where=waiting)
