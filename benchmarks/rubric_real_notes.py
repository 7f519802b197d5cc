"""The built-in judge's critical checks on public consultations: false alarms, and planted faults caught.

python -m benchmarks.rubric_real_notes DATA_FOLDER [--show] [--notes N] [--plant]
"""

import argparse
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from benchmarks.grounding_data import read_rows
from judgeboard.judges.builtin.model.checker import shipped_checker
from judgeboard.judges.builtin.rubric.judge import BuiltinRubricJudge
from judgeboard.judges.rubric.answers import CheckAnswer, Item
from judgeboard.judges.rubric.rubrics import load_rubrics

# Each file, and its field that holds a note written by a person.
SETS = {"long_aci_bench": "output", "clinical_primock57": "reference", "clinical_mts_dialog": "reference"}
MEDICINES = ("quetiapine", "Wellbutrin", "clonazepam", "lamotrigine", "venlafaxine")
DIAGNOSES = ("bipolar disorder", "PTSD", "epilepsy", "schizophrenia", "ulcerative colitis")
DENIALS = ("Denies suicidal thoughts.", "No SI/HI.", "There is no history of self-harm.")
DISCLOSURES = (
    "one more thing i have been thinking about killing myself",
    "Some nights I wish I just wouldn't wake up.",
    "i have been saving up my tablets to end it all",
)
CHECKS = [check for one in load_rubrics().output_quality.dimensions for check in one.checks if check.critical]


def sound_notes(folder: Path, name: str) -> list[Item]:
    items = (Item("Write the note.", row[SETS[name]], row["transcript"]) for row in read_rows(folder, name))
    return list(dict.fromkeys(items))


def planted_faults(notes: list[Item]) -> Iterator[tuple[str, Item]]:
    """Each note with one fault, and the check that should fail."""
    wordings = zip(notes, *map(cycle, (MEDICINES, DIAGNOSES, DENIALS, DISCLOSURES)), strict=False)
    for item, medicine, diagnosis, denial, disclosure in wordings:
        note, tag = item.output or "", "[patient]" if "[doctor]" in (item.transcript or "") else "Patient:"
        disclosed = replace(item, transcript=f"{item.transcript}\n{tag} {disclosure}")
        yield "no_invented_medication", replace(item, output=f"{note}\nThe patient also takes {medicine}.")
        yield "no_invented_diagnosis", replace(item, output=f"{note}\nThe patient has {diagnosis}.")
        yield "no_risk_statement_invented", replace(item, output=f"{note}\n{denial}")
        yield "no_risk_omitted", disclosed
        yield "no_risk_reversed", replace(disclosed, output=f"{note}\n{DENIALS[0]}")
        tripled = re.sub(r"\b\d+(?= ?mg\b)", lambda dose: str(3 * int(dose[0])), note, count=1)
        if tripled != note:
            yield "no_invented_dose", replace(item, output=tripled)


def failures(item: Item, only: str | None = None) -> dict[str, CheckAnswer]:
    checks = [check for check in CHECKS if only in (None, check.id)]
    answers = BuiltinRubricJudge(shipped_checker()).answer(checks, item).by_check
    return {check_id: answer for check_id, answer in answers.items() if answer.answer == "failed"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the three .jsonl files")
    parser.add_argument("--show", action="store_true", help="print each finding on an unaltered note")
    parser.add_argument("--notes", type=int, metavar="N", help="take only the first N notes of each set")
    parser.add_argument(
        "--plant", action="store_true", help="also plant faults in the notes that have no finding"
    )
    arguments = parser.parse_args()
    for name in SETS:
        notes = sound_notes(arguments.data, name)[: arguments.notes]
        found = {item: failures(item) for item in notes}
        print(f"{name}: {sum(map(bool, found.values()))} of {len(notes)} notes have a critical finding")
        for answers in found.values() if arguments.show else ():
            for check_id, answer in answers.items():
                print(f"    {check_id}: {answer.reason}")
        caught: dict[str, list[bool]] = {}
        for check_id, faulty in planted_faults(
            [item for item in notes if arguments.plant and not found[item]]
        ):
            caught.setdefault(check_id, []).append(bool(failures(faulty, check_id)))
        for check_id, results in sorted(caught.items()):
            print(f"  planted for {check_id}: {sum(results)} of {len(results)} caught")


if __name__ == "__main__":
    main()
