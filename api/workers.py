"""Spreading a rush of calls over more cores than one Python process can use.

Workers only judge. The queue, the keys, the counts and the records stay in the gate's own process, which
also judges any case that a worker cannot.
"""

import asyncio
import itertools
import logging
import os
import pickle
import sys
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from judgeboard.api.worker import LENGTH, framed
from judgeboard.judges import specs
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.result import GateResult

_RUSH_CALLS, _RUSH_SECONDS = 20, 0.5
_MOST_BY_DEFAULT = 4
_GRACE_SECONDS = 1
_RESTART_SECONDS = 5
_log = logging.getLogger("judgeboard.api")


def usual_workers(gate: Gate) -> int:
    """None for the built-in judge, which uses every core already and would be loaded once for each."""
    cores = os.cpu_count() or 1
    return (
        0
        if cores == 1 or any(map(specs.is_builtin, specs.members(gate.judge.name)))
        else min(cores, _MOST_BY_DEFAULT)
    )


class _Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin
        assert process.stdout
        self._input, self._output = process.stdin, process.stdout
        self.pending: dict[int, asyncio.Future[GateResult | None]] = {}

    def send(self, message: object) -> None:
        if not self._input.is_closing():
            self._input.write(framed(message))

    async def receive(self) -> Any:
        [length] = LENGTH.unpack(await self._output.readexactly(LENGTH.size))
        return pickle.loads(await self._output.readexactly(length))

    def settle(self, number: int, result: GateResult | None) -> None:
        if (waiting := self.pending.pop(number, None)) and not waiting.done():
            waiting.set_result(result)


class Workers:
    def __init__(self, count: int, configure: Callable[[], Gate], concurrency: int) -> None:
        self._count = count
        self._setup = (configure, concurrency)
        self._numbers = itertools.count()
        self._arrivals: deque[float] = deque(maxlen=_RUSH_CALLS)
        self.ready: list[_Worker] = []

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        keepers = [asyncio.create_task(self._keep_one()) for _ in range(self._count)]
        yield
        for keeper in keepers:
            keeper.cancel()
        await asyncio.gather(*keepers, return_exceptions=True)

    async def decide(self, enquiry: Enquiry) -> GateResult | None:
        """None if the caller should judge the case itself.

        Outside a rush it always should, so that what is learnt of a server's window and rate limit is shared.
        """
        self._arrivals.append(now := time.monotonic())
        if not self.ready or len(self._arrivals) < _RUSH_CALLS or now - self._arrivals[0] > _RUSH_SECONDS:
            return None
        worker, number = min(self.ready, key=lambda one: len(one.pending)), next(self._numbers)
        waiting: asyncio.Future[GateResult | None] = asyncio.Future()
        worker.pending[number] = waiting
        worker.send((number, enquiry))
        with suppress(TimeoutError):
            async with asyncio.timeout(enquiry.deadline and enquiry.deadline + _GRACE_SECONDS):
                return await waiting
        return None

    async def _keep_one(self) -> None:
        while True:
            with suppress(asyncio.IncompleteReadError, OSError):
                await self._run_one()
            _log.warning("A judging process has ended. Its cases are judged again, and it will be restarted.")
            await asyncio.sleep(_RESTART_SECONDS)

    async def _run_one(self) -> None:
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", "judgeboard.api.worker", stdin=pipe, stdout=pipe
        )
        worker = _Worker(process)
        try:
            worker.send(self._setup)
            await worker.receive()
            self.ready.append(worker)
            while True:
                worker.settle(*await worker.receive())
        finally:
            self.ready = [one for one in self.ready if one is not worker]
            for number in list(worker.pending):
                worker.settle(number, None)
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
