"""The time and memory that the built-in judge takes, beside plain sentence-by-sentence entailment.

python -m benchmarks.builtin_speed DATA_FOLDER [VARIANT ...] [--set NAME] [--drafts N]
"""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.grounding_data import SETS
from judgeboard.judges.builtin.model.files import READER
from judgeboard.judges.gate.reading import draft_passages
from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.specs import BUILTIN, builtin_judge

Judging = Callable[[Case], object]


def plain() -> Judging:
    """The same base model through transformers: each sentence against as much of the source as fits."""
    import torch
    from transformers import AutoModelForSequenceClassification, PreTrainedTokenizerFast

    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(READER.fetch() / "tokenizer.json"))
    model = AutoModelForSequenceClassification.from_pretrained(READER.fetch(), dtype=torch.float32)

    @torch.inference_mode()
    def judging(case: Case) -> object:
        options = {"truncation": "only_first", "max_length": 512, "return_tensors": "pt"}
        return [
            model(**tokenizer(case.grounds.text, one.text, **options)) for one in draft_passages(case.draft)
        ]

    return judging


def builtin() -> Judging:
    judge = builtin_judge(BUILTIN)
    judge.prepare()
    return judge.evaluate


VARIANTS = {"builtin": builtin, "plain": plain}


def timed(variant: str, cases: list[Case]) -> str:
    started = time.perf_counter()
    judging = VARIANTS[variant]()
    loaded = time.perf_counter()
    for case in cases:
        judging(case)
    seconds = (time.perf_counter() - loaded) / len(cases)
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2
    return f"| {variant} | {seconds:.2f} | {loaded - started:.1f} | {gigabytes:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled .jsonl files")
    parser.add_argument("variants", nargs="*", help=f"any of {', '.join(VARIANTS)}; all by default")
    parser.add_argument("--set", choices=SETS, default="bank")
    parser.add_argument("--drafts", type=int, default=8)
    options = parser.parse_args()
    # Sound drafts only, since a faulty twin would find most of its sentences already read.
    cases = [row.case for row in SETS[options.set](options.data) if row.good][: options.drafts]
    print("| Judge | Seconds a draft | Seconds to load | Peak GB |\n" + "|---" * 4 + "|")
    for variant in options.variants or VARIANTS:
        # A process each, so that peak memory is its own.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            print(process.submit(timed, variant, cases).result(), flush=True)


if __name__ == "__main__":
    main()
