"""Listing, checking and closing escalated cases, and marking verdicts, for the console and the HTTP gate alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from judgeboard.judges.errors import Cause
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.loop import Gate, OnStage
from judgeboard.judges.gate.recording import decide_and_record, enquiry_in, record_of
from judgeboard.judges.gate.result import GateResult, Stage
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import checked_name, checked_text
from judgeboard.storage.masking import masked
from judgeboard.storage.payments import actions
from judgeboard.storage.payments.actions import FOR_A_PERSON, Action, actions_on, record_action
from judgeboard.storage.payments.records import Record, load_record, store_records
from judgeboard.storage.payments.search import records_leading_to

GROUPS = (FOR_A_PERSON, *(cause.value for cause in Cause if cause.is_outage))
RESUMER = "judgeboard gate --resume"
_SAME_GROUNDS = ("check", "retry", "resume")
"""A replay may have been judged against another policy, so its verdict says nothing of the case."""


class NoSuchCase(InputError):
    pass


class CaseConflict(InputError):
    """The case is not in a state that allows this."""


class AnswerFailed(CaseConflict):
    """These very words were judged Fail, so closing with them must be confirmed."""


@dataclass(frozen=True)
class InboxCase:
    record: Record
    group: str | None
    """One of `GROUPS` while the case is open."""
    retried: GateResult | None
    closed: Action | None

    @property
    def is_open(self) -> bool:
        return self.group is not None

    @property
    def outage(self) -> str | None:
        return None if self.group == FOR_A_PERSON else self.group

    @property
    def why(self) -> str:
        """Why a person must answer."""
        again = self.retried and self.retried.escalation
        return again or GateResult.from_json(self.record.result).escalation or ""

    @property
    def offered(self) -> str | None:
        """The checked answer that a retry produced."""
        return self.retried.answer if self.retried and self.retried.outcome != "escalated" else None


@dataclass(frozen=True)
class Judged:
    record_id: str
    stage: Stage


def list_inbox(
    database: Database, *, group: str = "all", after: str | None = None, limit: int = 50
) -> list[InboxCase]:
    """Oldest first. `after` is the last id seen, so that paging skips nothing while other cases close."""
    if group not in ("all", *GROUPS):
        raise InputError(f"The group must be one of all, {', '.join(GROUPS)}.")
    if after:
        _stored(database, after)
    records = actions.open_cases(database, None if group == "all" else group, limit, after=after)
    return [_as_case(database, record) for record in records]


def inbox_case(database: Database, record_id: str) -> InboxCase:
    return _as_case(database, _stored(database, record_id))


def _as_case(database: Database, record: Record) -> InboxCase:
    group = actions.group_of(database, record.id)
    latest = {action.action: action for action in actions_on(database, record.id)}
    retry = load_record(database, latest["retried"].detail["check"]) if "retried" in latest else None
    retried = GateResult.from_json(retry.result) if retry and not retry.erased_at else None
    return InboxCase(record, None if "closed" in latest else group, retried, latest.get("closed"))


def _stored(database: Database, record_id: str) -> Record:
    if record := load_record(database, checked_name(record_id, "The id")):
        return record
    raise NoSuchCase("No case has that id.")


def _readable(database: Database, record_id: str) -> Record:
    record = _stored(database, record_id)
    if record.erased_at:
        raise CaseConflict("The text of this case has been erased.")
    return record


def _as_kept(record: Record, answer: str) -> str:
    """Masked as it is for a check, so that a verdict is found again by its words."""
    if not checked_text(answer, "The answer").strip():
        raise InputError("Write the answer first.")
    return enquiry_in(record, masked(checked_text(answer.strip(), "The answer"))).draft or ""


def check_answer(
    database: Database, gate: Gate, record_id: str, answer: str, on_stage: OnStage = lambda stage: None
) -> GateResult:
    """Judge a person's answer to a case as it stands, with no rewrite."""
    record = _readable(database, record_id)
    enquiry, judging = enquiry_in(record, _as_kept(record, answer)), replace(gate, rewrites=0)
    return decide_and_record(judging, enquiry, "replay", on_stage, purpose="check", leads_to=record.id)


def verdict_on(database: Database, record: Record, answer: str) -> Judged | None:
    """The latest verdict on these very words, from the case itself, a retry or a check.

    A judge's error counts only when there is no verdict, so that it cannot hide a Fail.
    """
    tries = [one for one in records_leading_to(database, record.id) if one.purpose in _SAME_GROUNDS]
    words = _as_kept(record, answer).split()
    found = [
        Judged(one.id, stage)
        for one in (record, *sorted(tries, key=lambda one: one.created_at))
        for text, stage in _verdicts(GateResult.from_json(one.result))
        if masked(text).split() == words
    ]
    return max(reversed(found), key=lambda one: one.stage.verdict != "error", default=None)


def _verdicts(result: GateResult) -> Iterator[tuple[str, Stage]]:
    return ((written.output or "", stage) for written, stage in pairwise(result.audit) if stage.verdict)


def close_case(
    database: Database, record_id: str, person: str, answer: str, *, despite_fail: bool = False
) -> Action:
    """Record the answer that a person has sent. Repeating the same closing is harmless."""
    record = _readable(database, record_id)
    answer = _as_kept(record, answer)
    person, case = checked_name(person, "Your name"), _as_case(database, record)
    if not (closing := case.closed):
        if not case.is_open:
            raise CaseConflict("This case is not in the Inbox, which holds escalated live cases.")
        judged = verdict_on(database, record, answer)
        if judged and judged.stage.verdict == "fail" and not despite_fail:
            raise AnswerFailed(f"This answer was judged Fail. {judged.stage.reason}")
        checked = {"check": judged.record_id, "verdict": judged.stage.verdict} if judged else {}
        closing = record_action(database, record, "closed", person, answer=answer, **checked)
    if (closing.person, closing.detail["answer"]) != (person, answer):
        raise CaseConflict(f"{closing.person} has already closed this case. Your answer was not recorded.")
    return closing


def mark_verdict(
    database: Database, record_id: str, person: str, *, right: bool, stage: int | None = None
) -> Action:
    """`stage` is an index into the result's `audit`. By default it is the verdict on the draft."""
    record = _readable(database, record_id)
    if not (markable := markable_stages(GateResult.from_json(record.result))):
        raise CaseConflict("The judge gave no verdict on this case, so there is none to mark.")
    stage = markable[0] if stage is None else stage
    if stage not in markable:
        raise InputError(f"The stage must be a verdict in the audit: {' or '.join(map(str, markable))}.")
    return record_action(database, record, "marked", person, stage=stage, right=right)


def markable_stages(result: GateResult) -> list[int]:
    return [index for index, stage in enumerate(result.audit) if stage.verdict in ("pass", "fail")]


def record_resumed(database: Database, resumed: Sequence[tuple[str, Enquiry, GateResult, str]]) -> None:
    """Store each (live id, enquiry, result, batch key) as a retry of its case, so that it is counted once.

    The batch's caller is given the new answer, so an answer closes the case.
    """
    retries = [
        record_of(enquiry, result, "replay", purpose="resume", leads_to=live_id, batch_key=key)
        for live_id, enquiry, result, key in resumed
    ]
    store_records(database, retries)
    for live_id, _, result, _ in resumed:
        if not result.outage:
            record, check = _stored(database, live_id), result.record_id
            record_action(database, record, "retried", RESUMER, check=check)
            if result.outcome != "escalated":
                record_action(
                    database, record, "closed", RESUMER, answer=result.answer, check=check, verdict="pass"
                )
