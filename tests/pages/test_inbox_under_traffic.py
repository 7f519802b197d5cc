"""A Node program drives the HTTP gate while two leads work the Inbox."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from judgeboard.judges.gate.desk import inbox_case, list_inbox
from judgeboard.storage.chain import verify
from judgeboard.storage.payments.search import Search, record_ids
from tests.conftest import require
from tests.support import processes
from tests.support.desk import by_the_period
from tests.support.gate_service import TOKEN, gate_service
from tests.support.model_server import MAINTENANCE
from tests.support.screens import new_page, press, sees, settle, type_in, visit

ROUNDS = 4


@contextmanager
def bank(folder):
    """Yields the program's input, and a list that holds what the gate acknowledged once the block has ended."""
    told, environment = [], os.environ | {"JUDGEBOARD_API_TOKEN": TOKEN}
    script = ["node", processes.ROOT / "tests/support/bank.mjs"]
    with (
        gate_service(folder, judge="ollama:m") as gate,
        (folder / "told.jsonl").open("w") as output,
        subprocess.Popen(
            [*script, str(gate.base_url).rstrip("/")],
            stdin=subprocess.PIPE,
            stdout=output,
            bufsize=0,
            env=environment,
        ) as caller,
    ):
        yield caller.stdin, told
    assert caller.returncode == 0
    told += map(json.loads, (folder / "told.jsonl").read_text().splitlines())


def held_by(page):
    return parse_qs(urlsplit(page.url).query)["case"][0]


@pytest.mark.browser
def test_nothing_is_lost_while_cases_arrive_and_three_parties_close_them(
    browser, page, console, server, database, tmp_path
):
    require("Node", shutil.which("node"))
    server.respond = lambda call: MAINTENANCE if "judge down" in call.text else by_the_period(call)
    leads, closed = {"Ann": page, "Ben": new_page(browser)}, {}
    with bank(tmp_path) as (to_close, told):
        processes.wait_until(lambda: len(list_inbox(database, group="person")) > 2 * ROUNDS)
        for name, lead in leads.items():
            visit(lead, f"{console}/inbox")
            type_in(lead, "Your name", name)
        for turn in range(ROUNDS):
            typed = {
                name: type_an_answer(lead, f"{name} answers in round {turn}.") for name, lead in leads.items()
            }
            if turn == 1:
                to_close.write(f"{held_by(page)}\n".encode())
                processes.wait_until(lambda: inbox_case(database, held_by(page)).closed)
            for name, lead in sorted(leads.items(), reverse=turn > 2):
                case, answer = typed[name]
                if turn == 2:
                    visit(lead, lead.url)
                assert held_by(lead) == case
                button = lead.get_by_role("button", name="Close the case")
                expect(button.or_(lead.get_by_role("button", name="Next case"))).to_be_visible()
                if button.count():
                    button.click()
                closing = processes.wait_until(lambda case=case: inbox_case(database, case).closed)
                if closing.person == name:
                    closed[case] = answer
                    sees(lead, "is closed. Nothing was sent")
                    lead.wait_for_url(lambda url, case=case: case not in url)
                    settle(lead)
                else:
                    sees(lead, f"{closing.person} has just closed the case that you had open.")
                    sees(lead, f"Your answer was not recorded: {answer}")
                    press(lead, "Next case")
    assert len(closed) == ROUNDS - 1
    closed |= {line["closed"]: line["answer"] for line in told if "closed" in line}
    called = {line["called"]: line["outcome"] for line in told if "called" in line}
    waiting = {one.record.id for one in list_inbox(database, limit=len(called))}
    assert record_ids(database, Search("live")) == list(called)
    assert {case: inbox_case(database, case).closed.detail["answer"] for case in closed} == closed
    assert waiting == {case for case, outcome in called.items() if outcome == "escalated"} - set(closed)
    assert verify(database).fault is None


def type_an_answer(page, answer):
    """In the first case on screen that nobody has closed."""
    box, onward = (
        page.get_by_role("textbox", name="Your answer"),
        page.get_by_role("button", name="Next case"),
    )
    expect(box.or_(onward)).to_be_visible()
    while onward.count():
        press(page, "Next case")
    type_in(page, "Your answer", answer)
    return held_by(page), answer
