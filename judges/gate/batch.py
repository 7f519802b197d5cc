"""Many enquiries through the gate."""

import hashlib
import json
from collections.abc import Iterator, Sequence

from judgeboard.judges.batch import Progress, no_progress, run_batch
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.gate.closed import closed_by
from judgeboard.judges.gate.desk import record_resumed
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.loop import UNWRITTEN, Gate
from judgeboard.judges.gate.recording import record
from judgeboard.judges.gate.result import GateResult
from judgeboard.storage.database import open_database
from judgeboard.storage.payments.actions import spoiled_records
from judgeboard.storage.payments.records import Origin, settled_results


def gate_batch(
    gate: Gate,
    enquiries: Sequence[Enquiry],
    origin: Origin,
    *,
    concurrency: int,
    resume: bool = False,
    progress: Progress = no_progress,
) -> Iterator[GateResult]:
    """One stored result for each enquiry, in order.

    With `resume`, rows already settled are not judged again. A row that an outage put in the Inbox is stored
    as a retry of that case, so that it is counted once.
    """
    keys = [_batch_key(gate, origin, index, enquiry) for index, enquiry in enumerate(enquiries)]
    settled = settled_results(open_database(), keys) if resume else {}
    spoiled = spoiled_records(open_database(), keys) if resume and origin == "live" else {}
    ready = {index: GateResult.from_json(settled[key]) for index, key in enumerate(keys) if key in settled}
    done, handed_over = len(ready), 0
    todo = [index for index in range(len(enquiries)) if index not in ready]
    for group in _decisions(gate, enquiries, todo, concurrency):
        decided = [(enquiries[index], result, keys[index]) for index, result in group]
        if new := [row for row in decided if row[2] not in spoiled]:
            record(new, origin)
        if retried := [(spoiled[row[2]], *row) for row in decided if row[2] in spoiled]:
            record_resumed(open_database(), retried)
        ready.update(group)
        done += len(group)
        progress(done, len(enquiries))
        while handed_over in ready:
            yield ready.pop(handed_over)
            handed_over += 1
    yield from (ready[index] for index in sorted(ready))


def _decisions(
    gate: Gate, enquiries: Sequence[Enquiry], todo: list[int], concurrency: int
) -> Iterator[list[tuple[int, GateResult]]]:
    order = _by_shared_opening(enquiries, todo)
    untried = dict.fromkeys(order)
    try:
        if todo:
            gate.judge.prepare()
        for group in run_batch(lambda index: gate.decide(enquiries[index]), order, concurrency, failure_of):
            for index, _ in group:
                del untried[index]
            yield group
    except JudgeError as down:
        closed = closed_by(gate, down)
        yield [(index, closed.decide(enquiries[index])) for index in untried]


def _by_shared_opening(enquiries: Sequence[Enquiry], todo: list[int]) -> list[int]:
    """Rows go together by policy, then by transaction and question, so that a server reads each once."""
    first_seen: dict[tuple[str, ...], int] = {}

    def place(index: int) -> list[int]:
        context, question = enquiries[index].grounds.text, enquiries[index].question
        openings = (context[:200],), (context,), (context, question)
        return [first_seen.setdefault(opening, index) for opening in openings]

    return sorted(todo, key=place)


def failure_of(result: GateResult) -> tuple[Cause | None, str]:
    return result.failure, (result.audit[-1].reason or "").removeprefix(UNWRITTEN)


def _batch_key(gate: Gate, origin: str, index: int, enquiry: Enquiry) -> str:
    """Stored records hold these keys, so what goes into one must not change. A deadline may be raised."""
    case: dict[str, object] = {
        "question": enquiry.question,
        "context": enquiry.grounds.text,
        "draft": enquiry.draft,
        "reference": enquiry.reference,
    }
    optional = {"customer": enquiry.customer, "history": [vars(turn) for turn in enquiry.grounds.history]}
    case |= {name: value for name, value in optional.items() if value}
    parts = [gate.judge.name, gate.writer.name, gate.rewrites, origin, index, case]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
