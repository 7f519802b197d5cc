"""How often the checks beside every judge stop a draft: `python -m benchmarks.guards DATA_FOLDER`."""

import sys
from collections import Counter
from pathlib import Path

from judgeboard.judges.gate.files import read_cases
from judgeboard.judges.gate.guards import GUARDS
from judgeboard.judges.gate.verdict import Case
from judgeboard.storage.uploads import UserFile

SETS = ("support_bank", "support_mtrag", "support_mtrag_un", "support_tau_airline")


def measure(file: Path) -> None:
    """A draft with no label is counted as sound."""
    drafts: Counter[str] = Counter()
    stopped = {"pass": Counter[str](), "fail": Counter[str]()}
    for one in read_cases(UserFile.read(file)).cases:
        label, enquiry = one.row.get("label") or "pass", one.enquiry
        case = Case(enquiry.question, enquiry.grounds, enquiry.draft or "")
        vetoes = [guard.__name__ for guard in GUARDS if any(guard(case))]
        drafts[label] += 1
        stopped[label].update([*vetoes, *["any"] * bool(vetoes)])
    for label, count in drafts.items():
        print(f"{file.stem}, {count} {'sound' if label == 'pass' else 'faulty'}: {dict(stopped[label])}")


if __name__ == "__main__":
    for name in SETS:
        measure(Path(sys.argv[1]) / f"{name}.jsonl")
