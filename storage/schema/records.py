"""The tables of the gate's records, and of what people did about them."""

from sqlalchemy import JSON, Float, Index, Integer, Table, Text

from judgeboard.storage.schema import chained, key, metadata, optional, required

gate_records = chained(
    "gate_records",
    *required(Text, "origin", "outcome", "judge", "question", "context", "result"),
    *optional(Text, "reference", "batch_key", "outage"),
    *required(Integer, "milliseconds"),
    *optional(Float, "cost"),
    Index(None, "origin", "outcome", "outage", "id"),
    Index(None, "origin", "created_at"),
    Index(None, "judge", "created_at"),
    Index(None, "created_at"),
    Index(None, "reference"),
    Index(None, "batch_key"),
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
    Index(None, "record_id", "action"),
)
