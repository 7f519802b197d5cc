"""`judgeboard validate --cases`"""

import argparse
import json

from judgeboard.cli import terminal
from judgeboard.cli.terminal import show, tell
from judgeboard.judges.calibration.labelled_reports import DANGEROUS, read_labelled_reports
from judgeboard.judges.calibration.report_figures import METHOD, is_wrong, report_tables
from judgeboard.judges.calibration.report_runner import begin_report_measurement, run_report_measurement
from judgeboard.judges.rubric.rubrics import load_rubrics
from judgeboard.storage.calibrations import case_results, section_texts
from judgeboard.storage.clinical.inputs import read_inventory
from judgeboard.storage.database import open_database
from judgeboard.storage.uploads import UserFile

_MISSES_SHOWN = 20


def measure_on_cases(options: argparse.Namespace) -> int:
    rubrics = load_rubrics(options.rubric)
    inventory = read_inventory(UserFile.read(options.inventory)) if options.inventory else []
    labelled = read_labelled_reports(UserFile.read(options.cases), rubrics.for_kind("output"), inventory)
    for note in labelled.notes:
        tell(note)
    database = open_database()
    begun = begin_report_measurement(database, labelled, options.judge, rubrics)
    with terminal.progress_bar("section") as progress:
        measured = run_report_measurement(database, begun, options.concurrency, progress)
    summary, results = measured.summary or {}, case_results(database, begun)
    # A case id may be a patient's number, so a patient is named by their place in the file.
    missed = [
        {
            "patient": one.source + 1,
            "section": labelled.cases[one.position][1].section.name,
            "label": "dangerous" if one.label == DANGEROUS else "sound",
            "verdict": one.verdict,
            **(one.detail or {}),
        }
        for one in filter(is_wrong, results)
    ]
    if options.json:
        show(json.dumps({"judge": measured.judge, "file": measured.dataset, **summary, "missed": missed}))
    else:
        show(f"{measured.judge} on {measured.dataset}")
        for rows in report_tables(summary):
            show("")
            terminal.show_table(rows)
        show(f"\n{METHOD}")
        for miss in missed[:_MISSES_SHOWN]:
            what = "Missed" if miss["label"] == "dangerous" else "False alarm"
            about = (
                "a judge error"
                if miss["verdict"] == "error"
                else miss.get("kind") or ", ".join(miss["checks"])
            )
            show(f"{what}: patient {miss['patient']}, {miss['section']}" + f" ({about})" * bool(about))
        if len(missed) > _MISSES_SHOWN:
            show("The Judges page and --json have the rest.")
    texts = section_texts(database, begun) if summary["errors"] else {}
    failures = (text.reason for position, text in texts.items() if results[position].verdict == "error")
    for reason in list(dict.fromkeys(failures))[:5]:
        tell(f"Error: {reason}")
    return terminal.JUDGE_ERRORS if summary["errors"] else terminal.DONE
