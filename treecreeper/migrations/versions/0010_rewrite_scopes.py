"""A rewrite remembers which trees it was asked for, and what harm it would do to each."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"
_LAYERS = sa.text(
    "SELECT DISTINCT rewrite_id, layer FROM rewrite_items JOIN annotations ON annotations.id = annotation_id"
)


def upgrade() -> None:
    op.add_column("rewrites", sa.Column("scope", sa.JSON, nullable=False, server_default='{"layers": ["gold"]}'))
    op.add_column("rewrite_items", sa.Column("new_errors", sa.Text, nullable=False, server_default=""))
    op.add_column("rewrite_items", sa.Column("unfinishes", sa.Boolean, nullable=False, server_default=sa.false()))
    layers: dict[int, list[str]] = {}
    for rewrite_id, layer in op.get_bind().execute(_LAYERS).all():
        layers.setdefault(rewrite_id, []).append(layer)
    rewrites = sa.table("rewrites", sa.column("id"), sa.column("scope", sa.JSON))
    for rewrite_id, found in layers.items():
        op.get_bind().execute(rewrites.update().where(rewrites.c.id == rewrite_id).values(scope={"layers": found}))
