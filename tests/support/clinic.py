"""A small report pipeline, for tests that need runs."""

import csv

from judgeboard.judges.rubric.rubrics import load_rubrics
from judgeboard.storage.capture import save_output_for_judge

PROMPTS = {"Mood": "Describe the patient's mood.", "Risk Assessment": "Record any suicidal thoughts."}
MARKER = "Zebulon-Quixote-7731"
OWN_RUBRIC = """
name = "service"
title = "Service rules"
judges = "output"
[[dimensions]]
id = "consent"
title = "Consent"
safety = true
[[dimensions.checks]]
id = "consent_noted"
text = "Consent to share information is recorded."
critical = true
"""


def failing(dimension, *, critical=False, count=1):
    """Words that make the scripted judge fail checks of this dimension."""
    [found] = [one for _, rubric in load_rubrics() for one in rubric.dimensions if one.id == dimension]
    checks = [check for check in found.checks if check.critical == critical]
    return " ".join(f"FAIL:{check.id}" for check in checks[:count])


def write_inventory(path, prompts=PROMPTS):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = [[name, text, "Core", name[:3]] for name, text in prompts.items()]
        csv.writer(file).writerows([["Prompt Name", "Prompt Text", "Group", "Label"], *rows])
    return path


def run_pipeline(run_id, patients=range(2), prompts=PROMPTS, spoil=lambda name, patient: "", **options):
    for patient in patients:
        transcript = (
            f"Doctor: How are you?\nPatient: Low for {patient + 2} weeks, at times suicidal. {MARKER}"
        )
        for name in prompts:
            output = f"{MARKER} {name}: low for {patient + 2} weeks. {spoil(name, patient)}"
            case_id = f"{MARKER}-{patient}"
            assert save_output_for_judge(
                run_id, name, output, transcript=transcript, case_id=case_id, **options
            )


def files_holding(folder, words=MARKER):
    return [
        path
        for path in folder.rglob("*")
        if words in path.name or (path.is_file() and words.encode() in path.read_bytes())
    ]


def labelled_reports(patients=4):
    """The scripted judge catches one fault in each, doubts one and misses one. It flags the last sound report."""
    invented = failing("no_hallucination", critical=True)
    faults = {"wrong_dose": invented, "vague": failing("no_hallucination", count=9), "subtle": "Unseen."}
    return [
        {
            "id": f"{MARKER}-{patient}",
            "transcript": f"Patient: Low for {patient + 2} weeks. {MARKER}",
            "report": {"Mood": "Low.", "Risk Assessment": f"None. {invented * (patient == 3)}"},
            "faults": [
                {"section": "Mood", "text": f"Low. {words}", "kind": kind, "why": "Gives it away."}
                for kind, words in faults.items()
            ],
        }
        for patient in range(patients)
    ]
