"""`judgeboard export --audit`"""

import argparse
import sys
import tempfile
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from judgeboard.cli.terminal import DONE, between, show, tell
from judgeboard.storage.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--audit", action="store_true", help="write gate records, as jsonl, csv or bedrock")
    parser.add_argument(
        "--from", dest="first_day", type=_day, metavar="DAY", help="the first day (UTC) of --audit"
    )
    parser.add_argument(
        "--to", dest="last_day", type=_day, metavar="DAY", help="the last day (UTC), included"
    )
    text = "the records that --audit writes (default: live)"
    parser.add_argument("--traffic", choices=("live", "replay", "sample", "all"), help=text)
    text = "for bedrock, this many answers chosen at random"
    parser.add_argument("--sample", type=between(int, 1, 1000), metavar="N", help=text)


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError("must be a date such as 2027-01-31") from None


def is_asked_for(options: argparse.Namespace) -> bool:
    if not options.audit and (options.first_day or options.last_day or options.traffic or options.sample):
        raise InputError("--from, --to, --traffic and --sample go with --audit.")
    return bool(options.audit)


def run(options: argparse.Namespace) -> int:
    from judgeboard.judges.gate.audit_export import audit_file
    from judgeboard.storage.database import existing_database
    from judgeboard.storage.payments.search import Search, count_records

    if options.runs:
        raise InputError("--audit writes gate records, so it takes no run.")
    target: Path | None = None if str(options.output) == "-" else options.output
    chosen = options.format or ("csv" if target and target.suffix.lower() == ".csv" else "jsonl")
    origin = None if options.traffic == "all" else options.traffic or "live"
    search = Search(origin, judge=options.judge, first_day=options.first_day, last_day=options.last_day)
    pieces = audit_file(existing_database(), search, "jsonl" if chosen == "json" else chosen, options.sample)
    if not count_records(existing_database(), search):
        tell(
            "No record matches. Days are in UTC, and only live calls are written unless --traffic says otherwise."
        )
    if target is None:
        sys.stdout.buffer.writelines(pieces)
    else:
        show(
            str(
                _save(
                    target / f"audit.{'csv' if chosen == 'csv' else 'jsonl'}" if target.is_dir() else target,
                    pieces,
                )
            )
        )
    return DONE


def _save(target: Path, pieces: Iterable[bytes]) -> Path:
    """Owner-only, and whole or not at all. The file may be too large to hold in memory."""
    from judgeboard.storage.capture import make_private_folder

    if target.exists() and not target.is_file():
        raise InputError(f"{target} is not an ordinary file. For stdout, use --output -.")
    with tempfile.TemporaryDirectory(dir=make_private_folder(target.resolve().parent)) as folder:
        partial = Path(folder) / "audit"
        partial.touch(mode=0o600)
        with partial.open("wb") as file:
            file.writelines(pieces)
        partial.replace(target.resolve())
    return target
