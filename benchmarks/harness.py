"""What the speed benchmarks share: a scratch home with a scripted server, timing, and Markdown tables."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.grounding_data import read_rows
from tests.support.model_server import ModelServer
from tests.support.processes import OFFLINE_AWS

PEERS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "judgeboard-peers"


def install_python_peer(name: str, packages: Sequence[str]) -> None:
    if not (PEERS / name / "bin" / name).exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS / name], check=True)
        subprocess.run([PEERS / name / "bin/pip", "install", "-qqq", *packages], check=True)


def run_offline(module: str, data: Path) -> None:
    """Some peers call home with telemetry off, so everything runs where only loopback exists."""
    inside = 'ip link set lo up && exec "$@"'
    subprocess.run(
        ["unshare", "-rn", "sh", "-c", inside, "sh", sys.executable, "-m", module, data], check=True
    )


@contextmanager
def scratch() -> Iterator[tuple[Path, ModelServer]]:
    server = ModelServer()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(OFFLINE_AWS | server.environment(), JUDGEBOARD_HOME=f"{folder}/home")
        yield Path(folder), server
    server.stop()


@dataclass(frozen=True)
class Process:
    seconds: float
    megabytes: float


def run(command: Sequence[object], allowed: Sequence[int] = (0,), **options: Any) -> Process:
    """Time a whole process. GNU time reads its peak memory, which a direct child would inherit from this one."""
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as output:
        words = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *map(str, command)]
        started = time.perf_counter()
        status = subprocess.run(
            words, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
        ).returncode
        seconds = time.perf_counter() - started
        if status not in allowed:
            output.seek(0)
            raise RuntimeError(f"{command[:2]} exited with {status}:\n{output.read()[-2000:]}")
        return Process(seconds, int(peak.read().split()[-1]) / 1024)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def write_rows(path: Path, rows: Iterable[dict[str, Any]]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def passing_payments(data: Path, count: int) -> list[dict[str, Any]]:
    """The good drafts, repeated. Each copy's source is made distinct, so that no cache can help."""
    good = [row for row in read_rows(data, "grounding_payments") if row["label"] == "pass"]
    copies = (good[n % len(good)] for n in range(count))
    return [
        row | {"id": str(n), "context": f"Policy P{n}X. {row['context']}"} for n, row in enumerate(copies)
    ]


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|", flush=True)
    for row in rows:
        print(
            f"| {' | '.join(f'{cell:.2f}' if isinstance(cell, float) else str(cell) for cell in row)} |",
            flush=True,
        )
