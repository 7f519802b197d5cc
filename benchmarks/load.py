"""Callers and an instant judge that use almost no CPU, since they share the cores with what they measure."""

import asyncio
import json
import re
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tests.support.model_server import PASS


async def _read_message(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    head = await reader.readuntil(b"\r\n\r\n")
    length = re.search(rb"(?i)content-length: *(\d+)", head)
    return head, await reader.readexactly(int(length[1]) if length else 0)


def _message(first_lines: str, body: object) -> bytes:
    content = json.dumps(body).encode()
    head = f"{first_lines}\r\nContent-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
    return head.encode() + content


def _completion(text: str) -> bytes:
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 1000, "completion_tokens": 20, "total_tokens": 1020}
    body = {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}
    return _message("HTTP/1.1 200 OK", body | {"usage": usage})


class InstantJudge:
    """An OpenAI-style server that passes every draft: in JSON if asked for a schema, and else with "yes"."""

    def __init__(self) -> None:
        self.calls = 0
        self._verdict, self._yes = _completion(json.dumps(PASS)), _completion("yes")

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while True:
                head, body = await _read_message(reader)
                self.calls += head.startswith(b"POST")
                writer.write(self._verdict if b"json_schema" in body else self._yes)
        writer.close()


@dataclass(frozen=True)
class Load:
    calls: int
    rate: float
    median_ms: float
    p99_ms: float


async def drive(
    port: int,
    request: str,
    bodies: Iterator[dict[str, Any]],
    is_right: Callable[[Any], bool],
    callers: int,
    seconds: float,
) -> Load:
    """Each caller keeps one connection, and sends its next call when the last is answered."""
    times: list[float] = []
    started = time.perf_counter()

    async def caller() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (sent := time.perf_counter()) < started + seconds:
            writer.write(_message(request, next(bodies)))
            head, body = await _read_message(reader)
            if not (head.startswith(b"HTTP/1.1 200") and is_right(json.loads(body))):
                raise RuntimeError(f"A call was not judged: {body[:2000]!r}")
            times.append(1000 * (time.perf_counter() - sent))
        writer.close()

    await asyncio.gather(*(caller() for _ in range(callers)))
    rate = len(times) / (time.perf_counter() - started)
    return Load(len(times), rate, statistics.median(times), sorted(times)[int(0.99 * len(times))])
