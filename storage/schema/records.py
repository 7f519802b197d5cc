"""The tables of the gate's records, and of what people did about them."""

from sqlalchemy import JSON, Column, Float, Index, Integer, LargeBinary, Table, Text, column, table

from judgeboard.storage.schema import chained, key, metadata, optional, parent, required

gate_records = chained(
    "gate_records",
    *required(Text, "origin", "outcome", "judge"),
    *optional(Text, "batch_key", "outage"),
    *required(Integer, "milliseconds"),
    *optional(Float, "cost"),
    *optional(Text, "purpose", "leads_to", "idempotency_key", "request_digest", "erased_at", "erased_for"),
    Index(None, "origin", "outcome", "outage", "id"),
    Index(None, "origin", "created_at"),
    Index(None, "judge", "created_at"),
    Index(None, "created_at"),
    Index(None, "batch_key"),
    Index(None, "leads_to"),
    Index(None, "idempotency_key", unique=True),
)

record_texts = Table(  # What is personal in a record. `payments/bodies.py` describes the body.
    "record_texts",
    metadata,
    parent("seq", "gate_records.seq", primary_key=True),
    *optional(Text, "reference", "customer"),
    *required(LargeBinary, "body"),
    Index(None, "reference"),
    Index(None, "customer"),
)

source_parts = Table(  # A policy is kept once, however many records were judged against it.
    "source_parts",
    metadata,
    key("id"),
    Column("digest", Text, nullable=False, unique=True),
    *required(Text, "title", "version", "text"),
    Index(None, "title", "version"),
)

record_parts = Table(
    "record_parts",
    metadata,
    parent("seq", "gate_records.seq", primary_key=True),
    parent("part_id", "source_parts.id", primary_key=True, index=True),
    sqlite_with_rowid=False,
)

gate_days = Table(  # Running totals, so that charts never scan the records.
    "gate_days",
    metadata,
    *(key(name, Text) for name in ("origin", "day", "judge", "outcome")),
    *required(Integer, "requests", "milliseconds", "slowest", "unpriced"),
    *required(Float, "cost"),
)

case_actions = chained(
    "case_actions",
    *required(Text, "record_id", "action", "person"),
    *required(JSON, "detail"),
    *optional(Text, "salt"),  # Erased with the text, so that the chain's digest cannot test a guess at it.
    Index(None, "record_id", "action"),
)

# Full-text indexes of records, source parts and actions, by their row ids. They keep no copy of the text.
SEARCH_INDEXES = record_search, part_search, action_search = tuple(
    table(name, column("rowid"), column("words"), column(name), column("rank"))
    for name in ("gate_search_records", "gate_search_parts", "gate_search_actions")
)
