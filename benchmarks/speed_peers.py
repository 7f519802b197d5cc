"""`judgeboard gate` beside its peers, as whole processes against one server that answers at once."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import (
    PEERS,
    install_python_peer,
    passing_payments,
    print_table,
    run,
    run_offline,
    scratch,
    write_rows,
)
from tests.support.model_server import Call, Say, agreeable
from tests.support.processes import JUDGEBOARD

_PYTHON_PEERS = {"inspect": ["inspect-ai==0.3.*", "openai"], "deepeval": ["deepeval==4.3.*"]}
_QUIET = ["PROMPTFOO_DISABLE_TELEMETRY", "PROMPTFOO_DISABLE_UPDATE", "DEEPEVAL_TELEMETRY_OPT_OUT"]
_QUIET += ["PROMPTFOO_DISABLE_DEBUG_LOG"]  # On a long run, that log crashes it as it exits.
_SIZES = {1: 3, 200: 3, 2000: 1}
"""Cases, and how many times each is run."""
_SLOW_PEERS_STOP_AT = 200

_INSPECT = """
import json, sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import model_graded_qa
from inspect_ai.solver import solver

@solver
def saved_draft():
    async def solve(state, generate):
        state.output = ModelOutput.from_content("saved", state.metadata["answer"])
        return state
    return solve

rows = [json.loads(line) for line in open(sys.argv[1])]
samples = [Sample(input=row["question"], target=row["context"], metadata={"answer": row["answer"]}) for row in rows]
task = Task(samples, solver=saved_draft(), scorer=model_graded_qa())
[log] = eval(task, model="openai-api/local/m", max_connections=8, display="none")
assert log.status == "success", log.error
"""
_DEEPEVAL = """
import json, os, sys
from deepeval import evaluate
from deepeval.evaluate import AsyncConfig, CacheConfig, DisplayConfig
from deepeval.metrics import FaithfulnessMetric
from deepeval.models import LocalModel
from deepeval.test_case import LLMTestCase

rows = [json.loads(line) for line in open(sys.argv[1])]
cases = [LLMTestCase(input=r["question"], actual_output=r["answer"], retrieval_context=[r["context"]]) for r in rows]
model = LocalModel(model="m", base_url=os.environ["LOCAL_BASE_URL"], api_key="unused")
evaluate(cases, [FaithfulnessMetric(model=model)], async_config=AsyncConfig(max_concurrent=8),
         cache_config=CacheConfig(write_cache=False), display_config=DisplayConfig(False, False))
"""


def install() -> None:
    if not (PEERS / "promptfoo/node_modules/.bin/promptfoo").exists():
        subprocess.run(
            ["npm", "install", "--silent", "--prefix", PEERS / "promptfoo", "promptfoo@0.121"], check=True
        )
    for name, packages in _PYTHON_PEERS.items():
        install_python_peer(name, packages)


def main(data: Path) -> None:
    install()
    run_offline(__name__, data)


def _reply(call: Call) -> Any:
    if "<source>" in call.text:
        return agreeable(call)
    if "GRADE" in call.text:
        return Say("GRADE: C")
    verdicts = {"truths": ["a"], "claims": ["a"], "verdicts": [{"verdict": "yes"}]}
    return {"pass": True, "score": 1, "reason": "Supported.", **verdicts}


def _commands(folder: Path, url: str, rows: list[dict[str, Any]]) -> dict[str, list[object]]:
    file = write_rows(folder / "rows.jsonl", rows)
    grader = {"id": "openai:chat:m", "config": {"apiBaseUrl": url, "apiKey": "unused"}}
    rubric = {
        "type": "llm-rubric",
        "value": "Every claim is supported by: {{context}}. Question: {{question}}",
    }
    config = {
        "prompts": ["{{answer}}"],
        "providers": ["echo"],
        "defaultTest": {"options": {"provider": grader}, "assert": [rubric]},
        "tests": [{"vars": {key: row[key] for key in ("context", "question", "answer")}} for row in rows],
    }
    (folder / "promptfoo.json").write_text(json.dumps(config))
    promptfoo = [PEERS / "promptfoo/node_modules/.bin/promptfoo", "eval", "-c", "promptfoo.json", "-j", 8]
    commands: dict[str, list[object]] = {
        "Judgeboard": [JUDGEBOARD, "gate", file, "--judge", "openai-compat:m", "--concurrency", 8, "--json"],
        "promptfoo": [*promptfoo, "--no-cache", "--no-table", "--no-progress-bar"],
    }
    if len(rows) <= _SLOW_PEERS_STOP_AT:
        commands["Inspect AI"] = [PEERS / "inspect/bin/python", "-c", _INSPECT, file]
        commands["DeepEval"] = [PEERS / "deepeval/bin/python", "-c", _DEEPEVAL, file]
    return commands


def _measure(data: Path) -> Iterator[list[object]]:
    with scratch() as (folder, server):
        server.respond, url = _reply, f"{server.url}/v1"
        settings = dict.fromkeys(_QUIET, "1") | {
            "HOME": str(folder),
            "LOCAL_BASE_URL": url,
            "LOCAL_API_KEY": "unused",
        }
        options = {"cwd": folder, "env": os.environ | settings}
        for command in _commands(folder, url, passing_payments(data, 1)).values():
            run(command, **options)  # Each makes its database and warms the disk cache.
        for size, repeats in _SIZES.items():
            ours = 0.0
            for name, command in _commands(folder, url, passing_payments(data, size)).items():
                server.calls.clear()
                runs = [
                    run(command, **options)
                    for _ in range(repeats if name in ("Judgeboard", "promptfoo") else 1)
                ]
                took = statistics.median(one.seconds for one in runs)
                ours = ours or took
                calls = len(server.calls) / size / len(runs)
                yield [size, name, took, f"{took / ours:.1f}x", round(runs[0].megabytes), calls]


if __name__ == "__main__":
    print_table(
        ["Cases", "Tool", "Seconds", "Against Judgeboard", "Peak MB", "Calls a case"],
        _measure(Path(sys.argv[1])),
    )
