"""Key the digests of removed posts with their project's secret, and note the erasures that are not finished."""

import hmac

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def _fingerprint(secret: str, mark: int) -> int:
    return int.from_bytes(hmac.digest(secret.encode(), f"removed {mark}".encode(), "sha256")[:8], signed=True)


def upgrade() -> None:
    op.create_table(
        "erasures",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("compacted", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_erasures"),
        sqlite_autoincrement=True,
    )
    connection = op.get_bind()
    stored = sa.text("SELECT r.id, r.key, p.secret FROM removals r JOIN projects p ON p.id = r.project_id")
    if keyed := [{"id": row, "key": _fingerprint(secret, mark)} for row, mark, secret in connection.execute(stored)]:
        connection.execute(sa.text("UPDATE removals SET key = :key WHERE id = :id"), keyed)
