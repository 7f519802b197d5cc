"""`judgeboard export`"""

import argparse
import sys
from pathlib import Path

from judgeboard.cli import export_audit
from judgeboard.cli.terminal import DONE, add_whose_scoring, show

_RUN_FORMATS = ("json", "csv", "xlsx", "html")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", metavar="RUN", help="html can hold several, with a selector")
    text = "default: json for a run, jsonl for --audit"
    parser.add_argument("--format", choices=(*_RUN_FORMATS, "jsonl", "bedrock"), help=text)
    add_whose_scoring(parser)
    text = "default: stdout for json and csv, RUN_scores.xlsx, rubric_dashboard.html"
    parser.add_argument("--output", "-o", type=Path, metavar="FILE", help=text)
    export_audit.add_arguments(parser)


def run(options: argparse.Namespace) -> int:
    return (export_audit.run if export_audit.is_asked_for(options) else _export_runs)(options)


def _export_runs(options: argparse.Namespace) -> int:
    from judgeboard.pages.charts.report import export, export_name
    from judgeboard.storage.capture import write_private_file
    from judgeboard.storage.clinical.runs import find_run
    from judgeboard.storage.clinical.scorings import latest_scoring
    from judgeboard.storage.database import open_database
    from judgeboard.storage.errors import InputError

    options.format = options.format or "json"
    if not options.runs or options.format not in _RUN_FORMATS:
        raise InputError("Name a run to write as json, csv, xlsx or html, or give --audit for gate records.")
    if len(options.runs) > 1 and options.format != "html":
        raise InputError("Only --format html holds several runs.")
    database = open_database()
    scorings = [latest_scoring(database, find_run(database, name).id, options.judge) for name in options.runs]
    content = export(database, scorings, options.format)
    if str(options.output) == "-" or (options.output is None and options.format in ("json", "csv")):
        sys.stdout.buffer.write(content)
        return DONE
    target = options.output or Path()
    if target.is_dir():
        target /= export_name(scorings[0], options.format)
    elif target.exists() and not target.is_file():
        raise InputError(f"{target} is not an ordinary file. For stdout, use --output -.")
    write_private_file(target.resolve(), content)
    show(str(target))
    return DONE
