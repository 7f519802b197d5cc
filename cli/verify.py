"""`judgeboard verify`"""

import argparse
import re

from judgeboard.cli.terminal import CHECK_FAILED, DONE, show
from judgeboard.storage.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--head", metavar="HASH", help="a head printed earlier and kept elsewhere")
    text = "work out the search index and daily totals again if they disagree with the records"
    parser.add_argument("--repair", action="store_true", help=text)


def run(options: argparse.Namespace) -> int:
    from judgeboard.storage.chain import verify
    from judgeboard.storage.changes import account_name, record_change
    from judgeboard.storage.database import existing_database
    from judgeboard.storage.payments.consistency import rebuild

    head = None if options.head is None else options.head.strip().lower()
    if head is not None and not re.fullmatch(r"[0-9a-f]{64}", head):
        raise InputError("--head must be the 64 characters that `judgeboard verify` printed.")
    found = verify(existing_database(), head)
    if found.repairable and options.repair:
        show(f"{found.fault} Repairing.")
        with existing_database().write() as connection:
            record_change(connection, "repair", "payments", account_name(), found.fault, None)
        rebuild(existing_database())
        found = verify(existing_database(), head)
    if found.repairable:
        show(
            f"{found.fault} The chain's links hold, but records may have been removed from its end. "
            "Check a head kept elsewhere with --head, and then run `judgeboard verify --repair`."
        )
        return CHECK_FAILED
    if found.fault:
        show(f"The chain is broken. {found.fault}")
        return CHECK_FAILED
    show(f"The chain of {found.records} records is intact.\nHead: {found.head}")
    return DONE
