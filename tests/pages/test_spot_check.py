"""What a reviewer finds is kept, and what they miss is not taken for an all-clear."""

import re

import pytest

from judgeboard.judges.rubric.cells import load_cells
from judgeboard.judges.rubric.rubrics import load_rubrics
from judgeboard.pages.components import run_choice
from judgeboard.storage.capture import save_output_for_judge
from judgeboard.storage.chain import verify
from judgeboard.storage.clinical.reviews import standing_reviews
from judgeboard.storage.database import Database
from judgeboard.storage.errors import StorageError
from tests.support.app_pages import Page
from tests.support.clinic import MARKER, PROMPTS, failing, files_holding, run_pipeline
from tests.support.reader_page import ReaderPage
from tests.support.reviewing import cells_of, scoring_of

RISK = "Risk Assessment"
INVENTED = failing("no_hallucination", critical=True)
OMITTED = next(
    check.id
    for check in load_rubrics().output_quality.dimension("risk_documentation").checks
    if check.critical and check.whole_report
)
OMISSION = (RISK, OMITTED, "failed", "transcript", 30, 65)


@pytest.fixture
def open_page(monkeypatch, database):
    def opened(reviewer="A", **options):
        case = cells_of(database, "a").case.dropna().iloc[0]
        return ReaderPage(monkeypatch, reviewer, **{"case": case, **options})

    return opened


@pytest.fixture
def sound(score):
    run_pipeline("a", [0])
    score("a")


@pytest.fixture
def flagged(score):
    run_pipeline("a", [0], spoil=lambda name, _: INVENTED * (name == "Mood"))
    score("a")


def cell(database, dimension="risk_documentation", name=RISK):
    cells = cells_of(database, "a")
    return cells[(cells.dimension == dimension) & (cells.prompt_name == name)].iloc[0]


def test_the_worst_patient_comes_first_and_nothing_of_the_judge_is_sent(score, monkeypatch, database):
    run_pipeline("a", range(4), spoil=lambda name, patient: INVENTED * (name == "Mood" and patient == 2))
    score("a")
    page = ReaderPage(monkeypatch)
    assert f"{MARKER}-2" in page.html
    assert list(page.sections) == list(PROMPTS)
    assert not any(word in page.html for word in ("Judge", "of 5", "jb-fault", "jb-question", "About "))


def test_a_report_cannot_be_saved_unread(sound, open_page, database):
    page = open_page()
    message = page.message("save")
    message["draft"]["read"].pop()
    assert f"first read {RISK}" in page.send(message).text
    assert standing_reviews(database, sample=False) == []


@pytest.mark.parametrize(
    ("choice", "finding", "shown"),
    [("The judge is right", "confirmed", 2), ("The judge is wrong", "overturned", 5)],
)
def test_missing_a_critical_finding_does_not_overturn_it(
    flagged, open_page, database, choice, finding, shown
):
    page = open_page().save()
    missed = cell(database, "no_hallucination", "Mood")
    assert (missed.shown, missed.finding, missed.awaiting) == (2, "open", True)
    page.choose(choice)
    settled = cell(database, "no_hallucination", "Mood")
    assert (settled.shown, settled.finding, settled.awaiting) == (shown, finding, False)


@pytest.mark.parametrize("doubter", ["C", "B"])
def test_cannot_tell_leaves_a_disputed_finding_standing_until_it_is_settled(
    sound, open_page, database, doubter
):
    open_page("A").save()
    open_page("B", queue="second").save(OMISSION, note="She said so twice.")
    page = open_page(doubter, queue="settle").choose("Cannot tell")
    risk = cell(database)
    assert (risk.shown, risk.alarm, risk.disputed, risk.awaiting) == (2, True, True, True)
    assert "She said so twice." in page.html
    page.choose("A is right")
    assert (cell(database).shown, cell(database).disputed) == (5, False)
    assert "She said so twice." in page.html
    assert verify(database).fault is None


def test_nobody_overrules_an_answer_that_they_have_not_seen(flagged, open_page, database):
    slow = open_page("A").save()
    message = slow.choosing("The judge is wrong")
    open_page("B", queue="settle").choose("The judge is right")
    assert "someone has just answered" in slow.send(message).text
    assert cell(database, "no_hallucination", "Mood").finding == "confirmed"


def test_a_failed_save_keeps_the_marks_and_a_repeated_one_changes_nothing(
    sound, open_page, database, monkeypatch
):
    def full(self):
        raise StorageError("The disk is full.")

    page = open_page()
    with monkeypatch.context() as patch:
        patch.setattr(Database, "write", full)
        assert "The disk is full." in page.save(OMISSION, note="Kept.").text
    draft = open_page().data["draft"]  # As after a reload.
    assert ([mark["check"] for mark in draft["marks"]], draft["note"]) == ([OMITTED], "Kept.")
    second_tab = open_page()
    again, unmarked = page.message("save") | {"draft": draft}, second_tab.message("save")
    page.send(again)
    stored = standing_reviews(database, sample=False)
    second_tab.send(again).send(unmarked)
    assert standing_reviews(database, sample=False) == stored
    assert (cell(database).shown, cell(database).finding) == (2, "added")


def test_after_a_prune_nothing_is_offered_or_saved_and_every_screen_says_so(
    flagged, open_page, database, cli, monkeypatch, home
):
    page = open_page()
    stale = page.message("save")
    assert cli("prune", "--days", 0, "--include-spared").status == 0
    assert "not here any more" in page.send(stale).text
    assert standing_reviews(database, sample=False) == []
    assert MARKER not in page.html
    assert page.next().data["shown"]["subject"].startswith("prompt")
    for name in ("runs", "patient", "spot_check", "try_prompt"):
        assert "removed the text of 2 of the 2 outputs in run a" in Page(name, monkeypatch).text
    assert files_holding(home) == []


def test_a_finding_is_exported_as_critical_and_its_note_goes_with_the_text(sound, open_page, cli, home):
    open_page().save(OMISSION, note=MARKER)
    [entry] = [one for one in cli("export", "a").lines[0]["scores"] if one["critical"]]
    assert (entry["dimension"], entry["score"], entry["person_score"]) == ("risk_documentation", 5, 2)
    cli("prune", "--days", 0, "--include-spared")
    assert files_holding(home) == []


def test_a_five_is_false_if_any_reviewer_found_a_fault(sound, open_page, monkeypatch):
    open_page("A").save()
    open_page("B", queue="second").save(OMISSION)
    assert "1 of 2 (50%)" in Page("judges", monkeypatch, view="Agreement with reviewers").text


def test_after_cannot_tell_the_page_says_why_there_is_no_sign_off(sound, open_page):
    page = open_page().save((RISK, OMITTED, "could_not_tell")).next()
    while page.data:
        page.save()
    assert "1 safety cell on which a reviewer could not tell" in page.text
    page.press("Go to Could not tell").choose("The judge is right").next().press("Sign off")
    assert "Signed off by A" in page.text
    assert "A person read 2 of 2 outputs" in page.text


def test_undo_says_what_it_undid_gives_the_marks_back_and_undoes_only_one(sound, open_page, database):
    page = open_page().save(OMISSION, note="Mine.").next().save()
    page.press("Undo")
    assert re.search("Undid your save of the prompt Mood: .*Clinical safety", page.text)
    assert page.widget("button", "Undo").disabled
    assert cell(database).shown == 2
    page = open_page().press("Undo")
    assert cell(database).shown == 5
    assert (page.data["draft"]["marks"][0]["start"], page.data["draft"]["note"]) == (30, "Mine.")


def test_a_section_that_arrives_mid_reading_must_be_read_and_a_finding_outlasts_it(
    score, open_page, database
):
    run_pipeline("a", [0], [RISK])
    score("a")
    open_page("A").save(OMISSION)
    page = open_page("B", queue="second")
    stale = page.message("save", [OMISSION])
    run_pipeline("a", [0], ["Mood"])
    score("a")
    assert "another section has just arrived" in page.send(stale).text
    assert page.data["draft"]["marks"][0]["check"] == OMITTED
    assert (cell(database).shown, cell(database).alarm) == (2, True)


def test_a_report_with_no_transcript_is_not_confirmed_by_reading_it(score, open_page, database):
    save_output_for_judge("a", RISK, "Denies suicidal thoughts.")
    score("a")
    open_page().save()
    assert cell(database).awaiting


def test_a_patient_is_found_by_their_own_id_and_marks_add_up(score, open_page, database, monkeypatch):
    run_pipeline("a", range(3))
    score("a")
    page = open_page(name="patient").set("text_input", "Find a patient", f" {MARKER.upper()} 2")
    assert f"{MARKER}-2" in page.html
    assert MARKER.lower() not in str(page.app.query_params).lower()
    page.save(OMISSION).save((RISK, failing("risk_documentation").removeprefix("FAIL:"), "failed"))
    last = standing_reviews(database, sample=False)[-1]
    assert (list(last.checks.values()).count("failed"), last.action) == (2, "revision")
    assert "No patient in this run" in page.set("text_input", "Find a patient", "nobody").text
    scoring = scoring_of(database, "a")
    kept, fresh = run_choice.cells_of(database, scoring), load_cells(database, scoring)
    assert kept.astype(str).equals(fresh.astype(str))


def test_a_note_can_be_added_after_the_judge_has_been_seen(sound, open_page, database):
    open_page().save(OMISSION).save(note="Told the team.")
    last = standing_reviews(database, sample=False)[-1]
    assert (last.note, last.score, len(last.marks)) == ("Told the team.", 2, 1)


def test_a_save_that_is_sent_again_after_a_dropped_tunnel_does_not_reverse_its_undo(
    sound, open_page, database
):
    page = open_page()
    page.send(message := page.message("save", [OMISSION])).press("Undo")
    reconnected = open_page().send(message)
    assert "Saved" not in reconnected.text
    assert reconnected.data["draft"]["marks"][0]["check"] == OMITTED
