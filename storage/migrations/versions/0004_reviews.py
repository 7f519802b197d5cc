"""Reviews that are saved a patient at a time, with their marks, and runs that try a prompt."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("reviews", sa.Column("batch", sa.Text(), nullable=True))
    op.add_column("reviews", sa.Column("text_digest", sa.Text(), nullable=True))
    op.add_column("reviews", sa.Column("marks", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("reviews", sa.Column("blanket", sa.Boolean(), nullable=True))
    op.add_column("reviews", sa.Column("seconds", sa.Integer(), nullable=True))
    op.create_index(op.f("ix_reviews_batch"), "reviews", ["batch"])
    op.create_index(op.f("ix_reviews_scoring_id"), "reviews", ["scoring_id"])
    op.add_column("sign_offs", sa.Column("median_seconds", sa.Integer(), nullable=True))
    op.create_table(
        "trials",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_trials_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", name=op.f("pk_trials")),
    )
