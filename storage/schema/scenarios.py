"""The tables of saved scenarios, of replays, and of what leads have typed and not yet saved."""

from sqlalchemy import JSON, Boolean, Column, Index, Table, Text, UniqueConstraint

from judgeboard.storage.schema import erased_with, key, metadata, optional, parent, required

scenarios = Table(
    "scenarios",
    metadata,
    key("id"),
    *required(Text, "suite", "name", "question", "expected"),
    *optional(Text, "draft", "final_answer"),
    *required(JSON, "grounds"),
    Column("record_id", Text, info=erased_with("saved_record")),
    Column("customer", Text, info=erased_with("customer")),
    UniqueConstraint("suite", "name"),
)

replays = Table(
    "replays",
    metadata,
    parent("job_id", "jobs.id", primary_key=True),
    key("position"),
    *required(Text, "name", "expected", "outcome"),
    Column("record_id", Text, nullable=False, info=erased_with("record")),
    *optional(Text, "saved_verdict", "saved_record_id"),
    *required(Boolean, "errored"),
    *optional(Text, "present_outcome", "present_record_id", "outdated_record_id"),
    *optional(Text, "present_digest", "tried_digest"),
)

traffic_replays = Table(
    "traffic_replays",
    metadata,
    parent("job_id", "jobs.id", primary_key=True),
    Column("record_id", Text, primary_key=True, info=erased_with("record")),
    *required(Text, "verdict"),
)

unsaved_texts = Table(
    "unsaved_texts",
    metadata,
    *(key(name, Text) for name in ("subject", "visitor", "field")),
    *required(Text, "text", "person", "updated_at"),
    Column("record_id", Text, info=erased_with("record")),
    parent("scenario_id", "scenarios.id", nullable=True),
    Index(None, "scenario_id"),
)
