"""The tables of judges' measured accuracy."""

from sqlalchemy import JSON, Boolean, Float, Integer, Table, Text

from judgeboard.storage.schema import key, metadata, optional, parent, required

calibrations = Table(
    "calibrations",
    metadata,
    key("id"),
    *required(Text, "created_at", "judge", "dataset", "dataset_digest", "half"),
    *required(Boolean, "clinical"),
    *required(Float, "threshold"),
    *optional(Text, "judge_version"),
    *optional(JSON(none_as_null=True), "summary"),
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
)

calibration_texts = Table(  # Retention removes these when the calibration is clinical.
    "calibration_texts",
    metadata,
    parent("calibration_id", "calibrations.id", primary_key=True),
    key("position"),
    *required(Text, "reference", "question", "context", "answer"),
    *optional(Text, "reason"),
)
