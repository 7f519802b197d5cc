"""Letting a few calls reach the judge at once, queueing some more, and refusing the rest quickly."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from judgeboard.api.refusals import Refusal
from judgeboard.judges import specs
from judgeboard.judges.gate.loop import Gate

_WEIGHT_OF_LATEST = 0.2
_LONGEST_RETRY_AFTER = 60


def usual_concurrency(gate: Gate) -> int:
    """Few for a model on this machine's own cores, where more would only queue out of our sight."""
    names = [*specs.members(gate.judge.name), gate.writer.name]
    return min(2 if specs.is_builtin(name) else 4 if name.startswith("ollama:") else 64 for name in names)


class Turns:
    """Used from the event loop alone."""

    def __init__(self, concurrency: int, queue: int) -> None:
        self.capacity = concurrency + queue
        self.in_flight = 0
        self.waiting = 0
        self._concurrency = concurrency
        self._free = asyncio.Semaphore(concurrency)
        self._usual_seconds = 0.0

    @contextmanager
    def admitted(self) -> Iterator[None]:
        if self.in_flight >= self.capacity:
            raise self._overloaded()
        self.in_flight += 1
        try:
            yield
        finally:
            self.in_flight -= 1

    @asynccontextmanager
    async def turn(self, seconds: float) -> AsyncIterator[bool]:
        """Yields False if no turn came within `seconds`, and refuses at once if none is likely to."""
        if self._free.locked() and self._likely_wait() > seconds:
            raise self._overloaded()
        if not await self._acquired(seconds):
            yield False
            return
        started = time.monotonic()
        try:
            yield True
        finally:
            self._free.release()
            self._usual_seconds += _WEIGHT_OF_LATEST * (time.monotonic() - started - self._usual_seconds)

    async def _acquired(self, seconds: float) -> bool:
        self.waiting += 1
        try:
            async with asyncio.timeout(seconds):
                return await self._free.acquire()
        except TimeoutError:
            return False
        finally:
            self.waiting -= 1

    def _likely_wait(self) -> float:
        return self._usual_seconds * (self.waiting + 1) / self._concurrency

    def _overloaded(self) -> Refusal:
        seconds = min(max(math.ceil(self._likely_wait()), 1), _LONGEST_RETRY_AFTER)
        return Refusal(
            "overloaded",
            "The gate has more calls than it can judge in time. Nothing was judged or stored. Try again.",
            {"Retry-After": str(seconds)},
        )
