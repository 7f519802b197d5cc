"""`judgeboard gate`"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from judgeboard.cli import terminal
from judgeboard.cli.columns import add_column_options, column_choice
from judgeboard.cli.terminal import show, tell

if TYPE_CHECKING:
    from judgeboard.judges.gate.loop import Gate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="CSV, xlsx or JSON, or - for standard input")
    add_gate_options(parser)
    terminal.add_concurrency(parser)
    parser.add_argument(
        "--resume", action="store_true", help="reuse this file's stored results, except outages"
    )
    parser.add_argument(
        "--check-expected", action="store_true", help="replay a suite; exit 1 if an outcome differs"
    )
    parser.add_argument("--json", action="store_true", help="one result a line")
    add_column_options(parser)


def add_gate_options(parser: argparse.ArgumentParser) -> None:
    jury = "; several, with commas, are a jury, which a leading majority: makes vote by majority"
    parser.add_argument("--judge", action="append", metavar="S", help=terminal.JUDGE_HELP + jury)
    parser.add_argument(
        "--generator", metavar="S", help="a model, or extractive (default: the judge's model)"
    )
    parser.add_argument("--no-rewrite", action="store_true", help="escalate a draft that fails")


def configured_gate(options: argparse.Namespace) -> "Gate":
    from judgeboard.judges.gate.loop import Gate

    return Gate.configured(",".join(options.judge or []), options.generator, rewrite=not options.no_rewrite)


def run(options: argparse.Namespace) -> int:
    from judgeboard.judges import specs
    from judgeboard.judges.gate.batch import gate_batch
    from judgeboard.judges.gate.files import read_cases
    from judgeboard.judges.gate.result import OUTCOMES
    from judgeboard.judges.gate.scenarios import EXPECTED_COLUMNS
    from judgeboard.storage.payments.records import Origin
    from judgeboard.storage.uploads import UserFile

    checking = options.check_expected
    read = read_cases(UserFile.read(options.file), column_choice(options), also=[EXPECTED_COLUMNS] * checking)
    enquiries = [
        # A suite's scenarios have names in place of ids.
        replace(case.enquiry, reference=case.row.name("name"))
        if checking and not case.enquiry.reference and case.row.get("name")
        else case.enquiry
        for case in read.cases
    ]
    expected = [case.row.choice(EXPECTED_COLUMNS, OUTCOMES) if checking else None for case in read.cases]
    for note in read.notes:
        tell(note)
    gate = configured_gate(options)
    concurrency = options.concurrency or specs.usual_concurrency(gate.judge.name, gate.writer.name)
    outcomes: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    flipped, self_judged = [], False
    with terminal.progress_bar("case") as progress:
        origin: Origin = "replay" if checking else "live"
        results = gate_batch(
            gate, enquiries, origin, concurrency=concurrency, resume=options.resume, progress=progress
        )
        for result, wanted in zip(results, expected, strict=True):
            summary = " ".join((result.escalation or result.answer).split())
            show(result.to_json() if options.json else f"{result.id}\t{result.outcome}\t{summary}")
            outcomes[result.outcome] += 1
            self_judged |= result.self_judged
            if result.failure:
                errors[result.audit[-1].reason or ""] += 1
            elif wanted not in (None, result.outcome):
                flipped.append(f"{result.id}: expected {wanted}, but was {result.outcome}.")
    tell(", ".join(f"{outcomes[outcome]} {outcome}" for outcome in OUTCOMES) + ".")
    tell(f"Judge: {gate.judge.name}. {gate.judge_accuracy}")
    if self_judged:
        tell("The generator and the judge are the same model, and models favour their own writing.")
    for line in (*flipped, *(f"{count} errors: {reason}" for reason, count in errors.most_common(5))):
        tell(line)
    if errors:
        tell("After an outage, the same command with --resume judges only the rows that it spoiled.")
    return terminal.CHECK_FAILED if flipped else terminal.JUDGE_ERRORS if errors else terminal.DONE
