"""The four shipped scenarios, and suites as files."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.files import DRAFT_COLUMNS, SOURCE_COLUMNS, enquiry_from
from judgeboard.judges.gate.result import OUTCOMES
from judgeboard.judges.gate.verdict import join_context, split_context
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.payments.scenarios import Scenario, save_scenarios
from judgeboard.storage.sheets import write_sheet
from judgeboard.storage.tables import read_table
from judgeboard.storage.uploads import UserFile

SHIPPED_SUITE = "Shipped scenarios"
EXPECTED_COLUMNS = ("expected", "expected_outcome")


@cache
def shipped_scenarios() -> tuple[Scenario, ...]:
    data = tomllib.loads((Path(__file__).parents[1] / "data" / "scenarios.toml").read_text(encoding="utf-8"))
    return tuple(
        Scenario(**{**entry, "policy": data["policies"][entry["policy"]]}) for entry in data["scenarios"]
    )


def restore_shipped(database: Database) -> None:
    save_scenarios(database, SHIPPED_SUITE, shipped_scenarios(), replace=True)


def enquiry_of(scenario: Scenario) -> Enquiry:
    context = join_context(scenario.policy, scenario.transaction)
    return Enquiry.checked(scenario.question, context, scenario.draft, scenario.name)


def read_suite(file: UserFile) -> list[Scenario]:
    found: dict[str, Scenario] = {}
    for row in read_table(file, [["name"], SOURCE_COLUMNS, EXPECTED_COLUMNS]).rows:
        name, enquiry = row.name("name"), enquiry_from(row)
        if name in found:
            raise InputError(f'{row.where}: the name "{name}" is used twice. Nothing was imported.')
        if not enquiry.context.strip():
            raise InputError(f"{row.where}: the policy is blank. Nothing was imported.")
        policy, transaction = split_context(enquiry.context)
        expected = row.choice(EXPECTED_COLUMNS, OUTCOMES)
        found[name] = Scenario(
            name, enquiry.question, policy, transaction, enquiry.draft, expected, row.get("final_answer")
        )
    return list(found.values())


def write_suite(scenarios: Sequence[Scenario], file_format: str) -> bytes:
    headings = ["name", "question", "policy", "transaction", DRAFT_COLUMNS[0], "expected", "final_answer"]
    return write_sheet(file_format, headings, (list(vars(scenario).values()) for scenario in scenarios))
