"""A project can be tied to a git repository, and a file's line ends are kept."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("projects", sa.Column("id_pattern", sa.Text, nullable=False, server_default=""))
    op.add_column("source_files", sa.Column("crlf", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("tweets", sa.Column("written_id", sa.Text))
    named = sa.text("written_id IS NOT NULL")
    op.create_index(
        "ix_tweets_written_id", "tweets", ["project_id", "written_id"], sqlite_where=named, postgresql_where=named
    )
    op.create_table(
        "remotes",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "project_id", sa.Integer, sa.ForeignKey("projects.id", ondelete="CASCADE"), nullable=False, unique=True
        ),
        sa.Column("address", sa.Text, nullable=False),
        sa.Column("branch", sa.Text, nullable=False),
        sa.Column("sealed_token", sa.Text),
        sa.Column("head", sa.Text),
        sa.Column("synced_at", sa.DateTime),
        sa.Column("file_names", sa.JSON, nullable=False),
        sa.Column("proposal", sa.JSON),
        sa.Column("proposed_keys", sa.JSON, nullable=False),
    )
    op.create_table(
        "pushed_revisions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "revision_id", sa.Integer, sa.ForeignKey("revisions.id", ondelete="CASCADE"), nullable=False, unique=True
        ),
    )
