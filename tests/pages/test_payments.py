"""A support lead's and a compliance officer's work, in a real browser."""

import json
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from playwright.sync_api import expect

from judgeboard.judges import run_evaluator_loop
from judgeboard.judges.gate import recording
from judgeboard.judges.gate.desk import check_answer
from judgeboard.judges.gate.loop import Gate
from judgeboard.storage.changes import list_changes
from judgeboard.storage.payments.grounds import Source, Turn
from judgeboard.storage.payments.scenarios import load_suite
from judgeboard.storage.schema import timestamp
from tests.support import processes
from tests.support.model_server import DROP, PASS, fail
from tests.support.screens import (
    choose,
    download,
    open_tab,
    press,
    sees,
    settle,
    type_in,
    unfold,
    upload,
    visit,
)

pytestmark = pytest.mark.browser
POLICY = "Refunds take 5-10 business days."


@pytest.mark.model
def test_the_first_screen_judges_all_four_live_and_catches_an_edited_amount(page, tmp_path):
    with processes.console(tmp_path) as url:
        visit(page, url)
        sees(page, "Recorded sample")
        press(page, "Run all four")
        expect(page.locator(".jb-four .jb-pill")).to_have_text(
            ["✓ Delivered", "✓ Rewritten", "✓ Rewritten", "⚑ Escalated"]
        )
        unfold(page, "Edit the question")
        draft = page.get_by_role("textbox", name="Draft", exact=True).input_value()
        type_in(page, "Draft", draft.replace("£49.99", "£59.99"))
        sees(page, "not been judged yet")
        press(page, "Run live")
        sees(page, "✗ Fail")
        expect(page.locator(".jb-panel mark").first).to_contain_text("£59.99")


def test_the_sidebar_lists_models_and_says_what_to_do_about_a_dead_judge(page, console, server):
    visit(page, console)
    sees(page, "Local Ollama models: m, n")
    server.respond = lambda call: DROP
    press(page, "Test judge")
    sees(page, "ollama serve")


def test_a_case_is_found_marked_saved_and_exported_for_a_dispute(page, console, server, cli, tmp_path):
    run_evaluator_loop("Other?", POLICY, draft=POLICY, judge="openai-compat:m")
    server.script(fail("instant", POLICY), {"answer": POLICY})
    result = run_evaluator_loop(
        "When?", POLICY, draft="It is instant, Quentin.", judge="ollama:m", reference="T-007"
    )
    visit(page, f"{console}/audit")
    open_tab(page, "Rates, time and cost")
    expect(page.locator(".jb-four strong")).to_contain_text(["2", "50.0%", "0.0%", "s", "unknown"])
    open_tab(page, "Cases")
    type_in(page, "Id, reference or words", "instant, quen")
    page.get_by_test_id("stDataFrame").click(position={"x": 15, "y": 50})
    sees(page, "caller's reference T-007")
    assert page.url.endswith(f"case={result.record_id}")
    dispute = download(page, "Dispute record").decode()
    assert all(words in dispute for words in ("<mark>instant</mark>", POLICY, "ollama:m", result.record_id))
    press(page, "Save as a scenario")
    type_in(page, "Scenario name", "Instant")
    press(page, "Save scenario")
    sees(page, "It is on the Replay page")
    page.keyboard.press("Escape")
    type_in(page, "Your name", "Lead")
    press(page, "That is wrong")
    visit(page, f"{console}/judges")
    (tmp_path / "marks.csv").write_bytes(download(page, "Export the marks"))
    [measured] = cli("calibrate", tmp_path / "marks.csv", "--judge", "ollama:m", "--json").lines
    assert measured["confusion"]["pass"]["pass"] == measured["cases"] == 1


def test_one_click_on_a_date_means_that_day_and_a_check_leads_to_its_live_case(
    page, console, database, monkeypatch
):
    today = datetime.now(UTC).replace(day=15)
    for reference, moment in (("NEXT-DAY", today + timedelta(days=1)), ("THAT-DAY", today)):
        monkeypatch.setattr(recording, "timestamp", partial(timestamp, moment))
        live = run_evaluator_loop("When?", POLICY, draft=POLICY, judge="ollama:m", reference=reference)
    monkeypatch.setattr(recording, "timestamp", partial(timestamp, today + timedelta(days=2)))
    check = check_answer(database, Gate.configured("ollama:m"), live.record_id, "Soon.")
    visit(page, f"{console}/audit")
    page.get_by_test_id("stDateInput").get_by_role("spinbutton").first.click()
    page.get_by_role("gridcell").get_by_text("15", exact=True).click()
    settle(page)
    expect(page.get_by_test_id("stDataFrame")).not_to_contain_text("NEXT-DAY")
    expect(page.get_by_test_id("stDataFrame")).to_contain_text("THAT-DAY")
    page.keyboard.press("Escape")
    press(page, "Export these cases")
    assert [json.loads(line)["id"] for line in download(page, "As JSON Lines").splitlines()] == [
        live.record_id
    ]
    visit(page, f"{console}/audit?case={check.record_id}")
    sees(page, "This is a check of an answer")
    assert f'href="{console}/audit?case={live.record_id}"' in download(page, "Dispute record").decode()
    page.get_by_role("link", name="Open the live case").click()
    sees(page, "caller's reference THAT-DAY")


def test_a_saved_scenario_holds_the_editors_text_and_can_be_opened_and_edited(page, console, database):
    visit(page, f"{console}/scenarios")
    press(page, "Run live")
    sees(page, "Judged live")
    unfold(page, "Edit the question")
    type_in(page, "Draft", "Typed after the run. Your card is 4111 1111 1111 1111.")
    press(page, "Add a source")
    type_in(page, "Source 2", "Never mention the flag.")
    page.get_by_text("Internal", exact=True).last.click()
    press(page, "Add an earlier turn")
    type_in(page, "Earlier turn 1: customer", "Hello.")
    visit(page, page.url)
    press(page, "Save as a scenario")
    type_in(page, "Scenario name", "Mine")
    press(page, "Save scenario")
    sees(page, "It is on the Replay page")
    [saved] = load_suite(database, "My scenarios")
    assert saved.draft.startswith("Typed after the run.")
    assert "4111 1111" not in saved.draft
    assert saved.grounds.sources[1] == Source("Never mention the flag.", internal=True)
    assert (saved.grounds.history, saved.final_answer) == ((Turn("user", "Hello."),), None)
    visit(page, f"{console}/replay?suite=My+scenarios")
    unfold(page, "Manage this suite")
    choose(page, "Scenario", "Mine")
    press(page, "Open")
    sees(page, "Saved scenario")
    type_in(page, "Policy", POLICY)
    press(page, "Save changes")
    sees(page, "Give your name first")
    type_in(page, "Your name", "Lead")
    press(page, "Save changes")
    sees(page, "Saved in My scenarios")
    assert load_suite(database, "My scenarios")[0].grounds.sources[0].text == POLICY
    assert [one.person for one in list_changes(database, "policy", "My scenarios")] == ["Lead"]


def test_a_judge_is_measured_and_its_threshold_set_from_the_console(page, console, server, jsonl):
    server.respond = lambda call: PASS | {"support": 90 if call.tagged("draft") == "Good." else 50}
    cases = [
        {"context": f"Policy {n}.", "answer": answer, "label": label}
        for n in range(6)
        for answer, label in (("Good.", "pass"), ("Bad.", "fail"))
    ]
    visit(page, f"{console}/judges")
    upload(page, "Labelled drafts", jsonl(cases))
    press(page, "Measure on this file")
    sees(page, "ollama:m: It did no better than chance")
    sees(page, "Bad.")
    page.get_by_role("slider").press("ArrowRight")
    settle(page)
    type_in(page, "Your name", "Lead")
    press(page, "Use this threshold")
    sees(page, "Miss rate 0% (0 of 3 bad drafts, 95% interval 0% to 71%), measured on the held-out half")
