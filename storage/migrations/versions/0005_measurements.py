"""Typed labelled cases, and measurements of rubric judges."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from judgeboard.storage.masking import masked_case
from judgeboard.storage.payments.grounds import Grounds, Source

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("calibrations", sa.Column("kind", sa.Text, nullable=False, server_default="gate"))
    op.add_column("calibrations", sa.Column("member_thresholds", sa.JSON))
    op.add_column("calibrations", sa.Column("rubric_digest", sa.Text))
    op.add_column("calibration_cases", sa.Column("detail", sa.JSON))
    # Any file that had to stay on the machine was filed as clinical, a bank's included.
    op.execute("UPDATE calibrations SET half = 'unstated' WHERE half = 'clinical'")

    op.rename_table("calibration_texts", "old_calibration_texts")
    texts = op.create_table(
        "calibration_texts",
        sa.Column("calibration_id", sa.Integer, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("reference", sa.Text, nullable=False),
        sa.Column("customer", sa.Text),
        sa.Column("body", sa.JSON, nullable=False),
        sa.Column("reason", sa.Text),
        sa.ForeignKeyConstraint(
            ["calibration_id"],
            ["calibrations.id"],
            name=op.f("fk_calibration_texts_calibration_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("calibration_id", "position", name=op.f("pk_calibration_texts")),
    )
    connection = op.get_bind()
    old = "SELECT old.*, clinical FROM old_calibration_texts AS old JOIN calibrations ON id = calibration_id"
    for rows in connection.execute(sa.text(old)).partitions(500):
        connection.execute(sa.insert(texts), [_typed(row) for row in rows])
    op.drop_table("old_calibration_texts")


def _typed(row: Any) -> dict[str, Any]:
    policy, _, transaction = row.context.partition("\n\nTransaction:\n")
    question, grounds, said = (
        row.question,
        Grounds((Source(policy),), transaction),
        [row.answer, row.reason or ""],
    )
    if not row.clinical:  # Retention never reached these, and customers type card numbers.
        question, grounds, said = masked_case(question, grounds, said)
    return {
        **{name: getattr(row, name) for name in ("calibration_id", "position", "reference")},
        "body": {"question": question, "grounds": grounds.to_dict(), "answer": said[0]},
        "reason": row.reason and said[1],
    }
