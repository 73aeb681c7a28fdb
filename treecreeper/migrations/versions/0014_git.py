"""A project can be tied to a git repository."""

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    pass
