"""Store which trees are imported, blind or for practice, who is credited with gold, and how a place was taken.

The past is read from the revisions and from each project's log. Where they leave doubt, a tree is not blind.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_EVER, _STILL = datetime(1970, 1, 1), datetime(9999, 1, 1)
_SEE_ALL = ("lead", "adjudicator", "viewer")
# When something became true or false, in order.
Timeline = list[tuple[datetime, bool]]
Log = Sequence[sa.Row[datetime, str]]

_FROM_REVISIONS = (
    # Importing a file that holds our own export does not make a draft an imported tree.
    """UPDATE annotations SET imported = true WHERE layer != 'model' AND NOT EXISTS (
        SELECT 1 FROM revisions WHERE annotation_id = annotations.id AND action != 'import')""",
    "UPDATE annotations SET imported = true WHERE layer = 'model' AND model_number IS NULL AND revision = 1",
    """UPDATE annotations SET editor_id = coalesce(
        (SELECT author_id FROM revisions WHERE annotation_id = annotations.id AND action = 'submit'
            ORDER BY number LIMIT 1),
        (SELECT author_id FROM revisions WHERE annotation_id = annotations.id AND action = 'skip'
            ORDER BY number DESC LIMIT 1)
    ) WHERE editor_id IS NOT NULL""",
    """UPDATE revisions SET note = (
        SELECT nullif(note, '') FROM annotations WHERE id = revisions.annotation_id AND revision = revisions.number
    ) WHERE action IN ('skip', 'return')""",
    "UPDATE assignments SET begun = true",
    # A returned tree has a note.
    """UPDATE assignments SET batch_id = (SELECT batch_id FROM tweets WHERE id = assignments.tweet_id)
    WHERE by_hand AND NOT EXISTS (
        SELECT 1 FROM annotations WHERE tweet_id = assignments.tweet_id AND user_id = assignments.user_id AND note != ''
    )""",
    # These waited for someone to take the place of one who skipped.
    """UPDATE tweets SET status = 'ready' WHERE status = 'started'
    AND NOT EXISTS (SELECT 1 FROM assignments WHERE tweet_id = tweets.id)
    AND open_places <= (
        SELECT count(*) FROM annotations WHERE tweet_id = tweets.id AND user_id IS NOT NULL AND state = 'skipped')""",
)
_MARK_PRACTICE = """UPDATE annotations SET practice = true, blind_revision = NULL
    WHERE tweet_id = :tweet AND user_id IS NOT NULL AND NOT imported AND submitted_at BETWEEN :since AND :until"""
_MARK_NOT_BLIND = """UPDATE annotations SET blind_revision = NULL
    WHERE project_id = :project AND user_id = coalesce(:person, user_id) AND NOT imported AND submitted_at >= :since
    AND (words IS NOT NULL OR NOT EXISTS (
        SELECT 1 FROM revisions WHERE annotation_id = annotations.id AND action = 'import'))
    AND EXISTS (
        SELECT 1 FROM annotations other JOIN revisions begun ON begun.annotation_id = other.id AND begun.number = 1
        WHERE other.tweet_id = annotations.tweet_id AND other.layer NOT IN ('model', annotations.layer)
        AND other.layer = coalesce(:layer, other.layer)
        AND (begun.action IN ('cut', 'join')
            OR begun.created_at <= annotations.submitted_at AND begun.created_at <= :until))"""
_ADD_EXPOSURE = "INSERT INTO exposures (project_id, user_id, layer, until) VALUES (:project, :person, :layer, :until)"
_TYPES: dict[str, Any] = {"since": sa.DateTime(), "until": sa.DateTime(), "person": sa.Integer(), "layer": sa.Text()}


def _run(statement: str, **values: object) -> Any:
    used = [sa.bindparam(name, value, _TYPES.get(name)) for name, value in values.items() if f":{name}" in statement]
    return op.get_bind().execute(sa.text(statement).bindparams(*used))


def _periods(timeline: Timeline) -> Iterator[tuple[datetime, datetime]]:
    ends = [*(time for time, _ in timeline[1:]), _STILL]
    return ((since, until) for (since, holds), until in zip(timeline, ends, strict=True) if holds)


def _mark_practice(project: int, log: Log) -> None:
    timelines = defaultdict[int, Timeline](list)
    for time, message in log:
        if found := re.fullmatch(r"Made tweet (\d+) (a|no longer a) practice tweet", message):
            timelines[int(found[1])].append((time, found[2] == "a"))
    for tweet in _run("SELECT id FROM tweets WHERE project_id = :project AND practice", project=project).scalars():
        timelines.setdefault(tweet, [(_EVER, True)])
    for tweet, timeline in timelines.items():
        for since, until in _periods(timeline):
            _run(_MARK_PRACTICE, tweet=tweet, since=since, until=until)


def _opened_by_settings(log: Log) -> Iterator[tuple[str | None, Timeline]]:
    """When each layer was open to everyone. None stands for all layers."""

    def values(setting: str) -> list[tuple[datetime, str]]:
        found = ((time, re.match(rf"Set .*\b{setting} to ([\w:]+)", message)) for time, message in log)
        return [(time, match[1]) for time, match in found if match]

    starts = values("start_layer")
    yield None, [(_EVER, False), *((time, value == "False") for time, value in values("blind"))]
    yield "gold", [(_EVER, False), *((time, value == "gold") for time, value in values("work_on"))]
    for layer in {value for _, value in starts} - {"model"}:
        yield layer, [(time, value == layer) for time, value in starts]


def _opened_by_roles(project: int, log: Log) -> Iterator[tuple[int, Timeline]]:
    """When each person could see all trees. The log names the role that someone got, and not the one before it."""
    invitations = [f"Made an invitation for the role {role}" for role in _SEE_ALL]
    first_invited = min((time for time, message in log if message in invitations), default=_STILL)
    people = """SELECT users.id, name, is_admin, role FROM users
        LEFT JOIN members ON user_id = users.id AND project_id = :project
        WHERE is_admin OR role IS NOT NULL ORDER BY members.id NULLS LAST"""
    for place, (person, name, is_admin, role) in enumerate(_run(people, project=project).all()):
        meanings = {f"Made {name} {each}": each in _SEE_ALL for each in (*_SEE_ALL, "annotator", "inactive")}
        changes = [(time, meanings[message]) for time, message in log if message in meanings]
        made_the_project = place == 0
        at_first = (made_the_project or first_invited < changes[0][0]) if changes else role in _SEE_ALL
        # An invitation can bring someone back in another role, without a line in the log.
        if changes and role in _SEE_ALL:
            changes[-1] = changes[-1][0], True
        yield person, [(_EVER, at_first or is_admin), *changes]


def _mark_not_blind(project: int, person: int | None, layer: str | None, timeline: Timeline) -> None:
    for since, until in _periods(timeline):
        values = {"project": project, "person": person, "layer": layer, "since": since, "until": until}
        _run(_MARK_NOT_BLIND, **values)
        if until != _STILL:
            _run(_ADD_EXPOSURE, **values)


def _change_tables() -> None:
    for table, flag in (("annotations", "imported"), ("annotations", "practice"), ("assignments", "begun")):
        op.add_column(table, sa.Column(flag, sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("revisions", sa.Column("note", sa.Text))
    op.add_column("revisions", sa.Column("weighed", sa.JSON))
    op.add_column("assignments", sa.Column("batch_id", sa.Integer))
    op.create_index("ix_assignments_project_id_user_id_batch_id", "assignments", ["project_id", "user_id", "batch_id"])
    op.create_table(
        "exposures",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "project_id", sa.Integer, sa.ForeignKey("projects.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        sa.Column("user_id", sa.Integer, sa.ForeignKey("users.id")),
        sa.Column("layer", sa.Text),
        sa.Column("until", sa.DateTime, nullable=False),
    )


def upgrade() -> None:
    _change_tables()
    for statement in _FROM_REVISIONS:
        op.execute(statement)
    events = sa.text("SELECT created_at, message FROM events WHERE project_id = :project ORDER BY id")
    for project in _run("SELECT id FROM projects").scalars().all():
        log = op.get_bind().execute(events.columns(created_at=sa.DateTime), {"project": project}).all()
        _mark_practice(project, log)
        for layer, timeline in _opened_by_settings(log):
            _mark_not_blind(project, None, layer, timeline)
        for person, timeline in _opened_by_roles(project, log):
            _mark_not_blind(project, person, None, timeline)
