"""One gate call from arrival to answer: its turn, its one record, and whether its caller is still there."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar
from weakref import WeakValueDictionary

from starlette.requests import ClientDisconnect

from judgeboard.api.current import CurrentGate
from judgeboard.api.metrics import Metrics
from judgeboard.api.readiness import Readiness
from judgeboard.api.recorder import Recorder
from judgeboard.api.refusals import Refusal
from judgeboard.api.turns import Turns
from judgeboard.api.workers import Workers
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.gate.closed import closed_by
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.handover import note_caller_left, note_collected, record_of_call, request_digest
from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.result import GateResult
from judgeboard.storage.database import open_database
from judgeboard.storage.payments.records import AlreadyStored, Record, record_with_key

T = TypeVar("T")
IsGone = Callable[[], bool]

_NO_TURN = "The gate was too busy to start on this case before its deadline."


@dataclass(frozen=True)
class Answered:
    record: Record
    is_repeat: bool


@dataclass(frozen=True)
class _Call:
    enquiry: Enquiry
    is_gone: IsGone
    arrived: float


class Service:
    def __init__(self, gate: CurrentGate, turns: Turns, workers: Workers) -> None:
        self._gate = gate
        self.turns = turns
        self.workers = workers
        self.metrics = Metrics(turns, workers)
        self.readiness = Readiness(gate.latest)
        self._recorder = Recorder()
        self._threads = ThreadPoolExecutor(turns.capacity)
        self._keys: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def answer(self, enquiry: Enquiry, key: str | None, is_gone: IsGone) -> Answered:
        """The stored record. Raises ClientDisconnect if there is nobody to give it to."""
        call = _Call(enquiry, is_gone, time.monotonic())
        with self.turns.admitted():
            if key is None:
                return await self._answer_anew(call)
            async with self._keys.setdefault(key, asyncio.Lock()):  # A retry waits for the first try.
                first, digest = await self._in_thread(
                    lambda: (record_with_key(open_database(), key), request_digest(enquiry))
                )
                try:
                    if first is None:
                        return await self._answer_anew(call, key, digest)
                except AlreadyStored as stored:  # By another process.
                    first = stored.record
                return await self._repeat(call, first, digest)

    async def with_judge(self, work: Callable[[Gate], T]) -> T:
        """Other work that calls the judge waits in the same queue."""
        with self.turns.admitted():
            async with self.turns.turn(self._gate.latest.seconds) as in_time:
                return await self._in_thread(lambda: work(self._gate_if(in_time)))

    async def _answer_anew(self, call: _Call, key: str | None = None, digest: str | None = None) -> Answered:
        result = await self._decide(call)
        self.readiness.observe(result)
        self.metrics.count_spending(result)
        record = record_of_call(call.enquiry, result, caller_gone=call.is_gone(), key=key, digest=digest)
        await self._recorder.store(record)
        self.metrics.count_call(result, time.monotonic() - call.arrived)
        if call.is_gone():
            await self._in_thread(lambda: note_caller_left(record))
            raise ClientDisconnect
        return Answered(record, is_repeat=False)

    async def _decide(self, call: _Call) -> GateResult:
        ends = call.arrived + (call.enquiry.deadline or self._gate.latest.seconds)

        def left() -> float:
            """Time in the queue counts against the deadline."""
            return max(round(ends - time.monotonic(), 2), 0.01)

        async with self.turns.turn(left()) as in_time:
            if call.is_gone():
                raise ClientDisconnect
            if in_time and (result := await self.workers.decide(replace(call.enquiry, deadline=left()))):
                return result
            enquiry = replace(call.enquiry, deadline=left())
            return await self._in_thread(lambda: self._gate_if(in_time).decide(enquiry))

    async def _repeat(self, call: _Call, first: Record, digest: str) -> Answered:
        if first.request_digest != digest:
            raise Refusal("key_reused", "This Idempotency-Key was used for a different case. Use a new key.")
        if call.is_gone():
            raise ClientDisconnect
        await self._in_thread(lambda: note_collected(first))
        self.metrics.repeats.inc()
        return Answered(first, is_repeat=True)

    def _gate_if(self, in_time: bool) -> Gate:
        """With no turn in time, a gate that escalates at once, since a customer is waiting."""
        return self._gate() if in_time else closed_by(self._gate.latest, JudgeError(Cause.BUSY, _NO_TURN))

    def _in_thread(self, work: Callable[[], T]) -> Awaitable[T]:
        return asyncio.get_running_loop().run_in_executor(self._threads, work)
