"""Blank the negative heads that the CoNLL-U reader once let through, as it now refuses them."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"
_NEGATIVE_HEAD = re.compile(r"^(\d+\t(?:[^\t\n]*\t){5})-\d+\t", re.MULTILINE)


def upgrade() -> None:
    db = op.get_bind()
    for name, column in (("annotations", "conllu"), ("revisions", "conllu"), ("tweets", "given")):
        table = sa.table(name, sa.column("id"), sa.column(column, sa.String))
        suspects = sa.select(table).where(sa.or_(*(table.c[column].contains(f"\t-{digit}") for digit in range(1, 10))))
        for row_id, block in db.execute(suspects).all():
            db.execute(table.update().where(table.c.id == row_id).values({column: _NEGATIVE_HEAD.sub(r"\1_\t", block)}))
