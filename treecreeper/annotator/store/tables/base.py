"""What all tables share."""

import secrets
from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, Connection, Double, ForeignKey, Index, MetaData, Text, text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column
from sqlalchemy.schema import CreateTable


def now() -> datetime:
    """All times are UTC."""
    return datetime.now(UTC).replace(tzinfo=None)


def new_key() -> str:
    return secrets.token_hex(16)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar = {str: Text, float: Double, dict[str, Any]: JSON, list[Any]: JSON}
    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)


# SQLite would give a deleted row's id to the next, and links, caches and releases name these rows by id.
IDS_NEVER_RETURN = {"sqlite_autoincrement": True}


def owned_by(table: str) -> ForeignKey:
    return ForeignKey(f"{table}.id", ondelete="CASCADE")


def partial_index(name: str, *columns: str, where: str) -> Index:
    return Index(f"ix_{name}", *columns, sqlite_where=text(where), postgresql_where=text(where))


def flag_index(table: str, flag: str, *columns: str) -> Index:
    """Of the rows that have a flag. With the flag among its columns, SQLite prefers it to the full index."""
    conditions: dict[str, Any] = {"sqlite_where": text(f"{flag} = 1"), "postgresql_where": text(flag)}
    return Index(f"ix_{table}_{flag}", "project_id", flag, *columns, **conditions)


def create_tables(connection: Connection) -> None:
    """Of two indexes that look alike, SQLite takes the newer. So the partial ones, being small, come last."""
    for table in Base.metadata.sorted_tables:
        connection.execute(CreateTable(table))
        for index in sorted(table.indexes, key=lambda each: (_is_partial(each), each.name)):
            index.create(connection)


def _is_partial(index: Index) -> bool:
    return index.dialect_options["sqlite"]["where"] is not None
