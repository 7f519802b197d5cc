"""The tables of judges' measured accuracy."""

from sqlalchemy import JSON, Boolean, Column, Float, Integer, Table, Text

from judgeboard.storage.schema import erased_with, key, metadata, optional, parent, required

calibrations = Table(
    "calibrations",
    metadata,
    key("id"),
    *required(Text, "created_at", "judge", "dataset", "dataset_digest", "half"),
    *required(Boolean, "clinical"),
    *required(Float, "threshold"),
    *optional(Text, "judge_version"),
    *optional(JSON(none_as_null=True), "summary"),
    Column("kind", Text, nullable=False, server_default="gate"),
    *optional(JSON(none_as_null=True), "member_thresholds"),
    *optional(Text, "rubric_digest"),
)

calibration_cases = Table(
    "calibration_cases",
    metadata,
    parent("calibration_id", "calibrations.id", primary_key=True),
    key("position"),
    *required(Text, "label"),
    *required(Integer, "source"),
    *optional(Text, "verdict"),
    *optional(Float, "confidence", "seconds", "cost"),
    *optional(JSON(none_as_null=True), "detail"),
)

calibration_texts = Table(  # Retention and erasure remove these.
    "calibration_texts",
    metadata,
    parent("calibration_id", "calibrations.id", primary_key=True),
    key("position"),
    *required(Text, "reference"),
    Column("customer", Text, info=erased_with("customer")),
    *required(JSON, "body"),
    *optional(Text, "reason"),
)
