"""Keep `tallies` true to `tweets` with triggers.

SQLite drops a table's triggers when a migration rebuilds it. Such a migration must create these again.
"""

from alembic import op

revision = "0002"
down_revision = "0001"

_ADD = """
    INSERT INTO tallies (batch_id, status, writer, tweets, places) {rows}
    ON CONFLICT (batch_id, status, writer)
    DO UPDATE SET tweets = tallies.tweets + excluded.tweets, places = tallies.places + excluded.places;
"""
_SIDES = {"insert": {"new": 1}, "delete": {"old": -1}, "update": {"old": -1, "new": 1}}
_CHANGED = """
    OF status, open_places, batch_id ON tweets
    WHEN old.status <> new.status OR old.open_places <> new.open_places OR old.batch_id <> new.batch_id
"""


def _for_sqlite(event: str, sides: dict[str, int]) -> None:
    body = "".join(
        _ADD.format(rows=f"VALUES ({side}.batch_id, {side}.status, 0, {sign}, {sign} * max({side}.open_places, 0))")
        for side, sign in sides.items()
    )
    op.execute(
        f"CREATE TRIGGER tally_{event} AFTER {event} {_CHANGED if event == 'update' else 'ON tweets'} BEGIN {body} END"
    )


def _for_postgresql(event: str, sides: dict[str, int]) -> None:
    changes = " UNION ALL ".join(
        f"SELECT batch_id, status, {sign} AS n, {sign} * greatest(open_places, 0) AS places FROM {side}_rows"
        for side, sign in sides.items()
    )
    rows = f"""
        SELECT batch_id, status, pg_backend_pid(), sum(n), sum(places) FROM ({changes}) AS changes
        GROUP BY batch_id, status HAVING sum(n) <> 0 OR sum(places) <> 0
    """
    body = f"BEGIN {_ADD.format(rows=rows)} RETURN NULL; END"
    tables = " ".join(f"{side} TABLE AS {side}_rows" for side in sides)
    op.execute(f"CREATE FUNCTION tally_{event}() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$")
    op.execute(
        f"CREATE TRIGGER tally_{event} AFTER {event} ON tweets REFERENCING {tables} EXECUTE FUNCTION tally_{event}()"
    )


def upgrade() -> None:
    create = _for_sqlite if op.get_bind().dialect.name == "sqlite" else _for_postgresql
    for event, sides in _SIDES.items():
        create(event, sides)
