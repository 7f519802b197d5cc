"""Changes of settings and removals of text, in the chain with who made them and when."""

import getpass
from dataclasses import dataclass, fields
from typing import Any

from sqlalchemy import Connection, select

from judgeboard.storage import chain
from judgeboard.storage.database import Database
from judgeboard.storage.limits import checked_name
from judgeboard.storage.schema import changes


@dataclass(frozen=True)
class Change:
    id: str
    created_at: str
    kind: str
    """Such as threshold, policy, run, erasure, retention or masking. An amendment is one step of the last three."""
    subject: str
    """The judge, suite or run that changed. For a removal, what was asked for, without its value."""
    person: str
    detail: dict[str, Any]
    """`before` and `after`, or for a removal, counts."""


def record_change(
    connection: Connection, kind: str, subject: str, person: str, before: Any, after: Any
) -> None:
    """Call it in the write transaction that makes the change, so that neither can happen alone."""
    person = checked_name(person, "Your name")
    chain.append_change(connection, kind, subject, person, {"before": before, "after": after})


def record_removal(database: Database, kind: str, subject: str, person: str, counts: dict[str, int]) -> None:
    """Call it before removing anything, so that no removal goes unrecorded."""
    with database.write() as connection:
        chain.append_change(connection, kind, subject, person, counts)


def list_changes(
    database: Database, kind: str | None = None, subject: str | None = None, limit: int | None = None
) -> list[Change]:
    """Newest first."""
    equal = {name: value for name, value in (("kind", kind), ("subject", subject)) if value is not None}
    statement = select(*(changes.c[field.name] for field in fields(Change))).filter_by(**equal)
    with database.read() as connection:
        return [
            Change(*row) for row in connection.execute(statement.order_by(changes.c.seq.desc()).limit(limit))
        ]


def account_name() -> str:
    """Who is at the command line."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a number that has no name.
        return "unknown account"
