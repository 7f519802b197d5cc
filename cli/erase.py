"""`judgeboard erase`"""

import argparse
import sys
from collections.abc import Callable, Iterable, Mapping, Sized
from typing import TYPE_CHECKING

from judgeboard.cli import terminal
from judgeboard.cli.terminal import show, tell
from judgeboard.storage.errors import InputError

if TYPE_CHECKING:
    from judgeboard.storage.database import Database

Plan = tuple[str, list[str], Callable[[str], object]]
"""What would go (blank if nothing), what else to say, and the function that does it in a person's name."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    whose = parser.add_mutually_exclusive_group(required=True)
    whose.add_argument("--customer", metavar="ID", help="every gate call that was given this customer id")
    whose.add_argument(
        "--reference", metavar="R", help="the gate calls with this reference, or this record id"
    )
    whose.add_argument("--case-id", metavar="ID", help="a patient's transcripts and outputs, in every run")
    text = "mask card numbers, codes and passwords in records from before the gate masked them"
    whose.add_argument("--secrets", action="store_true", help=text)
    parser.add_argument("--dry-run", action="store_true", help="say what would go, and remove nothing")
    parser.add_argument("--yes", action="store_true", help="do not ask first")
    terminal.add_staging(parser)


def run(options: argparse.Namespace) -> int:
    from judgeboard.storage.changes import account_name
    from judgeboard.storage.database import existing_database

    plan = _secrets if options.secrets else _customer if options.case_id is None else _patient
    what, remarks, erase = plan(existing_database(), options)
    if not options.dry_run:
        if what and not options.yes:
            _confirm(what)
        erase(account_name())  # With nothing found, it still finishes an erasure that was interrupted.
    show(f"{'Would erase' if options.dry_run else 'Erased'} {what}." if what else "Found nothing to erase.")
    for remark in remarks:
        show(remark)
    return terminal.DONE


def _confirm(what: str) -> None:
    if not (sys.stdin and sys.stdin.isatty()):
        raise InputError(f"This would erase {what}, and cannot be undone. Add --yes to go ahead.")
    tell(f'This will erase {what}, and cannot be undone. Type "yes" to go ahead.')
    if sys.stdin.readline().strip().lower() != "yes":
        raise InputError("Nothing was erased.")


def _customer(database: "Database", options: argparse.Namespace) -> Plan:
    from judgeboard.storage.limits import checked_name
    from judgeboard.storage.payments.erasure import erase_customer_text, find_customer_text

    customer = None if options.customer is None else checked_name(options.customer, "--customer")
    reference = None if customer else checked_name(options.reference, "--reference")
    found = find_customer_text(database, customer, reference)
    remarks = [f'Saved scenario: "{one.name}" in "{one.suite}"' for one in found.scenarios]
    if found.open_cases:
        remarks.append(f"Open cases that leave the Inbox unanswered: {found.open_cases:,}")
    remarks += _taught([*found.record_ids, *found.references, *filter(None, [customer])])
    if customer:
        remarks.append(
            "Calls that were given no customer id can be found in Audit, and erased by --reference."
        )
    counts: dict[str, Sized] = {
        "record": found.record_ids,
        "saved scenario": found.scenarios,
        "labelled case": found.labelled,
    }
    return (
        _listed("the text of", counts),
        remarks,
        lambda person: erase_customer_text(database, found, person),
    )


def _patient(database: "Database", options: argparse.Namespace) -> Plan:
    from judgeboard.judges.rubric.patient_erasure import erase_patient_text, find_patient_text
    from judgeboard.storage.capture import staging_folder
    from judgeboard.storage.grids import tidy
    from judgeboard.storage.limits import checked_name

    case_id, staging = tidy(checked_name(options.case_id, "--case-id")), staging_folder(options.staging)
    found = find_patient_text(database, staging, case_id)
    counts: dict[str, Sized] = {
        "output": found.capture_ids,
        "staging file": found.files,
        "labelled case": found.labelled,
    }
    remarks = [*(f"Run: {name}" for name in sorted(found.runs)), *_taught([case_id])]
    return (
        _listed("the text of", counts),
        remarks,
        lambda who: erase_patient_text(database, staging, case_id, who),
    )


def _secrets(database: "Database", _options: argparse.Namespace) -> Plan:
    from judgeboard.storage.payments.old_secrets import find_old_secrets, mask_old_secrets

    found = find_old_secrets(database)
    counts: dict[str, Sized] = {
        "record": found.record_ids,
        "saved scenario": found.scenarios,
        "labelled case": found.labelled,
    }
    what = _listed("the card numbers and secrets in", counts)
    return what, [], lambda person: mask_old_secrets(database, found, person)


def _listed(what: str, found: Mapping[str, Sized]) -> str:
    counts = [f"{len(some):,} {name}{'s' * (len(some) != 1)}" for name, some in found.items() if len(some)]
    return f"{what} {', '.join(counts)}" if counts else ""


def _taught(ids: Iterable[str]) -> list[str]:
    from judgeboard.storage.adapters import adapters_taught_by

    return [
        f"The judge builtin:{one.name} learnt from these cases. Delete {one.folder} and train it again without them."
        for one in adapters_taught_by(ids)
    ]
