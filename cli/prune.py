"""`judgeboard prune`"""

import argparse
from datetime import UTC, datetime, timedelta

from judgeboard.cli import terminal
from judgeboard.cli.terminal import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    days = terminal.between(float, 0, 36500)
    parser.add_argument("--days", type=days, metavar="N", help="keep clinical text this long (default: 30)")
    text = "keep payment text this long (default: for good)"
    parser.add_argument("--payment-days", type=days, metavar="N", help=text)
    parser.add_argument("--dry-run", action="store_true", help="say what would go, and remove nothing")
    terminal.add_staging(parser)
    text = "also remove outputs that are unscored, errored or awaiting a safety review, and open Inbox cases"
    parser.add_argument("--include-spared", action="store_true", help=text)


def run(options: argparse.Namespace) -> int:
    from judgeboard.judges.rubric.retention import DEFAULT_DAYS, prune
    from judgeboard.storage.capture import staging_folder
    from judgeboard.storage.database import existing_database

    days = DEFAULT_DAYS if options.days is None else options.days
    staging = staging_folder(options.staging)
    found = prune(
        existing_database(), staging, days, dry_run=options.dry_run, spare=not options.include_spared
    )
    for line in found.spared:
        show(f"Spared: {line}")
    show(
        f"{'Would remove' if options.dry_run else 'Removed'} text older than {days:g} days: {found.outputs} outputs, "
        f"{len(found.files)} staging files, and {found.other_texts} notes and calibration cases."
    )
    if options.payment_days is not None:
        _prune_payments(options)
    _mask_old_records(options.dry_run)
    return terminal.DONE


def _prune_payments(options: argparse.Namespace) -> None:
    from judgeboard.storage.changes import account_name
    from judgeboard.storage.database import existing_database
    from judgeboard.storage.payments.erasure import erase_old_text, find_old_text
    from judgeboard.storage.schema import timestamp

    cutoff = timestamp(datetime.now(UTC) - timedelta(days=options.payment_days))
    found = find_old_text(existing_database(), cutoff, spare=not options.include_spared)
    if not options.dry_run:
        erase_old_text(existing_database(), found, account_name())
    if found.spared:
        show(f"Spared: {found.spared} cases that are still open in the Inbox")
    show(
        f"{'Would remove' if options.dry_run else 'Removed'} payment text older than {options.payment_days:g} days: "
        f"{len(found.record_ids)} records and {len(found.labelled)} labelled cases."
    )


def _mask_old_records(dry_run: bool) -> None:
    """There is work here only once, after an upgrade from a release that kept card numbers."""
    from judgeboard.storage.changes import account_name
    from judgeboard.storage.database import existing_database
    from judgeboard.storage.payments.old_secrets import find_old_secrets, mask_old_secrets

    found = find_old_secrets(existing_database())
    if not dry_run:
        mask_old_secrets(existing_database(), found, account_name())
    if found:
        show(
            f"{'Would mask' if dry_run else 'Masked'} card numbers and secrets in {len(found.record_ids)} older "
            f"records, {len(found.scenarios)} scenarios and {len(found.labelled)} labelled cases."
        )
