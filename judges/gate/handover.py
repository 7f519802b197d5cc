"""Recording truly whether a live call's answer reached its caller, who may stop waiting at any moment."""

from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.provenance import was_returned
from judgeboard.judges.gate.recording import record_of
from judgeboard.judges.gate.result import GateResult
from judgeboard.storage.database import open_database
from judgeboard.storage.payments.actions import actions_on, record_action
from judgeboard.storage.payments.records import Purpose, Record

_NOTED_BY = "the gate"


def record_of_call(
    enquiry: Enquiry,
    result: GateResult,
    *,
    caller_gone: bool,
    key: str | None = None,
    digest: str | None = None,
) -> Record:
    """`key` is the caller's idempotency key, and `digest` the `request_digest` that goes with it."""
    purpose: Purpose = "abandoned" if caller_gone else "call"
    return record_of(enquiry, result, "live", purpose=purpose, idempotency_key=key, request_digest=digest)


def request_digest(enquiry: Enquiry) -> str:
    """The same for a repeat of a call, even with another deadline."""
    parts = (enquiry.question, enquiry.grounds.to_dict(), enquiry.draft, enquiry.reference, enquiry.customer)
    return open_database().digest(*parts)


def note_caller_left(record: Record) -> None:
    """For a caller who went while the record was being written."""
    if record.purpose != "abandoned":
        record_action(open_database(), record, "caller_left", _NOTED_BY)


def note_collected(record: Record) -> None:
    """For a caller who has come back for the answer."""
    database = open_database()
    if not was_returned(record, actions_on(database, record.id)):
        record_action(database, record, "collected", _NOTED_BY)
