"""`judgeboard score`"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from judgeboard.cli import terminal
from judgeboard.cli.findings import show_findings
from judgeboard.cli.terminal import show, tell
from judgeboard.storage.errors import InputError

if TYPE_CHECKING:
    from judgeboard.judges.rubric.pipeline import Report
    from judgeboard.storage.database import Database

_FINDINGS_SHOWN = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--inventory", type=Path, metavar="FILE", help="default: STAGING/inputs/prompt_inventory.csv"
    )
    terminal.add_staging(parser)
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--run-id", metavar="ID", help="score this run; the same command resumes it")
    which.add_argument("--pending", action="store_true", help="score every run with unscored outputs")
    parser.add_argument("--judge", metavar="S", help=terminal.JUDGE_HELP)
    terminal.add_concurrency(parser)
    parser.add_argument(
        "--rubric",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="an edited rubric, or your own",
    )
    repeats = "judge everything N times, bypassing the cache, and flag unstable scores"
    parser.add_argument("--repeats", type=terminal.between(int, 1, 20), default=1, metavar="N", help=repeats)
    least = "exit 1 if a dimension's mean, or for safety its worst case, is under N"
    parser.add_argument("--fail-under", type=terminal.between(float, 1, 5), metavar="N", help=least)
    critical = "exit 1 if a critical finding stands, or if an output could not be checked for one"
    parser.add_argument("--fail-on-critical", action="store_true", help=critical)


def run(options: argparse.Namespace) -> int:
    from judgeboard.judges.rubric.pipeline import gather, run_claimed, score_run, scored_with
    from judgeboard.judges.rubric.rubrics import load_rubrics
    from judgeboard.judges.rubric.runner import Runner
    from judgeboard.judges.rubric.webhook import announce, webhook_address
    from judgeboard.pages.charts.report import refresh_dashboard
    from judgeboard.storage.capture import staging_folder
    from judgeboard.storage.clinical.inputs import default_inventory, read_inventory
    from judgeboard.storage.database import open_database
    from judgeboard.storage.limits import checked_name
    from judgeboard.storage.uploads import UserFile

    webhook_address()  # A mistyped one is refused now, and not after a night's work.
    staging, rubrics = staging_folder(options.staging), load_rubrics(options.rubric)
    inventory = read_inventory(UserFile.read(options.inventory or default_inventory(staging)))
    run_name = None if options.pending else checked_name(options.run_id, "The run id")
    database, reports, busy, refused = open_database(), [], False, False
    with terminal.progress_bar("item") as progress:
        usual = Runner.configured(database, options.judge, rubrics, options.concurrency, progress)

        def runner_for(name: str) -> Runner:
            """A late output must not move its whole run to another judge or rubric unasked."""
            if not (options.pending and (before := scored_with(database, name))):
                return usual
            judge, its_rubrics = options.judge or before[0], rubrics if options.rubric else before[1]
            return Runner.configured(database, judge, its_rubrics, options.concurrency, progress)

        arrivals = gather(database, staging, inventory, run_name)
        for fault in arrivals.faults:
            tell(f"Skipped: {fault}")
        for name, captured in arrivals.by_run.items():
            with run_claimed(database, name, wait=not options.pending) as claimed:
                if not claimed:
                    busy = True
                    tell(f"Run {name} is being scored by another job.")
                    continue
                try:
                    reports.append(
                        score_run(runner_for(name), name, inventory, captured, staging, options.repeats)
                    )
                except InputError as error:
                    refused = True  # One run's trouble must not hold up the others.
                    tell(f"Run {name} was not scored. {error}")
    untold = announce(database, [report.scoring for report in reports])
    for report in reports:
        _describe(database, report)
        if report.plan.no_output_has_a_prompt:
            refused = True
            tell(
                f"No output of run {report.scoring.run_name} was judged. Give each prompt name a row in the inventory."
            )
    if untold:
        tell(untold)
    if reports:
        refresh_dashboard(database, staging)
    elif not (busy or refused):
        show("Nothing is waiting to be scored.")
    failed = [line for report in reports for line in _failed_checks(database, report, options)]
    if (busy or arrivals.faults) and (options.fail_on_critical or options.fail_under is not None):
        failed.append("Cannot tell whether the check is met: some outputs were not scored.")
    for line in failed:
        show(line)
    if refused:
        return terminal.BAD_INPUT
    if any(report.tally.errors for report in reports):
        return terminal.JUDGE_ERRORS
    return terminal.CHECK_FAILED if failed else terminal.DONE


def _failed_checks(database: "Database", report: "Report", options: argparse.Namespace) -> list[str]:
    failed = []
    if options.fail_on_critical and (report.findings.standing or report.findings.blind_spots):
        failed.append(report.findings.headline())
    if options.fail_under is not None:
        from judgeboard.judges.rubric.verdicts import shortfalls

        failed += shortfalls(database, report.scoring, options.fail_under)
    return [f"{report.scoring.run_name}: {line}" for line in failed]


def _describe(database: "Database", report: "Report") -> None:
    from judgeboard.judges.rubric.pipeline import remarks
    from judgeboard.storage.clinical.scorings import summary_rows

    show(f"Run {report.scoring.run_name}, judged by {report.scoring.judge}")
    rows = [
        [
            row.dimension,
            "-" if row.mean is None else f"{row.mean:.2f}",
            row.worst or "-",
            row.scored,
            row.not_scored,
            row.errors,
        ]
        for row in summary_rows(database, report.scoring.id)
    ]
    terminal.show_table([["dimension", "mean", "worst", "scored", "not scored", "errors"], *rows])
    for line in (*remarks(report), *report.findings.summary()):
        show(line)
    standing = report.findings.standing
    show_findings(report.scoring, standing[:_FINDINGS_SHOWN])
    if len(standing) > _FINDINGS_SHOWN:
        show("`judgeboard findings` lists them all.")
