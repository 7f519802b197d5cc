import pytest

from judgeboard.judges.calibration.standing import standing_of
from tests.support.app_pages import Page
from tests.support.clinic import MARKER, labelled_reports
from tests.support.model_server import PASS, Refuse


def drafts(words):
    return [
        {"context": "Policy.", "answer": f"{words} {label}", "label": label} for label in ("pass", "fail")
    ]


@pytest.mark.parametrize(
    ("half", "shown"), [("payments", ["bank"]), ("clinical", ["ward"]), ("", ["bank", "ward", "unsaid"])]
)
def test_each_half_shows_only_its_own_files(cli, server, jsonl, monkeypatch, half, shown):
    files = {"bank": ("--half", "payments"), "ward": ("--half", "clinical"), "unsaid": ()}
    for name, words in files.items():
        cli("calibrate", jsonl(drafts(f"{name} text"), f"{name}.jsonl"), "--judge", "ollama:m", *words)
    monkeypatch.setenv("JUDGEBOARD_ONLY", half)
    text = Page("judges", monkeypatch).text
    assert [name for name in files if name in text] == shown
    assert f"{shown[-1]} text fail" in text


def test_a_file_can_be_placed_in_a_half_afterwards(cli, server, jsonl, monkeypatch):
    cli("calibrate", jsonl(drafts("Text")), "--judge", "ollama:m")
    Page("judges", monkeypatch).press("It holds support answers")
    assert "rows.jsonl" in standing_of("ollama:m").sentence


def test_a_failed_measurement_stays_in_sight_when_another_starts(server, jsonl, monkeypatch, database):
    server.respond = lambda call: Refuse(400) if "Doomed" in call.text else PASS
    page = Page("judges", monkeypatch)
    for name in ("Doomed", "Fine"):
        page.upload("Labelled drafts", jsonl(drafts(name), f"{name}.jsonl")).press("Measure on this file")
    assert "Measuring ollama:m on Doomed.jsonl" in page.wait_for_jobs(database, "calibrate").text
    assert "The judge failed on 2 of 2 cases" in page.text
    assert "The judge failed" not in page.press("Dismiss").text


def test_a_rubric_judge_is_measured_and_its_misses_can_be_read(server, jsonl, monkeypatch, database):
    page = Page("judges", monkeypatch, view="Accuracy on labelled reports")
    assert "No judge has been measured" in page.text
    page.upload("Labelled reports", jsonl(labelled_reports())).press("Measure on these reports")
    text = page.wait_for_jobs(database, "validate").text
    assert "4 of 12, 33%" in text
    assert MARKER in text
    monkeypatch.setenv("JUDGEBOARD_ONLY", "payments")
    assert "rows.jsonl" not in Page("judges", monkeypatch).text
