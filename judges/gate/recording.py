"""The gate's front door: a result is stored before anyone sees it."""

from collections.abc import Mapping, Sequence
from typing import Any

from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.loop import Gate, OnStage
from judgeboard.judges.gate.result import GateResult
from judgeboard.storage.database import open_database
from judgeboard.storage.errors import InputError
from judgeboard.storage.payments.records import USUAL_PURPOSES, Origin, Purpose, Record, store_records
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
    gate: Gate,
    enquiry: Enquiry,
    origin: Origin,
    on_stage: OnStage = lambda stage: None,
    *,
    purpose: Purpose | None = None,
    leads_to: str | None = None,
) -> GateResult:
    result = gate.decide(enquiry, on_stage)
    store_records(open_database(), [record_of(enquiry, result, origin, purpose=purpose, leads_to=leads_to)])
    return result


def record(decided: Sequence[tuple[Enquiry, GateResult, str | None]], origin: Origin) -> None:
    """Store each enquiry with its result and, for a row of a batch, the key by which it resumes."""
    records = [record_of(enquiry, result, origin, batch_key=key) for enquiry, result, key in decided]
    store_records(open_database(), records)


def record_of(
    enquiry: Enquiry,
    result: GateResult,
    origin: Origin,
    *,
    purpose: Purpose | None = None,
    leads_to: str | None = None,
    batch_key: str | None = None,
    idempotency_key: str | None = None,
    request_digest: str | None = None,
) -> Record:
    return Record(
        id=result.record_id,
        created_at=timestamp(),
        origin=origin,
        outcome=result.outcome,
        judge=result.evaluation.judge,
        question=enquiry.question,
        grounds=enquiry.grounds,
        result=result.to_json(),
        milliseconds=result.milliseconds,
        cost=result.cost,
        reference=enquiry.reference,
        batch_key=batch_key,
        outage=result.outage,
        customer=enquiry.customer,
        purpose=purpose or USUAL_PURPOSES[origin],
        leads_to=leads_to,
        idempotency_key=idempotency_key,
        request_digest=request_digest,
    )


def enquiry_in(record: Record, draft: str | None = None) -> Enquiry:
    """The stored case, to be judged again with `draft`, or else with its own first draft.

    It is checked like any other, since a record from before masking may hold a card number.
    """
    if record.erased_at:
        raise InputError("The text of this case has been erased, so it cannot be judged again.")
    if draft is None:
        draft = GateResult.from_json(record.result).audit[0].output
    grounds = record.grounds
    return Enquiry.checked(
        record.question,
        grounds.sources,
        draft,
        record.reference,
        transaction=grounds.transaction,
        history=grounds.history,
        customer=record.customer,
    )
