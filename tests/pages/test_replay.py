"""The Replay page, in a real browser."""

import pytest
from playwright.sync_api import expect

from judgeboard.judges.gate.scenarios import SHIPPED_SUITE, changed_from_shipped
from judgeboard.storage.changes import list_changes
from tests.support.desk import FASTER, POLICY, by_the_period, live
from tests.support.screens import choose, download, press, sees, settle, type_in, unfold, upload, visit

pytestmark = pytest.mark.browser


@pytest.fixture(autouse=True)
def _judge(server):
    server.respond = by_the_period


def test_a_change_is_tried_kept_saved_and_accepted(page, console, tmp_path):
    rows = f"name;question;policy;answer;expected\nRight;When?;{POLICY};{POLICY};Delivered\n"
    (tmp_path / "refunds.csv").write_text(f"{rows}Wrong;When?;{POLICY};It takes 2 days.;rewritten\n")
    save = page.get_by_role("button", name="Save this text in the suite")
    visit(page, f"{console}/replay")
    type_in(page, "Your name", "Lead")
    unfold(page, "Manage this suite")
    upload(page, "Import a suite", tmp_path / "refunds.csv")
    for name in ("twin", "refunds"):
        type_in(page, "Into the suite named", name)
        press(page, "Import")
    unfold(page, "Manage this suite")
    choose(page, "Suite", "refunds")
    unfold(page, "Try a change to the policy")
    type_in(page, "Policy text", FASTER)
    expect(save).to_be_disabled()
    press(page, "Replay suite")
    sees(page, "1 of 2 outcomes flipped. Saved answers that are now wrong: 2.")
    sees(page, "Flipped from delivered")
    choose(page, "Suite", "twin")
    type_in(page, "Policy text", FASTER)
    expect(save).to_be_disabled()
    visit(page, f"{console}/replay?suite=refunds")
    unfold(page, "Try a change to the policy")
    expect(page.get_by_role("textbox", name="Policy text")).to_have_value(FASTER)
    press(page, "Save this text in the suite")
    sees(page, "The policy is saved")
    type_in(page, "Policy text", f"{FASTER} Thank you.")
    sees(page, "These results are out of date")
    press(page, "Replay suite")
    sees(page, "0 of 2 outcomes flipped. Saved answers that are now wrong: 0.")
    sees(page, "1 of 2 outcomes are not what the suite expects")
    press(page, "Accept the new outcomes")
    sees(page, "The suite now expects")
    unfold(page, "Manage this suite")
    exported = download(page, "Export csv").decode()
    assert (exported.count("rewritten"), exported.count("Thank you.")) == (2, 2)


def test_restoring_asks_before_it_wipes_a_saved_policy(page, console, database):
    visit(page, f"{console}/scenarios?saved_in={SHIPPED_SUITE}&saved=Not+covered")
    type_in(page, "Your name", "Lead")
    type_in(page, "Policy", POLICY)
    press(page, "Save changes")
    page.get_by_role("link", name="Replay").click()
    settle(page)
    unfold(page, "Manage this suite")
    press(page, "Restore the four shipped scenarios")
    sees(page, "Restoring wipes the policy")
    assert changed_from_shipped(database) == ["Not covered"]
    press(page, "Yes, wipe them")
    sees(page, "are restored")
    assert (changed_from_shipped(database), len(list_changes(database, "policy"))) == ([], 2)


def test_real_traffic_is_replayed_against_a_changed_policy(page, console):
    for version in "12":
        live(
            POLICY,
            context=[{"text": POLICY, "title": "Refunds", "version": version}],
            customer=f"C-{version}",
        )
    visit(page, f"{console}/replay?view=Real+traffic")
    choose(page, "Policy title and version", "Refunds, version 2")
    unfold(page, "Try a change to the policy")
    type_in(page, "Policy text", FASTER)
    press(page, "Replay these records")
    sees(page, "1 of 1 answer would now be wrong")
    sees(page, "customer C-2")
    assert b"C-2" in download(page, "Export the customers")
    type_in(page, "Policy text", POLICY)
    sees(page, "These results are out of date")
