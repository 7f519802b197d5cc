"""`judgeboard findings`"""

import argparse
import json
from dataclasses import asdict
from typing import TYPE_CHECKING

from judgeboard.cli import terminal
from judgeboard.cli.terminal import show

if TYPE_CHECKING:
    from judgeboard.judges.rubric.findings import Finding
    from judgeboard.storage.clinical.scorings import Scoring


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="RUN")
    terminal.add_whose_scoring(parser)
    parser.add_argument("--json", action="store_true")


def run(options: argparse.Namespace) -> int:
    from judgeboard.judges.rubric.findings import Findings
    from judgeboard.judges.rubric.links import runs_link
    from judgeboard.storage.clinical.runs import find_run
    from judgeboard.storage.clinical.scorings import latest_scoring
    from judgeboard.storage.database import existing_database

    database = existing_database()
    scoring = latest_scoring(database, find_run(database, options.name).id, options.judge)
    found = Findings.of(database, scoring)
    if options.json:
        listed = [
            asdict(one) | {"link": runs_link(scoring, one.item_id, one.dimension)} for one in found.critical
        ]
        about = {"run_id": scoring.run_name, "judge": scoring.judge, "link": runs_link(scoring)}
        show(json.dumps({**about, "counts": found.counts(), "doubts": found.blind_spots, "findings": listed}))
        return terminal.DONE
    show(f"Run {scoring.run_name}, judged by {scoring.judge}")
    for line in found.summary():
        show(line)
    if not found.queue_cells:
        show("Waiting for a person: 0 cells.")
    show_findings(scoring, found.critical)
    return terminal.DONE


def show_findings(scoring: "Scoring", findings: "list[Finding]") -> None:
    from judgeboard.judges.rubric.links import runs_link

    rows = [
        [
            one.case or "the prompt",
            one.prompt_name,
            ", ".join(one.checks),
            one.state,
            runs_link(scoring, one.item_id, one.dimension),
        ]
        for one in findings
    ]
    if rows:
        terminal.show_table([["case", "section", "critical check failed", "state", "evidence"], *rows])
