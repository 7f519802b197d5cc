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
from judgeboard.api.refusals import Refusal
from judgeboard.api.turns import Turns
from judgeboard.api.workers import Workers
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.gate.closed import closed_by
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.handover import note_caller_left, note_collected, request_digest, store_call
from judgeboard.judges.gate.loop import Gate
from judgeboard.storage.database import open_database
from judgeboard.storage.payments.records import AlreadyStored, Record, record_with_key

T = TypeVar("T")
IsGone = Callable[[], Awaitable[bool]]

_NO_TURN = "The gate was too busy to start on this case before its deadline."


@dataclass(frozen=True)
class Answered:
    record: Record
    is_repeat: bool


class Service:
    def __init__(self, gate: CurrentGate, turns: Turns, workers: Workers) -> None:
        self._gate = gate
        self.turns = turns
        self.workers = workers
        self.metrics = Metrics(turns, workers)
        self.readiness = Readiness(gate.latest)
        self._threads = ThreadPoolExecutor(turns.capacity)
        self._keys: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def answer(self, enquiry: Enquiry, key: str | None, is_gone: IsGone) -> Answered:
        """The stored record. Raises ClientDisconnect if there is nobody to give it to."""
        arrived = time.monotonic()
        with self.turns.admitted():
            if key is None:
                return await self._answer_anew(enquiry, None, is_gone, arrived)
            async with self._keys.setdefault(key, asyncio.Lock()):  # A retry waits for the first try.
                first = await self._in_thread(lambda: record_with_key(open_database(), key))
                try:
                    if first is None:
                        return await self._answer_anew(enquiry, key, is_gone, arrived)
                except AlreadyStored as stored:  # By another process.
                    first = stored.record
                return await self._repeat(first, enquiry, is_gone)

    async def with_judge(self, work: Callable[[Gate], T]) -> T:
        """Other work that calls the judge waits in the same queue."""
        with self.turns.admitted():
            async with self.turns.turn(self._gate.latest.seconds) as in_time:
                return await self._in_thread(lambda: work(self._gate_if(in_time)))

    async def _answer_anew(
        self, enquiry: Enquiry, key: str | None, is_gone: IsGone, arrived: float
    ) -> Answered:
        ends = arrived + (enquiry.deadline or self._gate.latest.seconds)
        async with self.turns.turn(ends - time.monotonic()) as in_time:
            if await is_gone():
                raise ClientDisconnect
            result = (
                await self.workers.decide(_until(ends, enquiry), ends - time.monotonic()) if in_time else None
            )
            result = result or await self._in_thread(
                lambda: self._gate_if(in_time).decide(_until(ends, enquiry))
            )
        self.readiness.observe(result)
        self.metrics.count_spending(result)
        gone = await is_gone()
        record = await self._in_thread(
            lambda: store_call(enquiry, result, caller_gone=gone, idempotency_key=key)
        )
        self.metrics.count_call(result, time.monotonic() - arrived)
        if gone or await is_gone():
            await self._in_thread(lambda: note_caller_left(record))
            raise ClientDisconnect
        return Answered(record, is_repeat=False)

    async def _repeat(self, first: Record, enquiry: Enquiry, is_gone: IsGone) -> Answered:
        if first.erased_at:
            raise Refusal("erased", "This Idempotency-Key belongs to a case whose text has been erased.")
        if first.request_digest != await self._in_thread(lambda: request_digest(enquiry)):
            raise Refusal("key_reused", "This Idempotency-Key was used for a different case. Use a new key.")
        if await is_gone():
            raise ClientDisconnect
        await self._in_thread(lambda: note_collected(first))
        self.metrics.repeats.inc()
        return Answered(first, is_repeat=True)

    def _gate_if(self, in_time: bool) -> Gate:
        """With no turn in time, a gate that escalates at once, since a customer is waiting."""
        return self._gate() if in_time else closed_by(self._gate.latest, JudgeError(Cause.BUSY, _NO_TURN))

    def _in_thread(self, work: Callable[[], T]) -> Awaitable[T]:
        return asyncio.get_running_loop().run_in_executor(self._threads, work)


def _until(ends: float, enquiry: Enquiry) -> Enquiry:
    """Time in the queue counts against the deadline."""
    return replace(enquiry, deadline=max(round(ends - time.monotonic(), 2), 0.01))
