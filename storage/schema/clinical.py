"""The tables of rubric runs and their reviews."""

from sqlalchemy import JSON, Boolean, Column, Float, ForeignKey, Index, Integer, Table, Text, UniqueConstraint

from judgeboard.storage.schema import chained, key, metadata, optional, parent, required

texts = Table(  # Retention removes these: outputs, transcripts, case ids and captured prompts.
    "texts", metadata, key("digest", Text), *required(Text, "body")
)

runs = Table(
    "runs",
    metadata,
    key("id"),
    Column("name", Text, nullable=False),
    *required(Text, "created_at"),
    *required(Boolean, "sample"),
    *optional(Text, "import_digest"),
    UniqueConstraint("name", "sample"),
    sqlite_autoincrement=True,  # Links and reviews name ids, so one is never used twice.
)

# Runs made by "Try a prompt". They stay out of trends, and nobody is expected to review them.
trials = Table("trials", metadata, parent("run_id", "runs.id", primary_key=True))

prompts = Table(
    "prompts",
    metadata,
    key("id"),
    parent("run_id", "runs.id"),
    *required(Text, "name", "group", "label", "digest"),
    *optional(Text, "inventory_text"),  # A captured wording may name the patient, so it is in `texts`.
    UniqueConstraint("run_id", "name", "digest"),
)

captures = Table(
    "captures",
    metadata,
    key("id"),
    parent("run_id", "runs.id"),
    parent("prompt_id", "prompts.id", index=True),
    *required(Text, "digest", "case", "captured_at"),
    *optional(Text, "output_digest", "transcript_digest", "case_id_digest"),
    *required(Boolean, "pruned"),
    UniqueConstraint("run_id", "digest"),
)

rubric_sets = Table("rubric_sets", metadata, key("digest", Text), *required(Text, "definition"))

scorings = Table(
    "scorings",
    metadata,
    key("id"),
    parent("run_id", "runs.id", index=True),
    *required(Text, "judge", "created_at", "updated_at"),
    *optional(Text, "judge_version"),
    Column("rubric_digest", ForeignKey("rubric_sets.digest"), nullable=False),
    *required(Integer, "repeat", "revision"),
    sqlite_autoincrement=True,
)

items = Table(
    "items",
    metadata,
    key("id"),
    parent("scoring_id", "scorings.id"),
    parent("prompt_id", "prompts.id", index=True),
    parent("capture_id", "captures.id", nullable=True, index=True),
    *required(Text, "kind", "status", "content_digest", "text_digest"),
    *required(Boolean, "whole_report", "speaks_of_risk"),
    *optional(Text, "cache_key", "cause", "error", "judged_at"),
    *optional(Boolean, "cached"),
    *optional(Integer, "milliseconds", "input_tokens", "output_tokens"),
    *optional(Float, "cost"),
    UniqueConstraint("scoring_id", "capture_id"),
    Index(None, "cache_key"),
    Index(None, "text_digest"),
    Index(None, "content_digest"),
    sqlite_autoincrement=True,
)

item_texts = Table(  # Retention removes these: the judge's quotes, reasons and raw reply.
    "item_texts",
    metadata,
    parent("item_id", "items.id", primary_key=True),
    *required(Text, "evidence", "raw_reply"),
)

scores = Table(
    "scores",
    metadata,
    parent("item_id", "items.id", primary_key=True),
    key("dimension", Text),
    *required(Text, "status", "why", "checks"),
    *optional(Integer, "score", "person_score"),  # The second is imported: those made here are `reviews`.
    *required(Boolean, "critical", "unstable"),
    sqlite_with_rowid=False,
)

summaries = Table(  # One row a dimension, so that trends never scan the scores.
    "summaries",
    metadata,
    parent("scoring_id", "scorings.id", primary_key=True),
    key("rubric", Text),
    key("dimension", Text),
    *optional(Float, "mean"),
    *optional(Integer, "worst"),
    *required(Integer, "scored", "not_scored", "errors"),
    Index(None, "rubric", "dimension"),
)

reviews = chained(
    "reviews",
    *required(Text, "action", "reviewer", "content_digest", "dimension", "judge", "queued_for"),
    *required(Integer, "scoring_id"),
    *required(JSON, "checks"),
    *optional(Integer, "score", "judge_score"),
    *optional(Text, "undoes", "note_digest", "batch", "text_digest"),
    *optional(JSON(none_as_null=True), "marks"),  # Check ids and offsets, never words.
    *optional(Boolean, "blanket"),
    *optional(Integer, "seconds"),
    Index(None, "content_digest"),
    Index(None, "batch"),
    Index(None, "scoring_id"),
)

review_notes = Table(  # Retention removes these, and with the salt goes any way to guess a note.
    "review_notes",
    metadata,
    parent("review_id", "reviews.id", primary_key=True),
    *required(Text, "salt", "note"),
)

sign_offs = chained(
    "sign_offs",
    *required(Text, "reviewer", "run", "judge", "scores_digest"),
    *required(Integer, "scoring_id", "outputs_read", "outputs"),
    *optional(Integer, "median_seconds"),
    Index(None, "scoring_id"),
)
