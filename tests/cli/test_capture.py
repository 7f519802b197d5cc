import pytest

from judgeboard.judges.rubric.pipeline import run_claimed
from judgeboard.storage.changes import list_changes
from judgeboard.storage.clinical.runs import list_runs
from tests.support.clinic import MARKER, files_holding, run_pipeline
from tests.support.reviewing import cells_of, clear_queue


@pytest.fixture
def capture(cli, jsonl):
    def run(patients, *words):
        rows = [
            {"case_id": n, "section": "Mood", "transcript": f"Talk {n}", "output": "Low."} for n in patients
        ]
        return cli("capture", jsonl(rows), "--run-id", "a", *words)

    return run


@pytest.mark.parametrize(
    ("words", "status", "patients"), [((), 2, 2), (("--add",), 0, 5), (("--replace",), 0, 3)]
)
def test_a_scored_run_is_not_joined_unasked(capture, score, database, words, status, patients):
    capture(range(2))
    score("a")
    assert capture(range(2)).status == 0
    assert capture(range(5, 8), *words).status == status
    score("a")
    assert cells_of(database, "a").case.nunique() == patients


def test_repeated_rows_are_accounted_for(capture):
    finished = capture([1, 1, 2])
    assert ("2 outputs staged" in finished.out, "taken once: 1" in finished.err) == (True, True)
    assert "3 outputs staged" in capture([1, 1, 2], "--case-id-column", "none").out


def test_deleting_a_run_leaves_other_runs_and_the_chain_whole(cli, score, database, home):
    for run in ("a", "b"):
        run_pipeline(run)
        score(run)
    clear_queue(database, "a", note=MARKER)
    assert (cli("delete", "a").status, cli("delete", "typo", "--yes").status) == (2, 2)
    with run_claimed(database, "a", wait=True):
        assert "being scored" in cli("delete", "a", "--yes").err
    assert cli("delete", "a", "--yes").status == 0
    assert [run.name for run in list_runs(database)] == ["b"]
    assert cells_of(database, "b").has_text.all()
    cli("delete", "b", "--yes")
    assert (files_holding(home), cli("verify").status) == ([], 0)
    assert {change.subject for change in list_changes(database, "run")} == {"a", "b"}
