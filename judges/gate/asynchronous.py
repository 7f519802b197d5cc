"""The gate for programs that use asyncio."""

import asyncio
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from typing import Any

from judgeboard.judges.deadline import in_background
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.handover import note_caller_left, record_of_call
from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.result import GateResult
from judgeboard.storage.database import open_database
from judgeboard.storage.payments.records import Record, store_records


async def arun_evaluator_loop(
    question: str,
    context: str | Sequence[str | Mapping[str, Any]] | Mapping[str, Any],
    *,
    draft: str | None = None,
    transaction: Any = None,
    history: Sequence[Mapping[str, Any]] | None = None,
    customer: str | None = None,
    deadline: float | None = None,
    judge: str | None = None,
    generator: str | None = None,
    reference: str | None = None,
) -> GateResult:
    """`run_evaluator_loop`, without blocking the event loop. Any number of calls can wait at once.

    If the task is cancelled, the judging still finishes, and its record says that no answer was returned.
    """
    cancelled = threading.Event()

    def call() -> tuple[GateResult, Record]:
        enquiry = Enquiry.checked(
            question,
            context,
            draft,
            reference,
            transaction=transaction,
            history=history,
            customer=customer,
            deadline=deadline,
        )
        result = Gate.configured(judge, generator).decide(enquiry)
        record = record_of_call(enquiry, result, caller_gone=cancelled.is_set())
        store_records(open_database(), [record])
        return result, record

    # A thread for each call: asyncio's own pool has only a few, and a call that queued there would miss its deadline.
    working = in_background(call)
    try:
        result, _ = await asyncio.shield(asyncio.wrap_future(working))
    except asyncio.CancelledError:
        cancelled.set()
        working.add_done_callback(_note_unreturned)
        raise
    return result


def _note_unreturned(finished: Future[tuple[GateResult, Record]]) -> None:
    if not finished.exception():
        threading.Thread(target=note_caller_left, args=(finished.result()[1],)).start()
