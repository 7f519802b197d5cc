"""`judgeboard calibrate`"""

import argparse
import json
from pathlib import Path
from typing import Any

from judgeboard.cli import terminal
from judgeboard.cli.columns import add_column_options, column_choice
from judgeboard.cli.terminal import show

_MISSES_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="gate rows with a label of pass or fail")
    parser.add_argument(
        "--judge", action="append", metavar="S", help=f"{terminal.JUDGE_HELP}; repeat to compare"
    )
    parser.add_argument(
        "--not-clinical", action="store_true", help="the file may go to a judge off this machine"
    )
    half = "whose text it is, and so which half of the console shows it and its miss rate"
    parser.add_argument("--half", choices=("payments", "clinical"), help=half)
    parser.add_argument(
        "--set-threshold", type=float, metavar="T", help="from now on, pass at this support or above"
    )
    terminal.add_concurrency(parser)
    parser.add_argument("--json", action="store_true", help="one judge a line")
    add_column_options(parser, labelled=True)


def run(options: argparse.Namespace) -> int:
    from judgeboard.judges import specs
    from judgeboard.judges.calibration import thresholds
    from judgeboard.judges.calibration.labelled import labelled_set
    from judgeboard.judges.calibration.runner import begin_calibration, run_calibration
    from judgeboard.judges.gate.files import read_cases
    from judgeboard.storage.calibrations import case_results, case_texts
    from judgeboard.storage.changes import account_name
    from judgeboard.storage.database import open_database
    from judgeboard.storage.errors import InputError
    from judgeboard.storage.uploads import UserFile

    read = read_cases(UserFile.read(options.file), column_choice(options), labelled=True)
    for note in read.notes:
        terminal.tell(note)
    labelled = labelled_set(read, clinical=not options.not_clinical)
    half = options.half or labelled.evident_half
    if half == "clinical" and (options.not_clinical or options.set_threshold is not None):
        raise InputError(
            "A clinical file stays on this machine, and cannot set the support gate's threshold."
        )
    if half == "unstated":
        terminal.tell(
            "If these are support answers, add --half payments, and their miss rate will stand beside verdicts. "
            "You can also say so afterwards on the Judges page."
        )
    database, judges = open_database(), [specs.judge_name(spec) for spec in options.judge or [None]]
    for judge in judges if options.set_threshold is not None else ():
        thresholds.require_possible(judge, options.set_threshold)
    reports = []
    for calibration_id in [begin_calibration(database, labelled, judge, half) for judge in judges]:
        with terminal.progress_bar("case") as progress:
            calibration = run_calibration(database, calibration_id, options.concurrency, progress)
        results, texts = case_results(database, calibration_id), case_texts(database, calibration_id)
        report: dict[str, Any] = {
            "judge": calibration.judge,
            "file": calibration.dataset,
            "threshold": calibration.threshold,
            **(calibration.summary or {}),
            "trade_off": thresholds.trade_off(calibration.judge, results),
            "missed": [
                # An id in a clinical file may be a patient's number.
                {
                    "case": one.position + 1,
                    "label": one.label,
                    "verdict": one.verdict,
                    "confidence": one.confidence,
                }
                | ({} if labelled.clinical else {"id": texts[one.position].reference})
                for one in results
                if one.verdict != one.label
            ],
        }
        if options.set_threshold is not None:
            report["held_out"] = thresholds.set_threshold(
                database, calibration, options.set_threshold, account_name()
            )
        reports.append(report)
        if options.json:
            show(json.dumps(report))
        for reason in list(
            dict.fromkeys(texts[one.position].reason for one in results if one.verdict == "error")
        )[:5]:
            terminal.tell(f"Error: {reason}")
    if not options.json:
        _describe(reports)
    return terminal.JUDGE_ERRORS if any(report["errors"] for report in reports) else terminal.DONE


def _describe(reports: list[dict[str, Any]]) -> None:
    from judgeboard.judges.calibration.figures import figures_of
    from judgeboard.judges.calibration.standing import NO_BETTER_THAN_CHANCE

    columns = [figures_of(report) for report in reports]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    terminal.show_table([["", *(report["judge"] for report in reports)], *rows])
    show("Brackets are 95% intervals, resampled by source. Errors count as wrong.")
    for report in reports:
        show(f"\n{report['judge']}" + f": {NO_BETTER_THAN_CHANCE}" * report["no_better_than_chance"])
        confusion = [[f"labelled {label}", *counts.values()] for label, counts in report["confusion"].items()]
        terminal.show_table([["", "judged pass", "judged fail", "error"], *confusion])
        if report["trade_off"]:
            show("\nOn half of the sources (the rest check --set-threshold):")
            steps = [[f"{value:.2f}" for value in step.values()] for step in report["trade_off"][::2]]
            terminal.show_table([["threshold", "bad passed", "good blocked"], *steps])
        for miss in report["missed"][:_MISSES_SHOWN]:
            name = miss.get("id", f"case {miss['case']}")
            show(f"Missed {name}: labelled {miss['label']}, judged {miss['verdict']}")
        if len(report["missed"]) > _MISSES_SHOWN:
            show("The Judges page and --json have the rest.")
        if "held_out" in report:
            show("\nThreshold set. Its effect on the other half of the sources:")
            terminal.show_table(list(figures_of(report["held_out"]).items()))
