"""Typed scenarios, replays that compare two policies, and the desk's unsaved text."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _type_the_scenarios()
    _widen_the_replays()
    _keep_reruns_settled()
    op.create_table(
        "traffic_replays",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("record_id", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name=op.f("fk_traffic_replays_job_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("job_id", "record_id", name=op.f("pk_traffic_replays")),
    )
    op.create_table(
        "unsaved_texts",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("subject", "visitor", "field")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("text", "person", "updated_at")),
        sa.Column("record_id", sa.Text()),
        sa.Column("scenario_id", sa.Integer()),
        sa.ForeignKeyConstraint(
            ["scenario_id"], ["scenarios.id"], name=op.f("fk_unsaved_texts_scenario_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("subject", "visitor", "field", name=op.f("pk_unsaved_texts")),
    )
    op.create_index(op.f("ix_unsaved_texts_scenario_id"), "unsaved_texts", ["scenario_id"])


def _type_the_scenarios() -> None:
    connection = op.get_bind()
    for name, kind in (("grounds", sa.JSON()), ("record_id", sa.Text()), ("customer", sa.Text())):
        op.add_column("scenarios", sa.Column(name, kind))
    for key, policy, transaction in connection.exec_driver_sql(
        'SELECT id, policy, "transaction" FROM scenarios'
    ).all():
        source = {"text": policy, "title": "", "version": "", "internal": False}
        grounds = {"context": [source] * bool(policy.strip()), "transaction": transaction, "history": []}
        connection.exec_driver_sql(
            "UPDATE scenarios SET grounds = ? WHERE id = ?", (json.dumps(grounds), key)
        )
    with op.batch_alter_table("scenarios", recreate="always") as table:
        table.alter_column("grounds", nullable=False)
        table.drop_column("policy")
        table.drop_column("transaction")


def _widen_the_replays() -> None:
    """The saved answer was a copy of the draft in the record `saved_record_id`, and is now read from there."""
    with op.batch_alter_table("replays", recreate="always") as table:
        table.drop_column("saved_answer")
        for name in (
            "present_outcome",
            "present_record_id",
            "outdated_record_id",
            "present_digest",
            "tried_digest",
        ):
            table.add_column(sa.Column(name, sa.Text()))


def _keep_reruns_settled() -> None:
    """Running a file again took its outage cases out of the Inbox with no action. They must not come back."""
    op.execute(
        "INSERT INTO settings SELECT 'reruns_settle_until', later.seq FROM gate_records AS spoiled "
        "JOIN gate_records AS later ON later.batch_key = spoiled.batch_key AND later.seq > spoiled.seq "
        "WHERE spoiled.outage IS NOT NULL ORDER BY later.seq DESC LIMIT 1"
    )
