"""The built-in judge beside plain sentence-by-sentence entailment, on the held-out payment cases.

python -m benchmarks.builtin_speed DATA_FOLDER [VARIANT ...]
"""

import argparse
import os
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

from benchmarks.grounding_data import grounding_set
from judgeboard.judges.builtin.gate.judge import BuiltinJudge
from judgeboard.judges.builtin.gate.parts import read_draft
from judgeboard.judges.builtin.model.old_files import DEFAULT_MODEL, DEFAULT_SECOND_MODEL, fetch
from judgeboard.judges.gate.verdict import Case

Passes = Callable[[Case], bool]


def plain(name: str) -> Passes:
    """Each sentence that holds a claim against the whole source, through transformers."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(fetch(name))
    model = AutoModelForSequenceClassification.from_pretrained(fetch(name), dtype=torch.float32)

    @torch.inference_mode()
    def passes(case: Case) -> bool:
        spans = {part.sentence for part in read_draft(case.draft, case.question) if part.role == "claim"}
        inputs = [tokenizer(case.context, case.draft[slice(*span)], return_tensors="pt") for span in spans]
        entailed = [model(**one).logits.softmax(-1)[0, model.config.label2id["entailment"]] for one in inputs]
        return bool(min(entailed, default=1) >= 0.5)

    return passes


def builtin(second_model: str) -> Passes:
    os.environ.update(JUDGEBOARD_BUILTIN_MODEL=DEFAULT_MODEL, JUDGEBOARD_BUILTIN_SECOND_MODEL=second_model)
    judge = BuiltinJudge()
    judge.prepare()
    return lambda case: judge.evaluate(case).verdict == "pass"


VARIANTS = {
    "builtin": (builtin, DEFAULT_SECOND_MODEL),
    "builtin-base": (builtin, "none"),
    "plain-base": (plain, DEFAULT_MODEL),
    "plain-large": (plain, DEFAULT_SECOND_MODEL),
}


def timed(variant: str, folder: Path) -> str:
    rows = [row for row in grounding_set(folder, "payments") if row.held_out]
    load, model = VARIANTS[variant]
    started = time.perf_counter()
    passes = load(model)
    loaded = time.perf_counter()
    verdicts = [(row.good, passes(row.case)) for row in rows]
    seconds = (time.perf_counter() - loaded) / len(rows)
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2
    bad_passed = fmean(passed for good, passed in verdicts if not good)
    balanced = (fmean(passed for good, passed in verdicts if good) + 1 - bad_passed) / 2
    cost = f"{seconds:.2f} | {loaded - started:.1f} | {gigabytes:.1f}"
    return f"| {variant} | {cost} | {balanced:.2f} | {bad_passed:.0%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds grounding_payments.jsonl")
    parser.add_argument("variants", nargs="*", help=f"any of {', '.join(VARIANTS)}; all by default")
    arguments = parser.parse_args()
    print("| Judge | Seconds a case | Seconds to load | Peak GB | Balanced accuracy | Bad passed |")
    print("|---" * 6 + "|")
    for variant in arguments.variants or VARIANTS:
        # A process each, so that peak memory is its own.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            print(process.submit(timed, variant, arguments.data).result(), flush=True)


if __name__ == "__main__":
    main()
