"""The tables of saved scenarios and their replays."""

from sqlalchemy import Boolean, Table, Text, UniqueConstraint

from judgeboard.storage.schema import key, metadata, optional, parent, required

scenarios = Table(
    "scenarios",
    metadata,
    key("id"),
    *required(Text, "suite", "name", "question", "policy", "transaction", "expected"),
    *optional(Text, "draft", "final_answer"),
    UniqueConstraint("suite", "name"),
)

replays = Table(
    "replays",
    metadata,
    parent("job_id", "jobs.id", primary_key=True),
    key("position"),
    *required(Text, "name", "expected", "outcome", "record_id"),
    *optional(Text, "saved_answer", "saved_verdict", "saved_record_id"),
    *required(Boolean, "errored"),
)
