"""Reading and marking a report by keyboard, in a real browser."""

import pytest
from playwright.sync_api import expect

from judgeboard.storage.capture import save_output_for_judge
from judgeboard.storage.chain import verify
from judgeboard.storage.clinical.reviews import standing_reviews
from tests.support.clinic import MARKER, failing, run_pipeline
from tests.support.reviewing import cells_of
from tests.support.screens import begin_reviewing, key, mark, new_page, read_through, sees, settle, visit

pytestmark = pytest.mark.browser
INVENTED = failing("no_hallucination", critical=True)
CHECK = INVENTED.removeprefix("FAIL:")


def test_a_statement_lights_its_words_an_hour_in_and_a_line_is_marked_as_omitted(
    page, console, score, database
):
    ending = (
        "Doctor: And the sertraline?\nPatient: Fifty, each day.\nPatient: Some nights 😞 I plan my funeral."
    )
    transcript = "Doctor: Go on.\nPatient: The garden keeps me busy.\n" * 1500 + ending
    for name, output in {
        "Mood": "Gardens. Takes sertraline 50 mg. Plays chess.",
        "Risk Assessment": "None.",
    }.items():
        save_output_for_judge("a", name, output, transcript=transcript, case_id="943 476 5919")
    run_pipeline("a", [0], spoil=lambda *_: INVENTED)
    score("a")
    begin_reviewing(page, f"{console}/patient")
    key(page, "/")
    page.keyboard.type("9434765919")
    key(page, "Enter")
    sees(page, "943 476 5919")
    assert not any(part in page.url for part in ("9434765919", "943+476", "943%20476"))
    page.wait_for_function("!document.activeElement.matches('input')")
    key(page, "ArrowDown", "ArrowDown")
    expect(page.locator(".jb-lit", has_text="Fifty, each day.")).to_be_in_viewport()
    key(page, "ArrowDown")
    sees(page, "No line of the transcript shares")
    page.get_by_text("I plan my funeral").click()
    mark(page, "risk omitted")
    key(page, "s")
    sees(page, "with 1 mark")
    [review] = standing_reviews(database, sample=False)
    [place] = review.marks
    assert transcript[place["start"] : place["end"]] == "Some nights 😞 I plan my funeral."
    cells = cells_of(database, "a")
    assert list(cells.prompt_name[cells.finding == "added"]) == ["Risk Assessment"]


def test_marks_outlast_a_reload_a_busy_database_and_a_second_save(page, browser, console, score, database):
    run_pipeline("a", [0], spoil=lambda name, _: INVENTED * (name == "Risk Assessment"))
    score("a")
    begin_reviewing(page, f"{console}/spot_check")
    assert "Judge: " not in page.content()
    key(page, "ArrowDown")
    mark(page, CHECK)
    key(page, "t")
    page.keyboard.type("Not so. Skip none.")
    key(page, "Enter", "Escape")
    page.wait_for_timeout(1000)
    settle(page)
    assert MARKER not in page.url
    page = new_page(browser)
    begin_reviewing(page, f"{console}/spot_check")
    expect(page.get_by_label("Note")).to_have_value("Not so. Skip none.")
    read_through(page)
    with database.exclusive():
        for _ in range(2):
            page.keyboard.press("s")
            page.wait_for_timeout(500)
    sees(page, "The judge found this, and no reviewer marked it")
    key(page, "s")
    [finding] = [one for one in standing_reviews(database, sample=False) if one.marks]
    assert (finding.score, finding.note, finding.action) == (2, "Not so. Skip none.", "decision")
    key(page, "1")
    sees(page, "The judge is right: 2 of 5.")
    before = len(standing_reviews(database, sample=False))
    page.get_by_role("button", name="Undo").dblclick(delay=150)
    sees(page, "Undid your save of case")
    settle(page)
    assert len(standing_reviews(database, sample=False)) == before - 1
    assert verify(database).fault is None


def test_holding_keys_down_saves_nothing_and_reading_everything_leads_to_a_sign_off(
    page, console, score, database
):
    run_pipeline("a", [0])
    score("a")
    begin_reviewing(page, f"{console}/spot_check")
    for name in ("s", "ArrowDown", "ArrowUp", " ", "s"):
        for _ in range(20):
            page.keyboard.down(name)
        page.keyboard.up(name)
    sees(page, "Not saved. Still to read")
    assert standing_reviews(database, sample=False) == []
    for left in (2, 1, 0):
        read_through(page)
        key(page, "s")
        sees(page, f"{left} left to read")
    key(page, "Shift+O")
    sees(page, "A person read 2 of 2 outputs")
    visit(page, f"{console}/runs")
    sees(page, "Signed off by Reviewer A")
