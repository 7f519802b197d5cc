"""The dispute record says what a record was, and shows all of its case."""

import pytest

from judgeboard.judges import run_evaluator_loop
from judgeboard.judges.gate.desk import check_answer, close_case
from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.provenance import provenance_of
from judgeboard.judges.gate.recording import decide_and_record, enquiry_in
from judgeboard.pages.components.dispute import dispute_record
from judgeboard.storage.payments.actions import record_action
from judgeboard.storage.payments.records import load_record
from judgeboard.storage.payments.search import Search, find_records
from tests.support.desk import POLICY, by_the_period, escalated
from tests.support.model_server import fail

RETURNED = "returned the final text to the calling system"


@pytest.fixture
def dispute(database, server):
    server.respond = by_the_period
    return lambda key: dispute_record(
        provenance_of(database, load_record(database, key)), "http://console"
    ).decode()


def test_it_shows_the_history_the_labels_and_the_threshold(dispute, server):
    server.script(fail("instant", "Never promise a date."))
    sources = [
        {"text": POLICY, "title": "<Refunds>", "version": "7"},
        {"text": "Never promise a date.", "internal": True},
    ]
    history = [{"role": role, "content": f"Turn {n}"} for n, role in enumerate(["user", "assistant"] * 2)]
    result = run_evaluator_loop(
        "When?",
        sources,
        draft="It is instant.",
        transaction={"status": "paid"},
        history=history,
        judge="ollama:m",
    )
    page = dispute(result.record_id)
    shown = ("&lt;Refunds&gt;, version 7", "Internal:", "Turn 0", "A pass needs 50%", "paid", RETURNED)
    assert [words for words in shown if words not in page] == []
    assert (page.count("<mark>Never promise a date.</mark>"), "<details>" in page) == (2, False)


@pytest.mark.parametrize("purpose", ["check", "retry", "replay", None])
def test_a_reuse_says_what_it_was_and_leads_to_the_live_case(dispute, database, purpose):
    """With no purpose, it is as the first release stored it."""
    case = escalated(reference="T-7")
    enquiry = enquiry_in(load_record(database, case), POLICY)
    again = decide_and_record(
        Gate.configured("ollama:m"), enquiry, "replay", purpose=purpose, leads_to=purpose and case
    )
    page = dispute(again.record_id)
    assert f"This is a {purpose or 'check or retry'}" in page
    assert f'href="http://console/audit?case={case}"' in page
    assert RETURNED not in page
    assert "returned to the caller" not in page
    assert find_records(database, Search(text="T-7"), 1)[0].id == case


def test_an_answer_whose_caller_had_gone_was_not_returned_until_it_was_collected(dispute, database):
    record = load_record(database, escalated())
    record_action(database, record, "caller_left", "HTTP gate")
    assert RETURNED not in dispute(record.id)
    record_action(database, record, "collected", "HTTP gate")
    assert RETURNED in dispute(record.id)


def test_an_erased_case_says_so_and_keeps_its_verdicts(dispute, database, cli):
    case = escalated("Where is Quentin's refund?", customer="C1")
    check_answer(database, Gate.configured("ollama:m"), case, "Quentin, it is instant.")
    close_case(database, case, "Lead", f"Quentin: {POLICY}")
    assert cli("erase", "--customer", "C1", "--yes").status == 0
    page = dispute(case)
    assert [
        words for words in ("was erased on", "Escalated", "✗ Fail", "Closed it") if words not in page
    ] == []
    assert "Quentin" not in page
