"""The Inbox's logic, which the console and the HTTP gate share."""

import httpx
import pytest

from judgeboard.judges import run_evaluator_loop
from judgeboard.judges.gate import desk
from judgeboard.judges.gate.loop import Gate
from judgeboard.storage.chain import verify
from judgeboard.storage.errors import InputError
from judgeboard.storage.payments.actions import actions_on, open_case_counts
from judgeboard.storage.payments.records import load_record
from tests.conftest import require
from tests.support import processes
from tests.support.desk import POLICY, by_the_period, escalated, live, run_job
from tests.support.model_server import DROP, MAINTENANCE, Say


@pytest.fixture
def judging(server):
    server.respond = by_the_period
    return server


def retry(database, judge="ollama:m"):
    return run_job(database, "retry", judge, outage="unreachable", person="Lead")


def test_paging_skips_no_case_while_others_close(database, judging):
    ids = [escalated() for _ in range(4)]
    first = desk.list_inbox(database, limit=2)
    for case in first:
        desk.close_case(database, case.record.id, "Lead", POLICY)
    assert [one.record.id for one in desk.list_inbox(database, after=first[-1].record.id)] == ids[2:]


def test_a_case_is_closed_once_and_repeating_that_closing_is_harmless(database, judging):
    case = escalated()
    closing = desk.close_case(database, case, "Quick", "We refunded card 4111 1111 1111 1111.")
    assert "4111 1111" not in closing.detail["answer"]
    assert desk.close_case(database, case, "Quick", "We refunded card 4111 1111 1111 1111.") == closing
    with pytest.raises(desk.CaseConflict, match="Quick has already closed"):
        desk.close_case(database, case, "Slow", POLICY)
    assert actions_on(database, case) == [closing]


def test_only_an_open_case_is_closed_and_only_a_verdict_is_marked(database, judging):
    delivered = live(POLICY)
    with pytest.raises(desk.NoSuchCase):
        desk.close_case(database, "absent", "Lead", POLICY)
    with pytest.raises(desk.CaseConflict, match="not in the Inbox"):
        desk.close_case(database, delivered, "Lead", POLICY)
    with pytest.raises(InputError, match="must be a verdict"):
        desk.mark_verdict(database, delivered, "Lead", right=True, stage=0)
    assert desk.mark_verdict(database, delivered, "Lead", right=False).detail == {"stage": 1, "right": False}


def test_an_answer_judged_fail_needs_confirming_even_after_a_judge_error(database, judging):
    case, gate = escalated(), Gate.configured("ollama:m")
    check = desk.check_answer(database, gate, case, "It is instant.")
    judging.respond = lambda call: DROP
    desk.check_answer(database, gate, case, "It is instant.")
    with pytest.raises(desk.AnswerFailed):
        desk.close_case(database, case, "Lead", " It is  instant.")
    closing = desk.close_case(database, case, "Lead", "It is instant.", despite_fail=True)
    assert (closing.detail["check"], closing.detail["verdict"]) == (check.record_id, "fail")


@pytest.mark.parametrize("step", [DROP, MAINTENANCE, Say("Bananas.")])
def test_a_retry_in_which_everything_failed_is_not_done(database, server, step):
    server.respond = lambda call: MAINTENANCE
    live(POLICY), live(POLICY)
    assert open_case_counts(database) == {"unreachable": 2}
    server.respond = lambda call: step
    job = retry(database)
    assert job.status == "failed"
    assert job.message.startswith("2 of 2 could not be judged.")


def test_a_retry_keeps_the_whole_case_and_leaves_what_it_could_not_judge_in_its_group(database, server):
    server.respond = lambda call: DROP
    context = [{"text": POLICY, "title": "Refunds", "version": "2"}]
    given = {
        "transaction": {"status": "approved"},
        "history": [{"role": "user", "content": "Hi"}],
        "customer": "C1",
    }
    mended, _ = live(POLICY, context=context, **given), live(POLICY, "Still down?")
    server.respond = lambda call: DROP if "Still down?" in call.text else by_the_period(call)
    assert retry(database).status == "incomplete"
    case = desk.inbox_case(database, mended)
    again = load_record(database, case.retried.record_id)
    assert (case.offered, again.grounds, again.customer) == (POLICY, case.record.grounds, "C1")
    assert open_case_counts(database) == {None: 1, "unreachable": 1}


@pytest.mark.ollama
def test_cases_are_grouped_while_a_real_ollama_is_stopped_and_retried_once_it_is_back(
    database, tmp_path, monkeypatch
):
    require("Ollama", processes.find_ollama())
    monkeypatch.setenv("JUDGEBOARD_REWRITES", "0")
    monkeypatch.setenv("JUDGEBOARD_DEADLINE", "900")
    with processes.real_ollama(tmp_path, "HuggingFaceTB/SmolLM2-135M-Instruct") as (address, _):
        monkeypatch.setenv("OLLAMA_HOST", address)
        # Several threads spin against each other on a busy machine.
        single = {"model": "smol", "from": "smol", "stream": False, "parameters": {"num_thread": 1}}
        httpx.post(
            f"http://{address}/api/create", json=single, trust_env=False, timeout=120
        ).raise_for_status()
    ids = [run_evaluator_loop("When?", POLICY, draft=POLICY, judge="ollama:smol").record_id for _ in range(2)]
    assert [case.outage for case in desk.list_inbox(database)] == ["unreachable"] * 2
    assert (retry(database, "ollama:smol").status, open_case_counts(database)) == (
        "failed",
        {"unreachable": 2},
    )
    with processes.real_ollama(tmp_path, "HuggingFaceTB/SmolLM2-135M-Instruct") as (address, _):
        monkeypatch.setenv("OLLAMA_HOST", address)
        retry(database, "ollama:smol")
    # So small a model's verdicts mean nothing, but it has answered, and both cases are a person's now.
    assert all(desk.inbox_case(database, one).retried.tokens for one in ids)
    assert (open_case_counts(database), verify(database).fault) == ({None: 2}, None)
