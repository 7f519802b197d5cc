"""Stored cases, as a bank's own desk sees them."""

from judgeboard.api.metrics import open_by_group
from judgeboard.api.shapes import InboxEntry, InboxPage, InboxQuery, WholeCase
from judgeboard.judges.gate import desk
from judgeboard.judges.gate.provenance import was_returned
from judgeboard.judges.gate.result import GateResult
from judgeboard.storage.database import open_database
from judgeboard.storage.payments.actions import actions_on


def inbox_page(query: InboxQuery) -> InboxPage:
    found = desk.list_inbox(open_database(), group=query.group, after=query.after, limit=query.limit + 1)
    page = [_entry(case) for case in found[: query.limit]]
    waiting = sum(count for group, count in open_by_group().items() if query.group in ("all", group))
    return InboxPage(waiting, page, page[-1].record_id if len(found) > len(page) else None)


def whole_case(record_id: str) -> WholeCase:
    database = open_database()
    case = desk.inbox_case(database, record_id)
    record, actions = case.record, actions_on(database, case.record.id)
    return WholeCase(
        **vars(_entry(case)),
        context=record.grounds.sources,
        transaction=record.grounds.transaction,
        history=record.grounds.history,
        result=GateResult.from_json(record.result),
        returned=record.origin == "live" and was_returned(record, actions),
        erased_at=record.erased_at,
        actions=actions,
    )


def _entry(case: desk.InboxCase) -> InboxEntry:
    record = case.record
    return InboxEntry(
        record_id=record.id,
        created_at=record.created_at,
        reference=record.reference,
        customer=record.customer,
        question=record.question,
        draft=GateResult.from_json(record.result).draft,
        group=case.group,
        why=case.why,
        offered=case.offered,
    )
