import openpyxl
import pytest
from playwright.sync_api import expect

from judgeboard.storage.changes import list_changes
from judgeboard.storage.clinical.runs import list_runs
from judgeboard.storage.jobs import recent_jobs
from tests.support import screens
from tests.support.app_pages import Page
from tests.support.clinic import MARKER, OWN_RUBRIC, files_holding, run_pipeline, write_inventory
from tests.support.reviewing import cells_of


@pytest.fixture
def form(server, monkeypatch, tmp_path):
    def fill(name, rows, header="id,section,transcript,output"):
        (tmp_path / "outputs.csv").write_text("\n".join([header, *rows]))
        page = Page("new_run", monkeypatch).set("text_input", "Run id", name)
        page.upload("Prompt inventory", write_inventory(tmp_path / "inventory.csv"))
        return page.upload("Outputs", tmp_path / "outputs.csv")

    return fill


def patients(numbers, section="Mood"):
    return [f"p{n},{section},Talk {n},Low {n}" for n in numbers]


def start(page, database):
    return page.press("Start scoring").wait_for_jobs(database, "score")


def patients_in(database, run):
    return cells_of(database, run).case.nunique()


def test_the_form_gives_way_to_its_job_which_says_what_was_found(form, database, tmp_path):
    (tmp_path / "ours.toml").write_text(OWN_RUBRIC)
    page = form("a", ["p1,Mood,Talk,FAIL:consent_noted"]).upload("Rubrics", tmp_path / "ours.toml")
    start(page, database)
    assert "1 critical finding" in page.text
    assert "Start scoring" not in [button.label for button in page.app.button]
    assert page.press("Start another run").widget("text_input", "Run id").value == ""


def test_unmatched_names_are_named_first_and_their_run_is_not_done(form, database):
    page = form("a", [*patients(range(2)), *patients(range(2), "Risk Assesment")])
    assert "2 of 4 outputs cannot be judged" in page.text
    assert '"Risk Assesment" (2; the inventory has "Risk Assessment")' in page.text
    text = start(page, database).text
    assert ("Incomplete" in text, "Not judged: 2 of 4" in text, "Done" in text) == (True, True, False)


def test_a_run_in_which_nothing_could_be_judged_does_not_start(server, monkeypatch, tmp_path, database):
    run_pipeline("a", prompts=["Stray"])
    page = Page("new_run", monkeypatch).set("text_input", "Run id", "a")
    page.upload("Prompt inventory", write_inventory(tmp_path / "inventory.csv"))
    assert "Nothing was started" in page.press("Start scoring").text
    assert not recent_jobs(database, "score")


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ("Add these outputs to it", {"a": 5}),
        ("Replace it", {"a": 3}),
        ("Use another run id", {"a": 2, "a-2": 3}),
    ],
)
def test_a_used_run_id_is_asked_about(form, score, database, choice, expected):
    run_pipeline("a")
    score("a")
    page = form("a", patients(range(3)))
    assert 'Run "a" already holds 4 outputs for 2 patients' in page.text
    assert "Nothing was started" in page.press("Start scoring").text
    page.set("radio", "What should happen?", choice)
    if choice == "Replace it":
        assert "Your name is blank" in page.press("Start scoring").text
        page.set("text_input", "Your name", "Dr A")
    start(page, database)
    assert {run.name: patients_in(database, run.name) for run in list_runs(database)} == expected
    assert [one.person for one in list_changes(database, "run")] == ["Dr A"] * (choice == "Replace it")


def test_a_deleted_run_is_gone_for_good_and_that_is_recorded(score, cli, monkeypatch, database, home):
    run_pipeline("doomed")
    score("doomed")
    page = Page("new_run", monkeypatch).set("selectbox", "Run to delete", list_runs(database)[0].id)
    page.set("text_input", "Deleted by", "Dr A").press("Delete this run")
    assert ("Run doomed is deleted" in page.text, "Dr A" in page.text) == (True, True)
    assert (files_holding(home, MARKER), files_holding(home / "staging", "doomed")) == ([], [])
    assert "Nothing is waiting" in score(None).out
    assert cli("verify").status == 0


def test_a_guessed_column_can_be_cleared_and_identical_rows_are_kept(form, database):
    page = form("a", [f"{n},Mood,Not discussed." for n in range(3)], "id,section,output")
    page.set("selectbox", "Case id column", "(none)")
    assert "3 outputs." in page.text
    assert "each kept as another patient's: 2" in page.text
    start(page, database)
    assert patients_in(database, "a") == 3


def test_every_sheet_is_read_and_those_left_out_are_named(form, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "first"])
    for name in ("Mood", "Risk Assessment"):
        sheet = book.create_sheet(name)
        for row in (["transcript", "output"], ["Talk 1", "Low."], ["Talk 2", "Well."]):
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    page = form("a", patients([0])).upload("Outputs", tmp_path / "book.xlsx")
    assert "4 outputs." in page.text
    assert 'Not read, because the columns differ: "Sheet"' in page.text
    page.set("selectbox", "Sheet", "Mood").set("text_input", "The prompt's name", "Mood")
    assert "2 outputs." in page.text


@pytest.mark.browser
def test_a_double_click_starts_one_job_whose_progress_is_on_screen(page, console, server, tmp_path, database):
    (tmp_path / "outputs.csv").write_text("\n".join(["id,section,transcript,output", *patients(range(200))]))
    server.delay = 1
    screens.visit(page, f"{console}/new_run")
    screens.type_in(page, "Run id", "a")
    screens.upload(page, "Prompt inventory", write_inventory(tmp_path / "inventory.csv"))
    screens.upload(page, "Outputs (unless", tmp_path / "outputs.csv")
    page.get_by_role("button", name="Start scoring").dblclick(delay=100)
    expect(page.get_by_role("progressbar")).to_be_in_viewport()
    expect(page.get_by_role("textbox", name="Run id")).to_have_count(0)
    page.reload()
    screens.press(page, "Cancel")
    screens.sees(page, "Cancelled")
    assert len(recent_jobs(database, "score")) == 1
