import csv
import io
import json
import subprocess
import sys

import openpyxl
import pytest
from bs4 import BeautifulSoup

from judgeboard.judges.rubric.cells import load_cells
from judgeboard.judges.rubric.rubrics import load_rubrics
from judgeboard.judges.rubric.spot_check import sign_off
from judgeboard.pages.charts.heatmap import score_grid
from judgeboard.storage.clinical.runs import find_run, list_runs
from judgeboard.storage.clinical.scorings import latest_scoring
from tests.support.clinic import MARKER, failing, labelled_reports, run_pipeline
from tests.support.model_server import Refuse
from tests.support.processes import JUDGEBOARD
from tests.support.reviewing import cells_of, clear_queue, review, scoring_of

ENTRY = {
    "rubric": "output_quality",
    "prompt_name": "Mood",
    "case": "c1",
    "dimension": "privacy",
    "status": "scored",
    "score": 4,
}


def faces(database, run):
    cells = load_cells(database, latest_scoring(database, find_run(database, run).id))
    return [
        score_grid(cells, rubric).drop(columns="prompt_id").to_dict("records") for _, rubric in load_rubrics()
    ]


def test_export_then_import_gives_the_same_heatmaps(cli, score, server, database, tmp_path):
    run_pipeline(
        "a", range(3), spoil=lambda _, patient: failing("no_hallucination", critical=True) * (patient == 1)
    )
    server.script(Refuse(400))
    score("a")
    cli("export", "a", "-o", tmp_path / "a.json")
    assert "exists already" in cli("import", tmp_path / "a.json").err
    assert [cli("import", tmp_path / "a.json", "--run-id", "copy").status for _ in range(2)] == [0, 0]
    assert faces(database, "copy") == faces(database, "a")
    assert len(list_runs(database)) == 2


def test_a_formula_stays_text_in_a_spreadsheet(cli, score, tmp_path):
    names = ["=1+1", "+1", "-1", "@SUM(A1)"]
    score("a", prompts=dict.fromkeys(names, "Describe it."))
    rows = csv.DictReader(io.StringIO(cli("export", "a", "--format", "csv").out))
    assert {row["prompt_name"] for row in rows} == {f"'{name}" for name in names}
    cli("export", "a", "--format", "xlsx", "-o", tmp_path)
    column = openpyxl.load_workbook(tmp_path / "a_scores.xlsx").active["D"][1:]
    assert {(cell.value, cell.data_type) for cell in column} == {(name, "s") for name in names}


def scores_file(tmp_path, *entries, **top):
    (tmp_path / "s.json").write_text(
        json.dumps({"format": 1, "run_id": "x", "judge": "theirs", "scores": entries, **top})
    )
    return tmp_path / "s.json"


def test_another_runners_minimal_file_imports(cli, tmp_path, database):
    assert cli("import", scores_file(tmp_path, ENTRY, ENTRY | {"score": 1, "why": "Jo said"})).status == 0
    [cell] = faces(database, "x")[1]
    assert (cell["figure"], cell["detail"]) == ("2.5", "worst 1")
    assert "Jo said" not in cli("export", "x").out


@pytest.mark.parametrize(
    "change", [{"score": 6}, {"score": None}, {"score": True}, {"status": "error"}, {"dimension": "vibes"}]
)
def test_one_bad_entry_imports_nothing(cli, tmp_path, database, change):
    finished = cli("import", scores_file(tmp_path, ENTRY, ENTRY | change))
    assert (finished.status, list_runs(database)) == (2, [])
    assert "entry 2" in finished.err


def test_a_newer_format_is_refused(cli, tmp_path):
    assert "newer" in cli("import", scores_file(tmp_path, ENTRY, format=2)).err


def dashboard(cli, run):
    return cli("export", run, "--format", "html", "-o", "-").out


def test_the_dashboard_follows_new_scores_and_reviews(cli, score, database, home):
    def fresh():
        shown = dashboard(cli, "a")
        assert shown == dashboard(cli, "a")
        for drawn in (home / "cache").glob("charts-*"):
            drawn.unlink()
        assert shown == dashboard(cli, "a")
        return shown

    seen = []
    for patients in (range(1), range(2)):
        run_pipeline("a", patients, spoil=lambda *_: failing("no_hallucination", critical=True))
        score("a")
        seen.append(fresh())
        assert (home / "staging/dashboard/rubric_dashboard.html").read_text() == seen[-1]
    clear_queue(database, "a", note="Read.")
    assert len({*seen, fresh()}) == 3


def test_an_unchanged_run_loads_no_chart_library(score, tmp_path):
    run_pipeline("a", range(1))
    score("a")
    words = ["score", "--run-id", "a", "--inventory", tmp_path / "inventory.csv", "--judge", "ollama:m"]
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", JUDGEBOARD, *words], capture_output=True, text=True, check=True
    ).stderr
    assert {"jinja2"} == {"jinja2", "altair", "pandas", "vl_convert"} & set(imports.split())


def report_text(cli, run):
    page = BeautifulSoup(dashboard(cli, run), "html.parser").article
    return " ".join(page.get_text(" ").split())


def test_the_board_is_told_what_was_found_checked_signed_and_measured(cli, score, database, jsonl):
    invented = failing("no_hallucination", critical=True)
    for run, flagged in (("before", 1), ("a", 3), ("later", 0)):
        run_pipeline(
            run,
            range(5),
            spoil=lambda name, n, last=flagged: f"{last} " + invented * (name == "Mood" and n < last),
        )
        score(run)
    told = report_text(cli, "a")
    for words in ("3 critical findings", "Not signed off", "not measured", "1 (10.0%)", "3 (30.0%)"):
        assert words in told
    assert "later" not in told

    cells = cells_of(database, "a").query("dimension == 'no_hallucination'")
    flagged, clear = (cells[cells.critical == flag].to_dict("records") for flag in (True, False))
    for cell in (flagged[0], clear[0]):
        review(database, "a", cell, answer="failed", note=MARKER)
    clear_queue(database, "a", note=MARKER)
    assert "Not signed off" in report_text(cli, "a")
    sign_off(database, scoring_of(database, "a"), "Dr A")
    cli("validate", "--cases", jsonl(labelled_reports(), f"{MARKER}.jsonl"), "--judge", "ollama:m")
    told = report_text(cli, "a")
    assert "Invented medication 2 2 1 1 0 2 The rule" in told
    for words in (
        "a person overturned 2",
        "the judge missed 1",
        "Signed off by Dr A",
        "caught 33% of dangerous",
    ):
        assert words in told
    assert MARKER not in dashboard(cli, "a")


def test_the_board_is_not_told_that_an_unjudged_run_is_clear(cli, score):
    run_pipeline("a", prompts=["Stray"])
    score("a")
    told = report_text(cli, "a")
    assert ("Not judged: 2 of 2 outputs" in told, "No critical" in told, "0.0%" in told) == (
        True,
        False,
        False,
    )
