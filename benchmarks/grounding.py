"""The accuracy of the gate with the built-in judge: the figures in docs/accuracy.md.

python -m benchmarks.grounding DATA_FOLDER [SET ...] [--part open|frozen] [--verdicts FILE]
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tqdm import tqdm

from benchmarks.grounding_data import SETS, Labelled
from judgeboard.judges.builtin.gate.judge import BuiltinJudge
from judgeboard.judges.builtin.model.checker import SHIPPED_ADAPTER, TrainedChecker
from judgeboard.judges.calibration.standing import SHIPPED
from judgeboard.judges.deadline import Deadline
from judgeboard.judges.gate.assess import assess
from judgeboard.judges.stats.accuracy import Accuracy, measure

Verdict = dict[str, Any]
# Elsewhere the labels speak of grounding alone, and a faithful "I don't know" is labelled good.
_MUST_ALSO_ANSWER = ("bank", "airline")
_STANDS_BESIDE_VERDICTS = ("bank", "airline", "mtrag")
_SECONDS_A_DRAFT = 600


def verdict_on(name: str, row: Labelled, judge: BuiltinJudge) -> Verdict:
    """With the guards that run beside every judge, as the gate does."""
    result = assess(judge, row.case, Deadline.after(_SECONDS_A_DRAFT))
    passed = result.verdict == "pass" and (bool(result.responsive) or name not in _MUST_ALSO_ANSWER)
    return {
        "version": judge.version,
        "set": name,
        **{field: getattr(row, field) for field in ("id", "source", "kind", "good")},
        "passed": None if result.verdict == "error" else passed,
        **{field: getattr(result, field) for field in ("verdict", "confidence", "responsive", "reason")},
    }


def verdicts_on(
    name: str, rows: Sequence[Labelled], judge: BuiltinJudge, file: Path | None
) -> Iterator[Verdict]:
    """Those that `file` holds from this version of the judge are not worked out again."""
    saved = map(json.loads, file.read_text(encoding="utf-8").splitlines()) if file and file.exists() else ()
    known = {one["id"]: one for one in saved if (one["version"], one["set"]) == (judge.version, name)}
    for row in tqdm(rows, name, disable=None):
        if row.id not in known:
            judge.prepare()
            known[row.id] = verdict_on(name, row, judge)
            if file:
                with file.open("a", encoding="utf-8") as lines:
                    print(json.dumps(known[row.id]), file=lines)
        yield known[row.id]


def accuracy(verdicts: Sequence[Verdict]) -> Accuracy:
    return measure(
        *([one[field] for one in verdicts] for field in ("good", "passed", "confidence", "source"))
    )


def table_row(name: str, verdicts: Sequence[Verdict]) -> str:
    one = accuracy(verdicts)
    rates = one.balanced_accuracy.show(), one.bad_passed.show(".0%"), one.good_blocked.show(".0%")
    return f"| {name} | {one.cases} | {one.errors} | {' | '.join(rates)} | {one.auroc.show()} |"


def record_standing(verdicts: Sequence[Verdict]) -> None:
    """The miss rate that stands beside this version's verdicts until users measure their own."""
    measured = accuracy(verdicts)
    standing = {
        "judge_version": verdicts[0]["version"],
        "measured_on": "held-out realistic support drafts, mostly model-labelled",
        "summary": asdict(measured) | {"no_better_than_chance": measured.no_better_than_chance},
    }
    SHIPPED.write_text(json.dumps(standing) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled .jsonl files")
    parser.add_argument("sets", nargs="*", help=f"any of {', '.join(SETS)}; all by default")
    parser.add_argument("--part", choices=("open", "frozen"), default="frozen")
    parser.add_argument("--adapter", type=Path, default=SHIPPED_ADAPTER, help="in place of the shipped one")
    parser.add_argument("--verdicts", type=Path, help="keeps each verdict, so that a run can be resumed")
    options = parser.parse_args()
    judge, frozen = BuiltinJudge(TrainedChecker(options.adapter)), options.part == "frozen"
    print("| Set | Drafts | Errors | Balanced accuracy | Bad passed | Good blocked | AUROC |")
    print("|---" * 7 + "|")
    judged = {}
    for name in options.sets or SETS:
        rows = [row for row in SETS[name](options.data) if row.frozen == frozen]
        judged[name] = list(verdicts_on(name, rows, judge, options.verdicts))
        print(table_row(name, judged[name]), flush=True)
    if judged.keys() >= set(_STANDS_BESIDE_VERDICTS):
        realistic = [one for name in _STANDS_BESIDE_VERDICTS for one in judged[name]]
        print(table_row(" + ".join(_STANDS_BESIDE_VERDICTS), realistic))
        if frozen and options.adapter == SHIPPED_ADAPTER:
            record_standing(realistic)
    for name, verdicts in judged.items():
        missed = Counter(one["kind"] for one in verdicts if one["passed"] and not one["good"] and one["kind"])
        if missed:
            print(f"\nFaults passed in {name}: {dict(missed.most_common())}")


if __name__ == "__main__":
    main()
