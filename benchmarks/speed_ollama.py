"""The gate and a rubric run on a real Ollama with SmolLM2-1.7B."""

import json
import os
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any
from urllib.request import Request, urlopen

from benchmarks.grounding_data import read_rows
from benchmarks.harness import print_table, run, scratch, seconds, write_rows
from benchmarks.speed_peers import PEERS
from judgeboard.judges import specs
from judgeboard.judges.gate.result import GateResult
from judgeboard.judges.rubric.answers import Item
from judgeboard.judges.rubric.rubrics import load_rubrics
from judgeboard.storage.database import open_database
from judgeboard.storage.payments.search import Search, find_records
from tests.support.processes import JUDGEBOARD, real_ollama

_CASES = 32
_PLAIN_PROMPT = (
    "You are a strict evaluator. Decide whether the answer is fully supported by the context. Reply in JSON with "
    '"verdict" ("pass" or "fail"), "confidence" (0 to 1) and "reason" (one sentence).'
)
_PLAIN_SCHEMA = {
    "type": "object",
    "properties": {
        "verdict": {"enum": ["pass", "fail"]},
        "confidence": {"type": "number"},
        "reason": {"type": "string"},
    },
    "required": ["verdict", "confidence", "reason"],
}


def _plain(address: str, row: dict[str, Any]) -> int:
    """The number of tokens that the model wrote."""
    text = f"Context:\n{row['context']}\n\nQuestion: {row['question']}\n\nAnswer: {row['answer']}"
    messages = [{"role": "system", "content": _PLAIN_PROMPT}, {"role": "user", "content": text}]
    options = {"temperature": 0, "num_predict": 256, "num_ctx": 4096}
    body = {
        "model": "smol",
        "messages": messages,
        "format": _PLAIN_SCHEMA,
        "stream": False,
        "shift": False,
        "options": options,
    }
    return json.load(urlopen(Request(f"http://{address}/api/chat", json.dumps(body).encode())))["eval_count"]


def main(data: Path) -> None:
    rows = read_rows(data, "grounding_payments")[:_CASES]
    (PEERS / "ollama").mkdir(parents=True, exist_ok=True)
    served = real_ollama(PEERS / "ollama", "HuggingFaceTB/SmolLM2-1.7B-Instruct", "-q", "q8_0")
    with scratch() as (folder, _), served as (address, _):
        os.environ["OLLAMA_HOST"] = address
        _plain(address, rows[0] | {"context": "Loading."})
        plain_tokens: list[int] = []
        plain = seconds(lambda: plain_tokens.extend(_plain(address, row) for row in rows)) / len(rows)
        command = [
            JUDGEBOARD,
            "gate",
            write_rows(folder / "rows.jsonl", rows),
            "--judge",
            "ollama:smol",
            "--no-rewrite",
        ]
        ours = run(command, allowed=(0, 3)).seconds / len(rows)
        results = [
            GateResult.from_json(record.result)
            for record in find_records(open_database(), Search(), len(rows))
        ]
        verdicts = dict(Counter(result.evaluation.verdict for result in results))
        our_tokens = fmean(result.audit[-1].tokens.output for result in results)
        print_table(
            [f"{len(rows)} payment cases", "Seconds a case", "Tokens written"],
            [
                ["Plain one-call JSON verdict prompt", plain, round(fmean(plain_tokens))],
                [f"`judgeboard gate` {verdicts}", f"{ours:.2f} ({plain / ours:.1f}x)", round(our_tokens)],
            ],
        )
        print_table(["Section of one consultation, one check", "Seconds"], _sections(data))


def _sections(data: Path) -> list[list[object]]:
    """One check, so that the time is that of reading and not of writing."""
    row = min(read_rows(data, "long_aci_bench"), key=lambda row: len(row["transcript"]))
    judge, check = specs.rubric_judge("ollama:smol"), load_rubrics().output_quality.dimensions[0].checks[0]
    items = [
        Item(f"Write part {n} of the note.", row["output"][200 * n : 200 * n + 200], row["transcript"])
        for n in range(3)
    ]
    return [[n, seconds(lambda item=item: judge.answer([check], item))] for n, item in enumerate(items, 1)]
