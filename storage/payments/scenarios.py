"""Saved scenarios, in suites. Every change to a suite's policy enters the chain."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields

from sqlalchemy import Connection, delete, select, update
from sqlalchemy.dialects.sqlite import insert

from judgeboard.storage.changes import record_change
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import checked_name
from judgeboard.storage.payments.grounds import Grounds, Source
from judgeboard.storage.schema.scenarios import scenarios


@dataclass(frozen=True)
class Scenario:
    name: str
    question: str
    grounds: Grounds
    draft: str | None
    expected: str
    final_answer: str | None = None
    """What the customer would get. A replay judges it again."""
    customer: str | None = None
    record_id: str | None = None
    """The live case that it was saved from. Erasing that case, or the customer, removes the scenario."""
    id: int | None = field(default=None, compare=False)

    @property
    def digest(self) -> str:
        """Of what the gate is given, so that a result can be matched with the text that it was for."""
        return _sha256([self.question, self.grounds.to_dict(), self.draft])


def source_digest(source: Source) -> str:
    return _sha256(vars(source))


def _sha256(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def suite_names(database: Database) -> list[str]:
    with database.read() as connection:
        return list(connection.scalars(select(scenarios.c.suite).distinct().order_by("suite")))


def load_suite(database: Database, suite: str) -> list[Scenario]:
    with database.read() as connection:
        return _suite(connection, suite)


def _suite(connection: Connection, suite: str) -> list[Scenario]:
    statement = select(*(scenarios.c[one.name] for one in fields(Scenario))).filter_by(suite=suite)
    rows = connection.execute(statement.order_by(scenarios.c.id)).mappings()
    return [Scenario(**{**row, "grounds": Grounds.from_dict(row["grounds"])}) for row in rows]


def save_scenarios(
    database: Database, suite: str, saved: Sequence[Scenario], *, replace: bool = False, person: str = ""
) -> None:
    """All or none. A name already in the suite is refused unless `replace` is set."""
    suite = checked_name(suite, "The suite's name")

    def refuse_clashes(present: list[Scenario]) -> Sequence[Scenario]:
        if not replace and (taken := {one.name for one in present} & {one.name.strip() for one in saved}):
            raise InputError(f'"{suite}" already has a scenario named "{min(taken)}". Nothing was saved.')
        return saved

    revise_suite(database, suite, refuse_clashes, person)


def revise_suite(
    database: Database, suite: str, revise: Callable[[list[Scenario]], Sequence[Scenario]], person: str
) -> None:
    """Store what `revise` makes of the suite as it stands at that moment, so no colleague's change is undone.

    `person` is needed only if a policy changes.
    """
    with database.write() as connection:
        present = {one.name: one for one in _suite(connection, suite)}
        revised = {checked_name(one.name, "The name"): one for one in revise(list(present.values()))}
        pairs = [(present[name].grounds, one.grounds) for name, one in revised.items() if name in present]
        before = [one for old, new in pairs for one in old.sources if one not in new.sources]
        after = [one for old, new in pairs for one in new.sources if one not in old.sources]
        if before or after:
            if not person.strip():
                raise InputError("This changes the suite's policy, which is recorded. Give your name first.")
            record_change(connection, "policy", suite, person, _described(before), _described(after))
        rows = [
            {**vars(one), "id": None, "suite": suite, "name": name, "grounds": one.grounds.to_dict()}
            for name, one in revised.items()
        ]
        statement = insert(scenarios)
        changes = {one.name: statement.excluded[one.name] for one in fields(Scenario) if one.name != "id"}
        if rows:
            connection.execute(statement.on_conflict_do_update(["suite", "name"], set_=changes), rows)


def _described(sources: Sequence[Source]) -> list[dict[str, str]]:
    """By digest: the chain cannot be erased, and a source may quote a customer."""
    return [{"label": one.label, "sha256": source_digest(one)} for one in dict.fromkeys(sources)]


def delete_scenario(database: Database, suite: str, name: str) -> None:
    with database.write() as connection:
        connection.execute(delete(scenarios).filter_by(suite=suite, name=name))


def keep_final_answer(database: Database, scenario: Scenario, answer: str) -> None:
    statement = update(scenarios).filter_by(id=scenario.id, name=scenario.name, final_answer=None)
    with database.write() as connection:
        connection.execute(statement.values(final_answer=answer))
