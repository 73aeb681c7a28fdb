"""Counts that triggers keep true, so that a page need not count a project's rows."""

from sqlalchemy import ColumnElement, Integer, delete, func, insert, literal, or_, select, text
from sqlalchemy.orm import Session

from treecreeper.annotator.store.tables import Base, Batch, Project, Status, Tally, WorkTally

# The state of a place that a person holds, beside those of their trees.
HELD = "held"
_SUMS = {"tallies": ("tweets", "places"), "work_tallies": ("trees", "measured", "words", "corrections")}
# Any number that no other advisory lock has.
_GATHERING = 7_411


def within(kind: type[Tally | WorkTally], project: Project, batch_id: int | None = None) -> ColumnElement[bool]:
    shown = select(Batch.id).filter_by(project_id=project.id, published=True, **({"id": batch_id} if batch_id else {}))
    return kind.batch_id.in_(shown)


def by_status(db: Session, project: Project, batch_id: int | None = None) -> dict[Status, tuple[int, int]]:
    """The tweets, and their open places."""
    query = select(Tally.status, func.sum(Tally.tweets), func.sum(Tally.places)).group_by(Tally.status)
    rows = db.execute(query.where(within(Tally, project, batch_id), Tally.status != Status.RETIRED))
    empty = {status: (0, 0) for status in Status if status != Status.RETIRED}
    return empty | {Status(status): (count, free) for status, count, free in rows}


def statuses(db: Session, project: Project, batch_id: int | None = None) -> dict[Status, int]:
    return {status: count for status, (count, _) in by_status(db, project, batch_id).items()}


def gather(db: Session) -> None:
    """Each connection to PostgreSQL leaves rows of its own. This sums those of closed ones, so no edit waits for it."""
    if db.get_bind().dialect.name == "sqlite" or not db.scalar(select(func.pg_try_advisory_xact_lock(_GATHERING))):
        return
    for name, summed in _SUMS.items():
        table = Base.metadata.tables[name]
        gone = (
            delete(table)
            .where(table.c.writer.not_in(text("SELECT pid FROM pg_stat_activity").columns(pid=Integer)))
            .returning(table)
            .cte()
        )
        key = [column for column in gone.columns if column.name not in ("id", "writer", *summed)]
        sums = [func.sum(gone.c[each]) for each in summed]
        rows = select(*key, *sums, literal(0)).group_by(*key).having(or_(*(each != 0 for each in sums)))
        db.execute(insert(table).from_select([*(column.name for column in key), *summed, "writer"], rows).add_cte(gone))
