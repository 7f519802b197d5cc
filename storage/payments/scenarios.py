"""Saved scenarios, in suites, and the results of replaying them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from sqlalchemy import delete, select, update
from sqlalchemy.dialects.sqlite import insert

from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import checked_name
from judgeboard.storage.schema.scenarios import replays, scenarios


@dataclass(frozen=True)
class Scenario:
    name: str
    question: str
    policy: str
    transaction: str
    draft: str | None
    expected: str
    final_answer: str | None = None
    """What the customer would get. A replay judges it again."""


@dataclass(frozen=True)
class Replayed:
    name: str
    expected: str
    outcome: str
    record_id: str
    saved_answer: str | None
    saved_verdict: str | None
    saved_record_id: str | None
    errored: bool


def suite_names(database: Database) -> list[str]:
    with database.read() as connection:
        return list(connection.scalars(select(scenarios.c.suite).distinct().order_by("suite")))


def load_suite(database: Database, suite: str) -> list[Scenario]:
    statement = select(*(scenarios.c[field.name] for field in fields(Scenario)))
    with database.read() as connection:
        rows = connection.execute(statement.where(scenarios.c.suite == suite).order_by(scenarios.c.id))
        return [Scenario(**row) for row in rows.mappings()]


def save_scenarios(
    database: Database, suite: str, saved: Sequence[Scenario], *, replace: bool = False
) -> None:
    """All or none. A name already in the suite is refused unless `replace` is set."""
    suite = checked_name(suite, "The suite's name")
    rows = [{**vars(one), "suite": suite, "name": checked_name(one.name, "The name")} for one in saved]
    statement = insert(scenarios)
    changes = {field.name: statement.excluded[field.name] for field in fields(Scenario)}
    with database.write() as connection:
        taken = set(connection.scalars(select(scenarios.c.name).where(scenarios.c.suite == suite)))
        if not replace and (clash := next((row["name"] for row in rows if row["name"] in taken), None)):
            raise InputError(f'"{suite}" already has a scenario named "{clash}". Nothing was saved.')
        connection.execute(statement.on_conflict_do_update(["suite", "name"], set_=changes), rows)


def delete_scenario(database: Database, suite: str, name: str) -> None:
    with database.write() as connection:
        connection.execute(delete(scenarios).where(scenarios.c.suite == suite, scenarios.c.name == name))


def keep_final_answer(database: Database, suite: str, name: str, answer: str) -> None:
    unanswered = (scenarios.c.suite == suite, scenarios.c.name == name, scenarios.c.final_answer.is_(None))
    with database.write() as connection:
        connection.execute(update(scenarios).where(*unanswered).values(final_answer=answer))


def store_replayed(database: Database, job_id: int, position: int, replayed: Replayed) -> None:
    with database.write() as connection:
        connection.execute(insert(replays), {**vars(replayed), "job_id": job_id, "position": position})


def load_replay(database: Database, job_id: int) -> list[Replayed]:
    statement = select(*(replays.c[field.name] for field in fields(Replayed))).order_by(replays.c.position)
    with database.read() as connection:
        rows = connection.execute(statement.where(replays.c.job_id == job_id))
        return [Replayed(**row) for row in rows.mappings()]
