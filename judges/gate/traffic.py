"""Replaying real traffic: which of the answers that customers were given would now be wrong."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any

from judgeboard.judges.batch import Progress
from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.policies import Changes, Policy, policies_in
from judgeboard.judges.gate.recording import enquiry_in, record_of
from judgeboard.judges.gate.rerun import Rerun, run_all
from judgeboard.judges.gate.result import GateResult
from judgeboard.storage.database import Database
from judgeboard.storage.payments.actions import actions_on
from judgeboard.storage.payments.grounds import Grounds
from judgeboard.storage.payments.records import Record, load_record
from judgeboard.storage.payments.replays import store_traffic_verdict, traffic_record_ids
from judgeboard.storage.payments.search import Search, find_records, record_ids
from judgeboard.storage.payments.unsaved import Owner
from judgeboard.storage.sheets import write_sheet

POLICIES_FROM_LATEST = 500
"""How many of the chosen records are read to offer their policies for editing."""


@dataclass(frozen=True)
class Affected:
    """A live case, and the new verdict on the answer that it was given."""

    live: Record
    now: GateResult
    grounds: Grounds
    """With the policy that was tried."""


def live_records(chosen: Mapping[str, Any]) -> Search:
    """`chosen` is as a job's parameters hold it."""
    first, last = (chosen[day] and date.fromisoformat(chosen[day]) for day in ("first_day", "last_day"))
    policy = {"policy_title": chosen["title"], "policy_version": chosen["version"]}
    return Search("live", first_day=first, last_day=last, erased=False, **policy)


def traffic_policies(database: Database, search: Search) -> dict[str, Policy]:
    records = find_records(database, search, POLICIES_FROM_LATEST)
    found = policies_in(
        [(one.grounds, one.customer or one.reference or one.id, Owner(one.id)) for one in records]
    )
    return {
        digest: policy
        for digest, policy in found.items()
        if search.policy_title in (None, policy.source.title)
        and search.policy_version in (None, policy.source.version)
    }


def answer_given(database: Database, record: Record) -> str | None:
    """The gate's answer or, for an escalated case, the one that a person closed it with."""
    if record.erased_at:
        return None
    if record.outcome != "escalated":
        return GateResult.from_json(record.result).answer
    closings = (one.detail["answer"] for one in actions_on(database, record.id) if one.action == "closed")
    return next(closings, None)


def replay_traffic(
    database: Database, job_id: int, search: Search, gate: Gate, changes: Changes, progress: Progress
) -> str:
    judging = replace(gate, rewrites=0)

    def replay(record_id: str) -> Rerun | None:
        # Read only now, since a long replay may outlast an erasure.
        record = load_record(database, record_id)
        if not record or not (answer := answer_given(database, record)):
            return None
        enquiry = enquiry_in(record, answer)
        enquiry = replace(enquiry, grounds=changes.to_grounds(enquiry.grounds))
        result = judging.decide(enquiry)
        note = partial(store_traffic_verdict, database, job_id, result.record_id, result.evaluation.verdict)
        return Rerun(result, [record_of(enquiry, result, "replay", leads_to=record.id)], note)

    tally = run_all(database, gate, replay, record_ids(database, search), progress)
    return f"Left out, with no answer yet: {tally.skipped:,}." * bool(tally.skipped)


def affected_by(database: Database, replay_ids: list[str]) -> list[Affected]:
    replays = (load_record(database, record_id) for record_id in replay_ids)
    return [
        Affected(live, GateResult.from_json(replay.result), replay.grounds)
        for replay in replays
        if replay and (live := load_record(database, replay.leads_to or ""))
    ]


def write_affected(database: Database, job_id: int) -> bytes:
    """A CSV of the answers that would now be wrong, and then of those that could not be judged."""
    replay_ids = [
        one for verdict in ("fail", "error") for one in traffic_record_ids(database, job_id, verdict)
    ]
    rows = (
        [
            *(one.live.customer, one.live.reference, one.live.id, one.live.created_at, one.live.question),
            *(one.now.draft, one.now.evaluation.verdict, one.now.evaluation.reason),
        ]
        for one in affected_by(database, replay_ids)
    )
    headings = ["customer", "reference", "record_id", "created_at", "question", "answer", "verdict", "reason"]
    return write_sheet("csv", headings, rows)
