"""The gate's front door: a result is stored before anyone sees it."""

from collections.abc import Mapping, Sequence
from typing import Any

from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.loop import Gate, OnStage
from judgeboard.judges.gate.result import GateResult
from judgeboard.storage.database import open_database
from judgeboard.storage.payments.records import Origin, Record, store_records
from judgeboard.storage.schema import timestamp


def run_evaluator_loop(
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
    """Check a support answer against `context`, rewrite it once if it is wrong, and store the audit trail.

    With no `draft`, one is generated. Send the customer `result.answer` whatever the outcome: on
    `escalated` it is the holding message. `reference` is your own id, by which the case can be found.
    A judge's failure escalates. Raises InputError on bad arguments or settings, and StorageError if the
    trail cannot be stored.
    """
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
    return decide_and_record(Gate.configured(judge, generator), enquiry, "live")


def decide_and_record(
    gate: Gate, enquiry: Enquiry, origin: Origin, on_stage: OnStage = lambda stage: None
) -> GateResult:
    result = gate.decide(enquiry, on_stage)
    record([(enquiry, result, None)], origin)
    return result


def record(decided: Sequence[tuple[Enquiry, GateResult, str | None]], origin: Origin) -> None:
    """Store each enquiry with its result and, for a row of a batch, the key by which it resumes."""
    rows = []
    for enquiry, result, batch_key in decided:
        stored = Record(
            id=result.record_id,
            created_at=timestamp(),
            origin=origin,
            outcome=result.outcome,
            judge=result.evaluation.judge,
            question=enquiry.question,
            context=enquiry.context,
            result=result.to_json(),
            milliseconds=result.milliseconds,
            cost=result.cost,
            reference=enquiry.reference,
            batch_key=batch_key,
            outage=result.outage,
        )
        words = [enquiry.question, enquiry.context, *(stage.output or "" for stage in result.audit)]
        rows.append((stored, "\n".join(words)))
    store_records(open_database(), rows)
