"""Keep `work_tallies` true to `annotations` and `assignments` with triggers, and name who last edited a gold tree.

SQLite drops a table's triggers when a migration rebuilds it. Such a migration must create these again.
"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_KEY = ("batch_id", "user_id", "on_gold", "state", "model_number")
_SUMS = ("trees", "measured", "words", "corrections")
# For a row `{r}` of each table: whether it counts, its part of the key, its sums, and the columns that these read.
_TABLES = {
    "annotations": (
        "coalesce({r}.user_id, {r}.editor_id, {r}.corrections) IS NOT NULL",
        ["coalesce({r}.user_id, {r}.editor_id, 0)", "{r}.layer = 'gold'", "{r}.state", "coalesce({r}.model_number, 0)"],
        [
            "1",
            "CASE WHEN {r}.corrections IS NULL THEN 0 ELSE 1 END",
            "CASE WHEN {r}.corrections IS NULL THEN 0 ELSE coalesce({r}.words, 0) END",
            "coalesce({r}.corrections, 0)",
        ],
        "user_id, editor_id, layer, state, model_number, words, corrections",
    ),
    "assignments": ("true", ["{r}.user_id", "false", "'held'", "0"], ["1", "0", "0", "0"], "user_id"),
}
_SIDES = {"insert": {"new": 1}, "delete": {"old": -1}, "update": {"old": -1, "new": 1}}


def _changes(table: str, row: str, sign: int, source: str = "") -> str:
    counts, key, sums, _ = _TABLES[table]
    values = ["tweets.batch_id", *key, *(f"{sign} * ({each})" for each in sums)]
    columns = ", ".join(f"{value} AS {name}" for value, name in zip(values, _KEY + _SUMS, strict=True))
    return f"SELECT {columns} FROM {source} tweets WHERE tweets.id = {{r}}.tweet_id AND {counts}".format(r=row)


def _add(changes: list[str], writer: str = "0") -> str:
    key = ", ".join(_KEY)
    return f"""
        INSERT INTO work_tallies ({key}, writer, {", ".join(_SUMS)})
        SELECT {key}, {writer}, {", ".join(f"sum({name})" for name in _SUMS)}
        FROM ({" UNION ALL ".join(changes)}) AS changes WHERE true
        GROUP BY {key} HAVING {" OR ".join(f"sum({name}) <> 0" for name in _SUMS)}
        ON CONFLICT ({key}, writer)
        DO UPDATE SET {", ".join(f"{name} = work_tallies.{name} + excluded.{name}" for name in _SUMS)};
    """


def _for_sqlite(table: str, event: str, sides: dict[str, int]) -> None:
    counts, _, _, columns = _TABLES[table]
    watched = f"OF {columns}" if event == "update" else ""
    when = " OR ".join(counts.format(r=side) for side in sides)
    body = _add([_changes(table, side, sign) for side, sign in sides.items()])
    op.execute(f"CREATE TRIGGER tally_{table}_{event} AFTER {event} {watched} ON {table} WHEN {when} BEGIN {body} END")


def _for_postgresql(table: str, event: str, sides: dict[str, int]) -> None:
    changes = [_changes(table, f"{side}_rows", sign, f"{side}_rows,") for side, sign in sides.items()]
    name, body = f"tally_{table}_{event}", f"BEGIN {_add(changes, 'pg_backend_pid()')} RETURN NULL; END"
    rows = " ".join(f"{side} TABLE AS {side}_rows" for side in sides)
    op.execute(f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$")
    op.execute(f"CREATE TRIGGER {name} AFTER {event} ON {table} REFERENCING {rows} EXECUTE FUNCTION {name}()")


def _partial_index(table: str, name: str, columns: list[str], where: str) -> None:
    op.create_index(f"ix_{table}_{name}", table, columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))


def upgrade() -> None:
    op.add_column("annotations", sa.Column("editor_id", sa.Integer()))
    op.execute("""
        UPDATE annotations SET editor_id = (
            SELECT author_id FROM revisions WHERE annotation_id = annotations.id AND number = annotations.revision
        ) WHERE layer = 'gold' AND revision > 1
    """)
    op.drop_index("ix_annotations_effort", "annotations")
    _partial_index("annotations", "made_here", ["project_id", "layer", "state", "submitted_at"], "words IS NOT NULL")
    _partial_index(
        "annotations", "editor", ["project_id", "editor_id", "state", "submitted_at"], "editor_id IS NOT NULL"
    )
    _partial_index("tweets", "scrambled", ["project_id", "position"], "scrambled > 0.5")
    op.create_table(
        "work_tallies",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("on_gold", sa.Boolean(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        *(
            sa.Column(name, sa.Integer(), nullable=False)
            for name in ("batch_id", "user_id", "model_number", "writer", *_SUMS)
        ),
        sa.PrimaryKeyConstraint("id", name="pk_work_tallies"),
        sa.UniqueConstraint(*_KEY, "writer", name="uq_work_tallies_key"),
    )
    create = _for_sqlite if op.get_bind().dialect.name == "sqlite" else _for_postgresql
    for table in _TABLES:
        op.execute(_add([_changes(table, table, 1, f"{table},")]))
        for event, sides in _SIDES.items():
            create(table, event, sides)
