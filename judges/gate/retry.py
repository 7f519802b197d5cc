"""Judging again the cases that an outage escalated."""

from judgeboard.judges.batch import Progress
from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.recording import enquiry_in, record_of
from judgeboard.judges.gate.rerun import Rerun, run_all
from judgeboard.storage.database import Database
from judgeboard.storage.payments.actions import group_of, open_cases, record_action
from judgeboard.storage.payments.records import Record


def retry_outage(database: Database, outage: str, gate: Gate, person: str, progress: Progress) -> str:
    """Each case stays open, now with a checked answer to send: the customer has only had the holding message."""

    def is_waiting(record: Record) -> bool:
        """A lead may close a case, or it may be erased, while the retry runs."""
        return group_of(database, record.id) == outage

    def retry(record: Record) -> Rerun | None:
        if not is_waiting(record):
            return None
        result = gate.decide(enquiry := enquiry_in(record))

        def note() -> None:
            if not result.outage and is_waiting(record):
                record_action(database, record, "retried", person, check=result.record_id)

        return Rerun(
            result, [record_of(enquiry, result, "replay", purpose="retry", leads_to=record.id)], note
        )

    tally = run_all(database, gate, retry, open_cases(database, outage), progress)
    unjudged = f" {tally.failed:,} of them could not be judged." * bool(tally.failed)
    return f"The cases are now under Waiting for a person.{unjudged}"
