"""Keep the README of the repository that a project's trees came from."""

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    pass
