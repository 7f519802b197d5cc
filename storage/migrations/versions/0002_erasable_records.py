"""Payment text apart from the chained records, each policy kept once, and a table of changes."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from alembic import op

from judgeboard.storage.payments.bodies import DAMAGE, Body, detail_words, first_schema_grounds

revision = "0002"
down_revision = "0001"

_ADDED = ("purpose", "leads_to", "idempotency_key", "request_digest", "erased_at", "erased_for")
_KEPT = ("seq", "id", "created_at", "sample", "origin", "outcome", "judge", "batch_key", "outage")
_INDEXES: dict[str, list[tuple[str, ...]]] = {
    "gate_records": [
        ("origin", "outcome", "outage", "id"),
        ("origin", "created_at"),
        ("judge", "created_at"),
        ("created_at",),
        ("batch_key",),
        ("leads_to",),
        ("idempotency_key",),
    ],
    "record_texts": [("reference",), ("customer",)],
    "source_parts": [("title", "version")],
    "record_parts": [("part_id",)],
    "changes": [("kind", "subject")],
}


def upgrade() -> None:
    op.execute("DROP TABLE gate_search")
    op.execute("ALTER TABLE gate_records RENAME TO first_records")
    op.add_column("case_actions", sa.Column("salt", sa.Text()))
    _create_tables()
    database: Any = op.get_bind().connection.driver_connection  # Plain SQL copies a million records sooner.
    kept = ", ".join((*_KEPT, "milliseconds", "cost"))
    purpose = "CASE origin WHEN 'live' THEN 'call' WHEN 'sample' THEN 'trial' ELSE 'replay' END"
    database.execute(
        f"INSERT INTO gate_records ({kept}, purpose) SELECT {kept}, {purpose} FROM first_records"
    )
    _move_text(database)
    _follow_actions(database)
    op.drop_table("first_records")
    op.execute(
        "INSERT INTO settings SELECT 'unmasked_until', CAST((SELECT coalesce(max(seq), 0) FROM gate_records) AS TEXT) "
        "WHERE EXISTS (SELECT 1 FROM gate_records) OR EXISTS (SELECT 1 FROM scenarios) "
        "OR EXISTS (SELECT 1 FROM calibration_texts)"
    )
    for table, indexes in _INDEXES.items():
        for columns in indexes:
            name = op.f(f"ix_{table}_{'_'.join(columns)}")
            op.create_index(name, table, list(columns), unique=columns == ("idempotency_key",))


def _texts(*names: str, nullable: bool = False) -> Iterator[sa.Column[str]]:
    return (sa.Column(name, sa.Text(), nullable=nullable) for name in names)


def _chained(table: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        sa.Column("seq", sa.Integer(), nullable=False),
        *_texts("id", "created_at"),
        sa.Column("sample", sa.Boolean(), nullable=False),
        *columns,
        sa.PrimaryKeyConstraint("seq", name=op.f(f"pk_{table}")),
        sa.UniqueConstraint("id", name=op.f(f"uq_{table}_id")),
    )


def _parent(table: str, column: str, target: str) -> tuple[Any, Any]:
    link = sa.ForeignKeyConstraint([column], [target], name=op.f(f"fk_{table}_{column}"), ondelete="CASCADE")
    return sa.Column(column, sa.Integer(), nullable=False), link


def _create_tables() -> None:
    _chained(
        "gate_records",
        *_texts("origin", "outcome", "judge"),
        *_texts("batch_key", "outage", nullable=True),
        sa.Column("milliseconds", sa.Integer(), nullable=False),
        sa.Column("cost", sa.Float()),
        *_texts(*_ADDED, nullable=True),
    )
    _chained(
        "changes",
        *_texts("kind", "subject", "person"),
        sa.Column("detail", sa.JSON(), nullable=False),
        sa.Column("amended", sa.JSON()),
    )
    op.create_table(
        "record_texts",
        *_parent("record_texts", "seq", "gate_records.seq"),
        *_texts("reference", "customer", nullable=True),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_record_texts")),
    )
    op.create_table(
        "source_parts",
        sa.Column("id", sa.Integer(), nullable=False),
        *_texts("digest", "title", "version", "text"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_source_parts")),
        sa.UniqueConstraint("digest", name=op.f("uq_source_parts_digest")),
    )
    op.create_table(
        "record_parts",
        *_parent("record_parts", "seq", "gate_records.seq"),
        *_parent("record_parts", "part_id", "source_parts.id"),
        sa.PrimaryKeyConstraint("seq", "part_id", name=op.f("pk_record_parts")),
        sqlite_with_rowid=False,
    )
    for name in ("records", "parts", "actions"):
        op.execute(f"CREATE VIRTUAL TABLE gate_search_{name} USING fts5(words, content='')")


def _index(database: Any, name: str, row: int, words: str) -> None:
    if words.strip():
        database.execute(f"INSERT INTO gate_search_{name} (rowid, words) VALUES (?, ?)", (row, words))


def _move_text(database: Any) -> None:
    """Every character is kept, so each record's digest can still be worked out."""
    part_ids: dict[str, int] = {}
    rows = database.execute(
        "SELECT seq, reference, question, context, result FROM first_records ORDER BY seq"
    )
    for seq, reference, question, context, result in rows:
        body, parts = Body.of(None, question, first_schema_grounds(context), result)
        database.execute("INSERT INTO record_texts VALUES (?, ?, NULL, ?)", (seq, reference, body.packed()))
        for part in parts:
            if part.digest not in part_ids:
                part_ids[part.digest] = part_id = len(part_ids) + 1
                database.execute(
                    "INSERT INTO source_parts VALUES (?, ?, '', '', ?)", (part_id, part.digest, part.text)
                )
                _index(database, "parts", part_id, part.words)
            database.execute("INSERT OR IGNORE INTO record_parts VALUES (?, ?)", (seq, part_ids[part.digest]))
        with suppress(*DAMAGE):  # `verify` names a damaged record. It must not keep the others shut.
            _index(database, "records", seq, body.words(reference))


def _follow_actions(database: Any) -> None:
    """An action names the check or retry that it rested on, which is all that told them from replays."""
    for seq, record_id, action, stored in database.execute(
        "SELECT seq, record_id, action, detail FROM case_actions ORDER BY seq"
    ):
        with suppress(*DAMAGE):
            detail = json.loads(stored)
            _index(database, "actions", seq, detail_words(detail))
            database.execute(
                "UPDATE gate_records SET purpose = ?, leads_to = ? WHERE id = ? AND purpose = 'replay'",
                ("retry" if action == "retried" else "check", record_id, detail.get("check")),
            )
