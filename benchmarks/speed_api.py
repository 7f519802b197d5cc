"""`judgeboard api` beside a NeMo Guardrails server, each making one LLM check a call."""

import asyncio
import itertools
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.grounding_data import read_rows
from benchmarks.harness import PEERS, install_python_peer, print_table, run_offline, scratch
from benchmarks.load import InstantJudge, drive
from judgeboard.storage.chain import verify
from judgeboard.storage.database import open_database
from judgeboard.storage.payments.search import Search, count_records
from tests.support.processes import JUDGEBOARD, free_port, serving

_CALLERS = (8, 16, 32, 64)
_SECONDS = 6
_TOKEN = "benchmark"
_NEMO_PROMPT = (
    "Does the evidence support the answer? Reply yes or no.\nEvidence: {{ evidence }}\nAnswer: {{ response }}"
)
# Its own command listens on every address, and logs each call.
_NEMO_SERVER = """
import sys, uvicorn
from nemoguardrails.server import api
api.app.rails_config_path = sys.argv[1]
uvicorn.run(api.app, host="127.0.0.1", port=int(sys.argv[2]), log_level="warning")
"""


@dataclass(frozen=True)
class _Server:
    name: str
    command: list[object]
    request: str
    body: Callable[[dict[str, Any]], dict[str, Any]]
    is_right: Callable[[Any], bool]


def main(data: Path) -> None:
    install_python_peer("nemoguardrails", ["nemoguardrails[server]==0.24.*", "uvloop", "httptools"])
    run_offline(__name__, data)


def _ours() -> _Server:
    return _Server(
        "Judgeboard",
        [JUDGEBOARD, "api", "--judge", "openai-compat:m", "--port"],
        f"POST /v1/gate HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {_TOKEN}",
        lambda row: {
            "question": row["question"],
            "context": row["policy"],
            "transaction": row["transaction"],
            "draft": row["answer"],
        },
        # The figure check may veto a draft, which is a judged and stored call like any other.
        lambda result: result["evaluation"]["verdict"] != "error",
    )


def _nemo(folder: Path, url: str) -> _Server:
    model = {"type": "main", "engine": "openai", "model": "m", "parameters": {"base_url": url}}
    prompt = {"task": "self_check_facts", "content": _NEMO_PROMPT, "output_parser": "is_content_safe"}
    config = {"models": [model], "rails": {"output": {"flows": ["self check facts"]}}, "prompts": [prompt]}
    (folder / "rails/facts").mkdir(parents=True)
    (folder / "rails/facts/config.yml").write_text(json.dumps(config))
    return _Server(
        "NeMo Guardrails",
        [PEERS / "nemoguardrails/bin/python", "-c", _NEMO_SERVER, folder / "rails"],
        "POST /v1/checks HTTP/1.1\r\nHost: 127.0.0.1",
        lambda row: {
            "model": "m",
            "messages": [
                {"role": "user", "content": row["question"]},
                {"role": "assistant", "content": row["answer"]},
            ],
            "guardrails": {
                "config_id": "facts",
                "rail_types": ["output"],
                "context": {"relevant_chunks": row["context"], "check_facts": True},
            },
        },
        lambda result: result["status"] == "passed",
    )


def _cases(data: Path) -> Iterator[dict[str, Any]]:
    """The good payment drafts over and over. As in real traffic, policies recur and transactions do not."""
    good = [row for row in read_rows(data, "grounding_payments") if row["label"] == "pass"]
    for number, row in enumerate(itertools.cycle(good)):
        policy, _, transaction = row["context"].partition("\n\nTransaction:\n")
        transaction += f"\ncall: C{number}X"
        yield row | {"policy": policy, "transaction": transaction, "context": f"{policy}\n\n{transaction}"}


def _cpu_seconds(process_id: int) -> float:
    """Of the process and its children."""
    ticks = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = stat.read_text().rpartition(")")[2].split()
            if str(process_id) in (stat.parent.name, fields[1]):
                ticks += int(fields[11]) + int(fields[12])
    return ticks / os.sysconf("SC_CLK_TCK")


async def _measure(data: Path, folder: Path) -> list[list[object]]:
    judge, rows, acknowledged = InstantJudge(), [], 0
    listener = await asyncio.start_server(judge.serve, "127.0.0.1", backlog=1024)
    url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/v1"
    settings = {"JUDGEBOARD_OPENAI_URL": url, "JUDGEBOARD_API_TOKEN": _TOKEN, "OPENAI_API_KEY": "unused"}
    settings |= {"NEMO_GUARDRAILS_NO_USAGE_STATS": "1", "HOME": str(folder)}
    with ExitStack() as running:
        started = []
        for server in (_ours(), _nemo(folder, url)):
            port, log = free_port(), folder / f"{server.name}.log"
            words = [*map(str, server.command), str(port)]
            process = running.enter_context(serving(words, port, log, cwd=folder, env=os.environ | settings))
            started.append((server, port, process.pid, map(server.body, _cases(data))))
        for callers in (1, *_CALLERS):  # The first round only warms up.
            ours = 0.0
            for server, port, process_id, bodies in started:
                judge.calls, cpu = 0, _cpu_seconds(process_id)
                seconds = _SECONDS if callers > 1 else 2
                load = await drive(port, server.request, bodies, server.is_right, callers, seconds)
                acknowledged += 0 if ours else load.calls
                ours = ours or load.rate
                cpu_ms = 1000 * (_cpu_seconds(process_id) - cpu) / load.calls
                figures = [
                    round(load.rate),
                    f"{ours / load.rate:.1f}x",
                    round(load.median_ms),
                    round(load.p99_ms),
                ]
                rows += [[callers, server.name, *figures, cpu_ms, judge.calls / load.calls]] * (callers > 1)
    assert count_records(open_database(), Search("live")) == acknowledged
    assert verify(open_database()).fault is None
    return rows


if __name__ == "__main__":
    with scratch() as (scratch_folder, _):
        headings = [
            "Callers",
            "Server",
            "Calls a second",
            "Judgeboard's lead",
            "Median ms",
            "99th percentile ms",
        ]
        measured = asyncio.run(_measure(Path(sys.argv[1]), scratch_folder))
        print_table([*headings, "CPU ms a call", "LLM calls a call"], measured)
