"""Note who made a link, which sign-ins have ended, and which forms were carried out."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    with op.batch_alter_table("links") as links:
        links.add_column(sa.Column("issuer_id", sa.Integer))
        links.create_foreign_key("fk_links_issuer_id", "users", ["issuer_id"], ["id"])
    op.create_table(
        "ended_sign_ins",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False, index=True),
    )
    op.create_table(
        "sent_forms",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("reply", sa.Text, nullable=False),
        sa.Column("sent_at", sa.DateTime, nullable=False, index=True),
    )
