"""What a stored record was: a caller's live case, or a check, retry, replay or trial that reused one."""

from collections.abc import Sequence
from dataclasses import dataclass

from judgeboard.storage.database import Database
from judgeboard.storage.payments.actions import Action, actions_on
from judgeboard.storage.payments.records import Record, load_record
from judgeboard.storage.payments.search import Search, find_records, records_leading_to

ORIGINS = {"live": "Live", "replay": "Checks and replays", "sample": "Recorded sample"}
_NOT_SENT = "Its text was not returned to any caller, and no customer was given it by this call."
_PURPOSES = {
    "check": ("Check", f"This is a check of an answer that a person wrote in the Inbox. {_NOT_SENT}"),
    "retry": ("Retry", f"This is a retry of a case that an outage had escalated. {_NOT_SENT}"),
    "resume": ("Retry", "This is a retry by gate --resume, after an outage."),
    "replay": ("Replay", f"This is a replay, run to try a policy or a judge. {_NOT_SENT}"),
    "trial": ("Trial", f"This is a trial from the Scenarios page. {_NOT_SENT}"),
}
_UNLINKED = f"This is a check or retry of a live case. {_NOT_SENT}"


@dataclass(frozen=True)
class Provenance:
    record: Record
    actions: list[Action]
    live: Record | None
    """The live case whose text this record reused."""
    reuses: list[Record]
    """The checks, retries and replays that reused this record's text."""

    @property
    def returned(self) -> bool:
        return was_returned(self.record, self.actions)

    @property
    def statement(self) -> str:
        if self.record.origin == "sample":
            return f"This is a recorded sample about a fictional customer. {_NOT_SENT}"
        if self.returned:
            again = f"{_PURPOSES['resume'][1]} " * (self.record.purpose == "resume")
            return (
                f"{again}Judgeboard returned the final text to the calling system, "
                "and does not itself contact the customer."
            )
        if self.record.origin == "live":
            return "The final text was not returned: the caller had gone before it was ready."
        return _UNLINKED if self.live and not self.record.leads_to else _PURPOSES[self.record.purpose][1]


def was_returned(record: Record, actions: Sequence[Action]) -> bool:
    """Whether a calling system was given the final text."""
    if record.origin != "live":
        return record.purpose == "resume"
    delivery = [one.action for one in actions if one.action in ("caller_left", "collected")]
    return delivery[-1] == "collected" if delivery else record.purpose != "abandoned"


def kind_of(record: Record) -> str:
    if record.origin == "replay":
        return _PURPOSES[record.purpose][0]
    return ORIGINS[record.origin]


def provenance_of(database: Database, record: Record) -> Provenance:
    reuses = records_leading_to(database, record.id)
    return Provenance(record, actions_on(database, record.id), _live_case(database, record), reuses)


def _live_case(database: Database, record: Record) -> Record | None:
    if record.leads_to:
        found = load_record(database, record.leads_to)
        return found if found and found.origin == "live" else None
    if record.origin != "replay" or record.erased_at or not (words := record.reference or record.question):
        return None
    # A check or retry from before schema 0002 has no link, but repeats its case word for word.
    same = (record.reference, record.question, record.grounds)
    return next(
        (
            one
            for one in find_records(database, Search("live", words, "escalated"), 50)
            if (one.reference, one.question, one.grounds) == same and one.created_at <= record.created_at
        ),
        None,
    )
