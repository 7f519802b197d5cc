"""Typed scenarios, replays and the desk's unsent work."""

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    pass
