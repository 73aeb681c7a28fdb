"""Count with an index, in place of the tallies that triggers kept."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for trigger in ("tally", "tally_annotations", "tally_assignments"):
        for event in ("insert", "update", "delete"):
            if op.get_bind().dialect.name == "sqlite":
                op.execute(f"DROP TRIGGER {trigger}_{event}")
            else:
                op.execute(f"DROP FUNCTION {trigger}_{event} CASCADE")
    op.drop_table("tallies")
    op.drop_table("work_tallies")
    op.create_index("ix_tweets_batch_id_status_open_places", "tweets", ["batch_id", "status", "open_places"])
