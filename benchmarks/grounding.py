"""The built-in judge's accuracy: every figure in docs/accuracy.md.

python -m benchmarks.grounding DATA_FOLDER [SET ...]
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path

from tqdm import tqdm

from benchmarks import grounding_notes
from benchmarks.grounding_data import Labelled, grounding_set, written_set
from benchmarks.grounding_notes import word_overlap
from judgeboard.judges.builtin.gate.figure_check import unsupported_figures
from judgeboard.judges.builtin.gate.judge import VERSION, BuiltinJudge
from judgeboard.judges.calibration.standing import SHIPPED
from judgeboard.judges.errors import JudgeError
from judgeboard.judges.gate.verdict import Case, Evaluation
from judgeboard.judges.stats.accuracy import Accuracy, measure

WRITTEN = ("cases", "exceptions")
GROUNDING = ("payments", *WRITTEN, "summedits", "begin", "sharc")
CLINICAL = {"primock57": grounding_notes.primock57, "mts": grounding_notes.mts_dialog}
BANDS = (0.0, 0.1, 0.5, 0.9, 1.01)
Judged = Sequence[tuple[Labelled, Evaluation]]


def evaluate(case: Case) -> Evaluation:
    try:
        return BuiltinJudge().evaluate(case)
    except JudgeError as error:
        return Evaluation.from_error("builtin", error)


def accuracy(judged: Judged) -> Accuracy:
    return measure(
        [row.good for row, _ in judged],
        [None if result.verdict == "error" else result.verdict == "pass" for _, result in judged],
        [result.confidence for _, result in judged],
        [row.source for row, _ in judged],
    )


def overlap_baseline(rows: Sequence[Labelled]) -> Accuracy:
    """At the threshold that suits these very rows, which flatters it."""
    labels, scores = (
        [row.good for row in rows],
        [word_overlap(row.case.draft, row.case.context) for row in rows],
    )
    best = max(
        sorted(set(scores)), key=lambda cut: sum((s >= cut) == y for s, y in zip(scores, labels, strict=True))
    )
    return measure(labels, [score >= best for score in scores], scores, [row.source for row in rows])


def report(name: str, rows: Sequence[Labelled]) -> Iterator[str]:
    judged = [(row, evaluate(row.case)) for row in tqdm(rows, name, disable=None)]
    held_out = [pair for pair in judged if pair[0].held_out]
    tuned = [pair for pair in judged if not pair[0].held_out]
    yield (
        "| Part | Drafts | Errors | Balanced accuracy | Bad passed | Good blocked | AUROC |\n"
        + "|---" * 7
        + "|"
    )
    for part, one in (
        ("held out", accuracy(held_out)),
        ("tuned on", accuracy(tuned)),
        ("all", accuracy(judged)),
        ("word overlap, all", overlap_baseline(rows)),
    ):
        figures = one.balanced_accuracy.show(), one.bad_passed.show(".0%"), one.good_blocked.show(".0%")
        yield f"| {part} | {one.cases} | {one.errors} | {' | '.join(figures)} | {one.auroc.show()} |"
    flagged = Counter(row.good for row in rows if unsupported_figures(row.case))
    total = Counter(row.good for row in rows)
    yield f"\nFigure check alone flags {flagged[True]} of {total[True]} good, {flagged[False]} of {total[False]} bad."
    if name == "payments":
        record_standing(accuracy(held_out))
    if name in {"payments", *WRITTEN}:
        yield from payment_details(held_out)


def record_standing(held_out: Accuracy) -> None:
    """The miss rate that stands beside this version's verdicts until users measure their own."""
    summary = asdict(held_out) | {"no_better_than_chance": held_out.no_better_than_chance}
    measured_on = "held-out fictional, model-labelled payment drafts"
    SHIPPED.write_text(
        json.dumps({"judge_version": VERSION, "measured_on": measured_on, "summary": summary}) + "\n"
    )


def payment_details(judged: Judged) -> Iterator[str]:
    missed = Counter(row.fault for row, result in judged if not row.good and result.verdict == "pass")
    yield f"Held out, bad drafts passed by fault: {dict(missed)}"
    for low, high in pairwise(BANDS):
        band = [row.good for row, result in judged if low <= (result.confidence or 0) < high]
        yield f"Held out, support from {low:.0%}: {sum(band)} good of {len(band)}"
    passed = [(row, result) for row, result in judged if row.good and result.verdict == "pass"]
    unresponsive = sum(not result.responsive for _, result in passed)
    yield f"Held out, good drafts passed but called unresponsive: {unresponsive} of {len(passed)}"
    ordered = sorted((row for row, _ in passed), key=lambda row: row.source)
    swapped = [
        evaluate(replace(first.case, question=second.case.question))
        for first, second in pairwise(ordered)
        if first.source == second.source
    ]
    stopped = sum(result.verdict != "pass" or not result.responsive for result in swapped)
    yield f"Held out, true answers to another question on the policy, stopped: {stopped} of {len(swapped)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled .jsonl files")
    parser.add_argument(
        "sets", nargs="*", help=f"any of {', '.join([*GROUNDING, *CLINICAL])}; all by default"
    )
    arguments = parser.parse_args()
    BuiltinJudge().prepare()
    for name in arguments.sets or [*GROUNDING, *CLINICAL]:
        if name in CLINICAL:
            lines = CLINICAL[name](arguments.data)
        else:
            lines = report(
                name, written_set(name) if name in WRITTEN else grounding_set(arguments.data, name)
            )
        print(f"## {name}\n", *lines, "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
