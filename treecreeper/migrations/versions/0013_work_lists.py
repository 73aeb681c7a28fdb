"""Work lists, who last worked on which tweet, and the tree that a thread is about."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

_PAST_ACTIVITY = """INSERT INTO activities (project_id, tweet_id, user_id, at, made_gold, returned)
    SELECT project_id, tweet_id, author_id, max(at), max(made_gold) = 1, max(returned) = 1 FROM (
        SELECT project_id, tweet_id, author_id, created_at AS at,
            CASE WHEN layer = 'gold' AND revisions.state = 'submitted' THEN 1 ELSE 0 END AS made_gold,
            CASE WHEN action = 'return' THEN 1 ELSE 0 END AS returned
        FROM revisions JOIN annotations ON annotations.id = annotation_id
        WHERE author_id IS NOT NULL AND (operation_id IS NOT NULL OR action IN ('accept', 'return'))
        UNION ALL
        SELECT project_id, tweet_id, comments.author_id, created_at, 0, 0
        FROM comments JOIN threads ON threads.id = thread_id
    ) AS deeds GROUP BY project_id, tweet_id, author_id"""
_ANSWERED = """UPDATE threads SET answered = true WHERE NOT resolved AND author_id != (
    SELECT author_id FROM comments WHERE thread_id = threads.id ORDER BY id DESC LIMIT 1)"""


def _owner(name: str, table: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False)


def _person(name: str, *, nullable: bool = False) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey("users.id"), nullable=nullable)


def _flag_index(table: str, flag: str, *columns: str) -> None:
    op.create_index(
        f"ix_{table}_{flag}",
        table,
        ["project_id", flag, *columns],
        sqlite_where=sa.text(f"{flag} = 1"),
        postgresql_where=sa.text(flag),
    )


def _add_lists() -> None:
    op.create_table(
        "work_lists",
        sa.Column("id", sa.Integer, primary_key=True),
        _owner("project_id", "projects"),
        _person("author_id"),
        _person("assignee_id", nullable=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("saved", sa.Boolean, nullable=False),
        sa.Column("drawn_from", sa.Text),
        sa.Column("cut_short", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Index("ix_work_lists_project_id", "project_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "work_items",
        sa.Column("id", sa.Integer, primary_key=True),
        _owner("list_id", "work_lists"),
        sa.Column("number", sa.Integer, nullable=False),
        _owner("tweet_id", "tweets"),
        sa.Column("layer", sa.Text),
        sa.Column("words", sa.JSON, nullable=False),
        sa.Column("done", sa.Boolean, nullable=False),
        sa.UniqueConstraint("list_id", "number"),
        sa.UniqueConstraint("tweet_id", "list_id"),
    )


def _add_activities() -> None:
    op.create_table(
        "activities",
        sa.Column("id", sa.Integer, primary_key=True),
        _owner("project_id", "projects"),
        _owner("tweet_id", "tweets"),
        _person("user_id"),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("made_gold", sa.Boolean, nullable=False),
        sa.Column("returned", sa.Boolean, nullable=False),
        sa.UniqueConstraint("tweet_id", "user_id"),
        sa.Index("ix_activities_project_id_at", "project_id", "at"),
        sa.Index("ix_activities_project_id_user_id_at", "project_id", "user_id", "at"),
    )
    for flag in ("made_gold", "returned"):
        _flag_index("activities", flag, "user_id", "tweet_id")
    op.execute(_PAST_ACTIVITY)


def upgrade() -> None:
    _add_lists()
    _add_activities()
    op.create_index(
        "ix_assignments_project_id_user_id_touched_at", "assignments", ["project_id", "user_id", "touched_at"]
    )
    op.add_column("threads", sa.Column("layer", sa.Text))
    op.add_column("threads", sa.Column("answered", sa.Boolean, nullable=False, server_default=sa.false()))
    _flag_index("threads", "answered", "author_id")
    op.execute(_ANSWERED)
