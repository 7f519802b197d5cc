"""What all tables are built from, and the tables that both halves share.

Times are ISO 8601 text in UTC. A change to any table needs a migration.
"""

from datetime import UTC, datetime
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, Literal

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

UNFINISHED_IMPORT = "unfinished import"
"""The `import_digest` of a run that is still being written, which no list shows."""

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def all_tables() -> list[Table]:
    """Every table, whichever modules the caller has imported."""
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return list(metadata.tables.values())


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


Owner = Literal["record", "saved_record", "customer", "capture", "item", "content"]


def erased_with(owner: Owner) -> dict[str, Owner]:
    """A column's `info`, which says whose words its row holds. `erase` and `prune` delete such rows.

    The column holds a gate record's id ("record", or "saved_record" for a row that outlives retention), a
    customer's id, a capture's id, an item's id, or an item's content or text digest.
    """
    return {"erased_with": owner}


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
        info={"chained": True},
    )


settings = Table("settings", metadata, key("key", Text), *required(JSON, "value"))

chain = Table(
    "chain",
    metadata,
    key("position"),
    *required(Text, "kind", "record_id", "digest", "link"),
)

changes = chained(
    "changes",
    *required(Text, "kind", "subject", "person"),
    *required(JSON, "detail"),
    *optional(JSON(none_as_null=True), "amended"),  # Table, then row id, then its digest before and after.
    Index(None, "kind", "subject"),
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
