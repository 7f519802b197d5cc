"""The Inbox, in a real browser, while the queue changes under the lead."""

import pytest
from playwright.sync_api import expect

from judgeboard.judges.gate import desk
from judgeboard.storage.chain import verify
from judgeboard.storage.payments.actions import open_case_counts
from judgeboard.storage.payments.unsaved import begun_by_others
from tests.support.desk import POLICY, by_the_period, escalated, live
from tests.support.model_server import DROP
from tests.support.processes import wait_until
from tests.support.screens import choose, new_page, press, sees, settle, type_in, visit

pytestmark = pytest.mark.browser


@pytest.fixture(autouse=True)
def _judge(server):
    server.respond = by_the_period


def answer_box(page):
    return page.get_by_role("textbox", name="Your answer")


def during_an_outage(server):
    server.respond = lambda call: DROP
    case = live(POLICY)
    server.respond = by_the_period
    return case


def test_a_case_past_page_one_is_held_through_arrivals_closings_an_outage_and_a_reload(
    page, console, server, database
):
    ids = [escalated(f"Question {number}?") for number in range(52)]
    visit(page, f"{console}/inbox")
    type_in(page, "Your name", "Lead")
    choose(page, "Showing", "51 to 100")
    assert page.url.endswith(f"case={ids[50]}")
    answer_box(page).press_sequentially("Typed, and never left.")
    wait_until(
        lambda: any(one.text.endswith("left.") for one in begun_by_others(database, f"case:{ids[50]}", ""))
    )
    desk.close_case(database, ids[0], "Colleague", POLICY)
    page.reload()
    expect(answer_box(page)).to_have_value("Typed, and never left.")
    answer_box(page).fill("Typed again.")
    escalated("A newcomer?"), during_an_outage(server), desk.close_case(database, ids[1], "Colleague", POLICY)
    press(page, "Close the case")
    sees(page, "is closed")
    closing = desk.inbox_case(database, ids[50]).closed
    assert (closing.person, closing.detail["answer"]) == ("Lead", "Typed again.")
    assert page.url.endswith(f"case={ids[51]}")
    expect(answer_box(page)).to_have_value("")


def test_a_colleagues_retry_never_replaces_a_typed_answer_and_a_fail_asks_first(
    page, browser, console, server, database
):
    case, colleague = during_an_outage(server), new_page(browser)
    for name, lead in (("Lead", page), ("Colleague", colleague)):
        visit(lead, f"{console}/inbox")
        type_in(lead, "Your name", name)
    press(colleague, "Retry them")
    sees(colleague, "now under Waiting for a person")
    expect(answer_box(colleague)).to_have_value(POLICY)
    answer_box(page).press_sequentially("It is instant.")
    press(page, "Have it judged")
    expect(page.locator(".jb-panel", has_text="Your answer")).to_contain_text("✗ Fail")
    sees(page, "The retry's checked answer")
    expect(answer_box(page)).to_have_value("It is instant.")
    press(page, "Close the case")
    sees(page, "Close the case with it all the same?")
    assert desk.inbox_case(database, case).is_open
    press(page, "Yes, close it anyway")
    sees(page, "No live case is waiting")
    assert desk.inbox_case(database, case).closed.detail["answer"] == "It is instant."
    assert (open_case_counts(database), verify(database).fault) == ({}, None)


def test_a_click_never_closes_another_case_when_a_colleague_was_quicker(page, browser, console, database):
    escalated("First?"), escalated("Second?")
    leads = {"Quick": new_page(browser), "Slow": page}
    for name, lead in leads.items():
        visit(lead, f"{console}/inbox")
        type_in(lead, "Your name", name)
        type_in(lead, "Your answer", f"{name} answer")
    sees(page, "Quick began an answer")
    for lead in leads.values():
        press(lead, "Close the case")
    page.reload()
    sees(page, "Quick has just closed the case that you had open. Your answer was not recorded: Slow answer")
    assert open_case_counts(database) == {None: 1}
    press(page, "Next case")
    sees(page, "Second?")


def test_a_refused_closing_says_why_and_keeps_the_answer_through_a_change_of_page(page, console):
    escalated()
    visit(page, f"{console}/inbox")
    answer_box(page).fill("Not yet signed.")
    press(page, "Close the case")
    sees(page, "Your name is blank")
    answer_box(page).fill("Left at once.")
    for screen in ("Audit", "Inbox"):
        page.get_by_role("link", name=screen).click()
        settle(page)
    expect(answer_box(page)).to_have_value("Left at once.")
