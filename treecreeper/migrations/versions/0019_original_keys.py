"""A post whose platform marked its mentions can be found by the text that it had before they were replaced."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("tweets", sa.Column("original_key", sa.BigInteger))
    known = sa.text("original_key IS NOT NULL")
    op.create_index(
        "ix_tweets_original_key", "tweets", ["project_id", "original_key"], sqlite_where=known, postgresql_where=known
    )
