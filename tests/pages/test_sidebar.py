"""Choosing and testing the judge."""

import pytest
from playwright.sync_api import expect

from judgeboard.judges.probe import probe
from tests.support.model_server import DROP, PASS, TRICKLE, Page, Say, fail
from tests.support.screens import choose, sees, settle, type_in, unfold, upload, visit


def sensible(call):
    return fail("never") if "never" in call.tagged("draft") else PASS


@pytest.mark.parametrize(
    ("step", "next_step"),
    [(TRICKLE, "JUDGEBOARD_DEADLINE"), (Say("Bananas."), "larger model"), (PASS, "larger")],
)
def test_a_slow_or_nonsensical_judge_gets_a_next_step(server, monkeypatch, step, next_step):
    monkeypatch.setenv("JUDGEBOARD_DEADLINE", "0.2" if step == TRICKLE else "90")
    server.respond = lambda call: step
    found = probe("ollama:m")
    assert not found.sane
    assert next_step in found.message


def test_a_jurys_error_names_the_member(server):
    server.respond = lambda call: DROP if call.dialect == "openai" else sensible(call)
    found = probe("majority:ollama:m,ollama:n,openai-compat:gone")
    assert not found.reachable
    assert [line.split()[:2] for line in found.message.splitlines()[:2]] == [
        ["ollama:m", "works:"],
        ["ollama:n", "works:"],
    ]
    assert found.message.splitlines()[2].startswith("openai-compat:gone: ")


@pytest.mark.browser
def test_a_chosen_judge_is_tested_by_the_first_click_and_outlives_a_reload(page, console, server, tmp_path):
    server.respond = sensible
    visit(page, f"{console}/replay")
    unfold(page, "Manage this suite")
    (tmp_path / "mine.csv").write_text("name,policy,answer,expected\nOne,A week.,A week.,delivered\n")
    upload(page, "Import a suite", tmp_path / "mine.csv")
    type_in(page, "Into the suite named", "Typed")
    button = page.get_by_role("button", name="Test judge").bounding_box()
    page.get_by_test_id("stSidebar").get_by_role("button", name="Clear all").click()
    sees(page, "Choose a judge in the sidebar")
    choose(page, "Judge", "ollama:n")
    page.get_by_role("option", name="ollama:m").click()
    settle(page)
    page.mouse.click(button["x"] + 20, button["y"] + 10, delay=150)
    sees(page, "ollama:n works")
    sees(page, "mine.csv")
    expect(page.get_by_role("textbox", name="Into the suite named")).to_have_value("Typed")
    page.get_by_role("link", name="Inbox").click()
    sees(page, "No live case is waiting")
    settle(page)
    visit(page, page.url)
    sees(page, "A majority is enough")
    assert "judges=ollama%3An&judges=ollama%3Am" in page.url


@pytest.mark.browser
def test_an_odd_model_list_takes_no_page_down(page, console, server):
    server.pages["/api/tags"] = Page({"models": [{"id": "x"}]})
    visit(page, f"{console}/inbox")
    sees(page, "No live case is waiting")
