"""Work lists, who last worked on which tweet, and the tree that a thread is about."""

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    pass
