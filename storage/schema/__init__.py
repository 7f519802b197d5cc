"""What all tables are built from, and the tables that both halves share.

Times are ISO 8601 text in UTC. A change to any table needs a migration.
"""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def timestamp(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="milliseconds")


def required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def key(name: str, kind: Any = Integer) -> Column[Any]:
    return Column(name, kind, primary_key=True)


def parent(name: str, target: str, **options: Any) -> Column[Any]:
    return Column(name, ForeignKey(target, ondelete="CASCADE"), **{"nullable": False, **options})


def chained(name: str, *columns: Any) -> Table:
    """Append-only, and covered by the hash chain. Samples are left out of it, so that they can be removed."""
    return Table(
        name,
        metadata,
        key("seq"),
        Column("id", Text, nullable=False, unique=True),
        *required(Text, "created_at"),
        *required(Boolean, "sample"),
        *columns,
    )


settings = Table("settings", metadata, key("key", Text), *required(JSON, "value"))

chain = Table(
    "chain",
    metadata,
    key("position"),
    *required(Text, "kind", "record_id", "digest", "link"),
)

jobs = Table(
    "jobs",
    metadata,
    key("id"),
    *required(Text, "kind", "title", "status", "message", "created_at"),
    *required(JSON, "parameters"),
    *required(Integer, "done", "total"),
    Index(None, "kind"),
)
