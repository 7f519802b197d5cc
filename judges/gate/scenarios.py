"""The four shipped scenarios, scenarios made from cases, and suites as files."""

import json
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.files import CaseFile
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.result import OUTCOMES, GateResult
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.masking import masked
from judgeboard.storage.payments.grounds import Grounds
from judgeboard.storage.payments.records import Record
from judgeboard.storage.payments.scenarios import Scenario, load_suite, save_scenarios
from judgeboard.storage.sheets import write_sheet

SHIPPED_SUITE = "Shipped scenarios"
EXPECTED_COLUMNS = ("expected", "expected_outcome")
SUITE_COLUMNS = (("name",), EXPECTED_COLUMNS)
"""What `read_cases` must also find, for a file to be a suite."""


@cache
def shipped_scenarios() -> tuple[Scenario, ...]:
    data = tomllib.loads((Path(__file__).parents[1] / "data" / "scenarios.toml").read_text(encoding="utf-8"))
    return tuple(
        Scenario(
            entry["name"],
            entry["question"],
            grounds_of(data["policies"][entry["policy"]], entry["transaction"]),
            entry["draft"],
            entry["expected"],
        )
        for entry in data["scenarios"]
    )


def restore_shipped(database: Database, person: str = "") -> None:
    save_scenarios(database, SHIPPED_SUITE, shipped_scenarios(), replace=True, person=person)


def changed_from_shipped(database: Database) -> list[str]:
    """The names of the scenarios in which restoring would undo someone's work."""
    shipped = {one.name: (one.digest, one.expected) for one in shipped_scenarios()}
    saved = load_suite(database, SHIPPED_SUITE)
    return [
        one.name for one in saved if one.name in shipped and shipped[one.name] != (one.digest, one.expected)
    ]


def enquiry_of(scenario: Scenario) -> Enquiry:
    grounds = scenario.grounds
    return Enquiry.checked(
        scenario.question,
        grounds.sources,
        scenario.draft,
        scenario.name,
        transaction=grounds.transaction,
        history=grounds.history,
        customer=scenario.customer,
    )


def checked_scenario(scenario: Scenario) -> Scenario:
    """Within the gate's limits and with secrets masked, as a scenario must be before it is stored."""
    enquiry = enquiry_of(scenario)
    if enquiry.grounds.is_blank:
        raise InputError("The policy is blank.")
    answer = scenario.final_answer and masked(scenario.final_answer)
    return replace(
        scenario, question=enquiry.question, grounds=enquiry.grounds, draft=enquiry.draft, final_answer=answer
    )


def scenario_of(record: Record) -> Scenario:
    """The case as it ended. It has no name yet."""
    result = GateResult.from_json(record.result)
    return Scenario(
        name="",
        question=record.question,
        grounds=record.grounds,
        draft=result.audit[0].output or None,
        expected=result.outcome,
        final_answer=None if result.outcome == "escalated" else result.answer,
        customer=record.customer,
        record_id=None if record.origin == "sample" else record.leads_to or record.id,
    )


def read_suite(file: CaseFile) -> list[Scenario]:
    found: dict[str, Scenario] = {}
    for case in file.cases:
        row, enquiry, name = case.row, case.enquiry, case.row.name("name")
        if name in found:
            raise InputError(f'{row.where}: the name "{name}" is used twice. Nothing was imported.')
        if enquiry.grounds.is_blank:
            raise InputError(f"{row.where}: the policy is blank. Nothing was imported.")
        answer = row.get("final_answer")
        found[name] = Scenario(
            name,
            enquiry.question,
            enquiry.grounds,
            enquiry.draft,
            row.choice(EXPECTED_COLUMNS, OUTCOMES),
            answer and masked(answer),
            enquiry.customer,
            row.get("saved_from"),
        )
    return list(found.values())


def write_suite(scenarios: Sequence[Scenario], file_format: str) -> bytes:
    headings = ["name", "question", "policy", "transaction", "answer", "expected", "final_answer"]
    rows = (
        [
            *(one.name, one.question, _policy_cell(one.grounds), one.grounds.transaction, one.draft),
            *(
                one.expected,
                one.final_answer,
                _json_cell(one.grounds, "history"),
                one.customer,
                one.record_id,
            ),
        ]
        for one in scenarios
    )
    return write_sheet(file_format, [*headings, "history", "customer", "saved_from"], rows)


def _policy_cell(grounds: Grounds) -> str:
    """Plain text, if that reads back as the same sources."""
    plain = grounds.sources[0].text.strip() if grounds.sources else ""
    # A file's reader takes this heading for the start of the transaction.
    reads_back = "\nTransaction:" not in plain and grounds_of(plain).sources == grounds.sources
    return plain if reads_back else _json_cell(grounds, "context")


def _json_cell(grounds: Grounds, part: str) -> str:
    entries = grounds.to_dict()[part]
    return json.dumps(entries, ensure_ascii=False) if entries else ""
