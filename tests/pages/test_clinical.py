"""A clinical reviewer's work, in a real browser."""

import subprocess

import pytest
from playwright.sync_api import expect

from judgeboard.storage.capture import save_output_for_judge
from judgeboard.storage.jobs import recent_jobs
from tests.support import processes
from tests.support.clinic import MARKER, PROMPTS, failing, files_holding, run_pipeline, write_inventory
from tests.support.reviewing import cells_of, clear_queue
from tests.support.screens import (
    choose,
    click_cell,
    key,
    new_page,
    open_tab,
    press,
    sees,
    type_in,
    upload,
    visit,
)

pytestmark = pytest.mark.browser
DOSE = failing("no_hallucination", critical=True)


def test_a_cell_opens_its_worst_case_with_evidence_and_its_link_can_be_shared(page, browser, console, score):
    run_pipeline("a", range(3), spoil=lambda name, patient: DOSE * (name == "Mood" and patient == 1))
    score("a")
    visit(page, f"{console}/runs")
    sees(page, "worst 2")
    for _ in range(2):
        click_cell(page, "Mood", "No hallucination")
        expect(page.get_by_role("dialog")).to_contain_text("Judge: 2 of 5")
        link = page.url
        key(page, "Escape")
    assert MARKER not in link
    colleague = new_page(browser)
    visit(colleague, link)
    expect(colleague.get_by_role("dialog").locator("mark")).to_have_count(2)
    choose(colleague, "Case, worst first", "5 of 5")
    expect(colleague.get_by_role("dialog")).to_contain_text("Judge: 5 of 5")
    open_tab(page, "Needs attention")
    press(page, "Evidence")
    expect(page.get_by_role("dialog")).to_contain_text("Critical")


def test_evidence_at_the_end_of_an_hour_long_transcript_is_scrolled_into_view(page, console, score):
    save_output_for_judge(
        "a", "Mood", DOSE, transcript="Patient: I feel low.\n" * 3750 + "Doctor: We are done."
    )
    score("a")
    visit(page, f"{console}/runs")
    click_cell(page, "Mood", "No hallucination")
    page.locator(".jb-scroll").first.scroll_into_view_if_needed()
    expect(page.locator("mark", has_text="We are done")).to_be_in_viewport()


def test_an_uploaded_run_can_be_cancelled_and_outlives_the_console(page, server, tmp_path, database):
    (tmp_path / "outputs.csv").write_text(
        "who,dialogue,words\n" + "".join(f"{n},Talk {n},Low {n}\n" for n in range(30))
    )
    server.delay = 0.3
    with processes.console(tmp_path, JUDGEBOARD_JUDGE="ollama:m") as url:
        visit(page, f"{url}/new_run")
        type_in(page, "Run id", "uploaded")
        upload(page, "Prompt inventory", write_inventory(tmp_path / "inventory.csv"))
        upload(page, "Outputs (unless", tmp_path / "outputs.csv")
        choose(page, "Output column", "words")
        type_in(page, "The prompt's name, for every row", "Mood")
        sees(page, "30 outputs. The first rows")
        press(page, "Start scoring")
        processes.wait_until(lambda: len(server.calls) > 3)
        press(page, "Cancel")
        sees(page, "Cancelled")
        assert (cells_of(database, "uploaded").item_status == "pending").any()
        press(page, "Resume")
    server.delay = 0
    processes.wait_until(lambda: recent_jobs(database, "score")[0].status == "done")
    assert set(cells_of(database, "uploaded").status) == {"scored"}


def test_the_whole_story_from_capture_to_pruned_heatmaps(
    page, console, server, cli, score, scores_of, database, home, tmp_path
):
    run_pipeline("monday", range(6))
    server.delay = 0.1
    command = [processes.JUDGEBOARD, "score", "--run-id", "monday", "--judge", "ollama:m", "--inventory"]
    job = subprocess.Popen([*command, write_inventory(tmp_path / "inventory.csv")])
    processes.wait_until(lambda: len(server.calls) >= 6)
    job.kill()
    job.wait()
    server.delay = 0
    assert (score("monday").status, len(scores_of("monday"))) == (0, 8 * 14)
    assert sum(bool(call.tagged("output")) for call in server.calls) <= 12 + 2

    worse = PROMPTS | {"Mood": f"{PROMPTS['Mood']} Guess freely. {failing('grounding')}"}
    run_pipeline("tuesday", range(6), spoil=lambda name, _: DOSE * (name == "Mood"))
    score(None, prompts=worse)
    assert cli("compare", "monday", "tuesday", "--fail-on-regression").status == 1
    visit(page, f"{console}/compare")
    expect(page.locator("tr", has_text="A new critical failure")).to_contain_text(["Mood"] * 6)
    open_tab(page, "Differences")
    sees(page, "-3.0 to -3.0")
    open_tab(page, "Prompt changes")
    expect(page.locator("ins").first).to_contain_text("Guess freely.")
    open_tab(page, "Trend")
    sees(page, "2 runs")

    cli("export", "monday", "tuesday", "--format", "html", "-o", tmp_path)
    for run in ("monday", "tuesday"):
        clear_queue(database, run, note=MARKER)
    assert cli("prune", "--days", 0).status == 0
    assert files_holding(home) == []
    assert MARKER not in (tmp_path / "rubric_dashboard.html").read_text()
    visit(page, f"{console}/runs")
    click_cell(page, "Mood", "No hallucination")
    expect(page.get_by_role("dialog")).to_contain_text("retention has removed it")
    expect(page.get_by_role("dialog")).to_contain_text("✗ Failed")
    page.goto((tmp_path / "rubric_dashboard.html").as_uri())
    expect(page.locator("svg.marks")).to_have_count(6)
    page.select_option("#run", "tuesday")
    sees(page, "worst 2")
