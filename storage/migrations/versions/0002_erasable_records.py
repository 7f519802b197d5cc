"""Payment text apart from the chained records."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    pass
