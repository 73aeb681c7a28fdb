"""Mark the batches that version 0.1.0 read, follow a file across its names, and find copies by today's addresses."""

import sqlalchemy as sa
from alembic import op

from treecreeper.annotator.treebank.tweets import text_keys

revision = "0008"
down_revision = "0007"


def _renew_copy_keys() -> None:
    """A copy's key leaves out the addresses, and more of them are found now."""
    connection, after = op.get_bind(), 0
    query = sa.text("SELECT id, text, copy_key FROM tweets WHERE id > :after ORDER BY id LIMIT 5000")
    while rows := connection.execute(query, {"after": after}).all():
        keys = ((row, text_keys(row.text)["copy_key"]) for row in rows)
        if changed := [{"id": row.id, "key": key} for row, key in keys if key != row.copy_key]:
            connection.execute(sa.text("UPDATE tweets SET copy_key = :key WHERE id = :id"), changed)
        after = rows[-1].id


def upgrade() -> None:
    op.add_column("batches", sa.Column("by_first_release", sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute("UPDATE batches SET by_first_release = TRUE")
    op.add_column("source_files", sa.Column("former_name", sa.Text))
    op.add_column("source_files", sa.Column("pseudonymised", sa.Boolean, nullable=False, server_default=sa.false()))
    _renew_copy_keys()
