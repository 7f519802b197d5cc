"""The library and each command, at a usual size and at ten times it, against a server that answers at once."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from benchmarks.grounding_data import read_rows
from benchmarks.harness import (
    Process,
    passing_payments,
    print_table,
    run,
    scratch,
    seconds,
    write_rows,
)
from judgeboard.judges import run_evaluator_loop
from judgeboard.storage.capture import save_output_for_judge
from tests.support.clinic import write_inventory
from tests.support.processes import JUDGEBOARD

_JUDGE = ("--judge", "openai-compat:m")
_SECTIONS = {f"Section {letter}": f"Describe topic {letter}." for letter in "ABCDEFGHIJ"}
_SLOW_SECONDS, _SLOW_CONCURRENCY, _SLOW_CASES = 0.2, 32, 2000


def main(data: Path) -> None:
    print_table(["What", "Measured"], _single_calls(data))
    usual, tenfold = _commands(data, 1), _commands(data, 10)
    rows = (
        [name, one.seconds, round(one.megabytes), tenfold[name].seconds, round(tenfold[name].megabytes)]
        for name, one in usual.items()
    )
    print_table(["Command (usual size)", "Seconds", "MB", "Seconds at 10x", "MB at 10x"], rows)


def _single_calls(data: Path) -> Iterator[list[str]]:
    with scratch() as (folder, server):
        yield ["`judgeboard --help`", f"{seconds(lambda: run([JUDGEBOARD, '--help']), 5):.2f} s"]
        cases, numbers = itertools.cycle(passing_payments(data, 200)), itertools.count()

        def gate() -> None:
            case = next(cases)
            run_evaluator_loop(case["question"], case["context"], draft=case["answer"], judge=_JUDGE[1])

        yield ["`run_evaluator_loop`, stored", f"{1000 * seconds(gate, 200):.1f} ms"]
        hour = " ".join(
            (" ".join(row["transcript"] for row in read_rows(data, "long_aci_bench"))).split()[:15_000]
        )
        capture = seconds(
            lambda: save_output_for_judge("r", "p", f"Output {next(numbers)}", transcript=hour), 200
        )
        yield ["`save_output_for_judge`, 15,000-word transcript", f"{1000 * capture:.1f} ms"]
        server.delay = _SLOW_SECONDS
        file = write_rows(folder / "slow.jsonl", passing_payments(data, _SLOW_CASES))
        took = run([JUDGEBOARD, "gate", file, *_JUDGE, "--concurrency", _SLOW_CONCURRENCY, "--json"]).seconds
        share = _SLOW_CASES * _SLOW_SECONDS / _SLOW_CONCURRENCY / took
        yield [
            f"`gate`, {_SLOW_CASES:,} cases, 200 ms a call, concurrency 32",
            f"{share:.0%} of the ideal rate, start-up included",
        ]


def _commands(data: Path, scale: int) -> dict[str, Process]:
    with scratch() as (folder, server):
        consultations = itertools.islice(itertools.cycle(read_rows(data, "long_aci_bench")), 20 * scale)
        outputs = (
            {
                "case_id": n,
                "prompt_name": name,
                "transcript": f"{n} {row['transcript']}",
                "output": f"{name} {row['output'][:600]}",
            }
            for n, row in enumerate(consultations)
            for name in _SECTIONS
        )
        table = write_rows(folder / "outputs.jsonl", outputs)
        payments = write_rows(folder / "payments.jsonl", passing_payments(data, 200 * scale))
        [case] = passing_payments(data, 1)
        long = case | {
            "context": "\n".join([case["context"]] * 100 * scale),
            "answer": " ".join([case["answer"]] * 10 * scale),
        }
        bank = itertools.islice(itertools.cycle(read_rows(data, "support_bank")), 120 * scale)
        realistic = write_rows(
            folder / "bank.jsonl",
            (
                row | {"id": str(n), "customer": f"c{n % 10}", "policy": f"{row['policy']} P{n}X."}
                for n, row in enumerate(bank)
            ),
        )
        chats = write_rows(folder / "chats.jsonl", read_rows(data, "support_tau_airline")[: 4 * scale])
        score = [
            "score",
            "--inventory",
            write_inventory(folder / "inventory.csv", _SECTIONS),
            *_JUDGE,
            "--run-id",
        ]
        steps: dict[str, list[object]] = {
            "`gate` (200 cases)": ["gate", payments, *_JUDGE, "--json"],
            "`gate` (one case, 100 policies long)": [
                "gate",
                write_rows(folder / "long.jsonl", [long]),
                *_JUDGE,
            ],
            "`gate` (120 bank drafts, with pages and records)": ["gate", realistic, *_JUDGE, "--json"],
            "`gate` (4 agent conversations)": ["gate", chats, *_JUDGE, "--json"],
            "`calibrate` (200 cases)": ["calibrate", payments, *_JUDGE],
            "`verify`": ["verify"],
            "`export --audit`": ["export", "--audit", "--traffic", "all", "-o", folder / "audit.jsonl"],
            "`erase` (12 records)": ["erase", "--customer", "c1", "--yes"],
            "`capture` (200 outputs)": ["capture", table, "--run-id", "a"],
            "`score`, the first in a data folder": [*score, "a"],
            "`score`, unchanged": [*score, "a"],
            **{
                f"`export` {kind}": ["export", "a", "--format", kind, "-o", folder]
                for kind in ("json", "xlsx", "html")
            },
            "`import`": ["import", folder / "a_scores.json", "--run-id", "b"],
            "`export` html, a run not drawn before": ["export", "b", "--format", "html", "-o", folder],
            "`compare`": ["compare", "a", "b"],
            "`findings`": ["findings", "a"],
            "`delete`": ["delete", "b", "--yes"],
            "`backup`": ["backup", folder],
            "`prune`": ["prune", "--days", 0, "--include-spared"],
        }
        timed = {}
        for name, words in steps.items():
            server.calls.clear()
            timed[name] = run([JUDGEBOARD, *words], allowed=(0, 1))
            assert not (name.endswith("unchanged") and server.calls), "an unchanged run called the judge"
        return timed
