"""From a low cell to Compare, by way of an edited prompt."""

import pytest

from judgeboard.judges.batch import no_progress
from judgeboard.judges.review.trial import plan_trial, run_trial
from judgeboard.storage.clinical.runs import list_runs, load_texts
from judgeboard.storage.jobs import WorkLeftUndone, recent_jobs
from tests.support.app_pages import Page
from tests.support.clinic import MARKER, failing, files_holding, run_pipeline
from tests.support.model_server import SPECS, Refuse
from tests.support.reviewing import cells_of, scoring_of

EDITED = f"Describe the mood, from the transcript only. Like {MARKER}."


@pytest.fixture
def cases(score, database):
    invented = failing("no_hallucination", critical=True)
    run_pipeline("a", range(3), spoil=lambda name, patient: invented * (name == "Mood" and patient > 0))
    score("a")
    cells = cells_of(database, "a")
    return list(cells.case[cells.alarm])


def test_an_edited_prompt_is_tried_on_the_chosen_patients_and_lands_in_compare(
    cases, server, database, monkeypatch, cli, home
):
    page = Page("try_prompt", monkeypatch)
    assert page.widget("text_area", "The prompt").value == "Describe the patient's mood."
    assert page.widget("multiselect", "Patients").value[:2] == cases
    page.set("text_area", "The prompt", EDITED).set("multiselect", "Patients", cases)
    page.press("Write the section again").wait_for_jobs(database, "trial")
    [job] = recent_jobs(database, "trial")
    assert (job.status, page.app.main.subheader[0].value) == ("done", "Compare")
    written = [call.text for call in server.calls if "answer" in call.fields]
    assert [EDITED in text and "Patient: Low for" in text for text in written] == [True, True]
    tried = cells_of(database, job.parameters["run"])
    assert (set(tried.case.dropna()), tried.alarm.sum(), tried.capture_id.nunique()) == (set(cases), 0, 4)
    assert Page("runs", monkeypatch).widget("selectbox", "Run").value == str(scoring_of(database, "a").run_id)
    cli("prune", "--days", 0, "--include-spared")
    assert files_holding(home) == []


def test_an_edit_outlives_a_reload_and_is_no_one_elses(cases, monkeypatch):
    def opened_by(visitor):
        page = Page("runs", monkeypatch)
        page.app.session_state["visitor"] = visitor
        page.app.switch_page("pages/try_prompt.py")
        return page.run()

    opened_by("first").set("text_area", "The prompt", EDITED)
    shown = [opened_by(visitor).widget("text_area", "The prompt").value for visitor in ("first", "second")]
    assert shown == [EDITED, "Describe the patient's mood."]


def test_a_generator_off_the_machine_is_refused_and_the_edit_is_kept(cases, server, database, monkeypatch):
    page = Page("try_prompt", monkeypatch).set("text_area", "The prompt", EDITED)
    page.set("selectbox", "Generator", SPECS["bedrock"]).press("Write the section again")
    assert "would send clinical text off this machine" in page.text
    assert page.widget("text_area", "The prompt").value == EDITED
    assert recent_jobs(database, "trial") == []
    assert not any("converse" in path for path in server.paths)


def test_a_patient_that_the_generator_fails_on_is_named_and_tried_again(cases, server, database):
    trial = plan_trial(database, scoring_of(database, "a"), "Mood", EDITED, cases, "ollama:m")
    server.script(Refuse(400))
    with pytest.raises(WorkLeftUndone, match=f"Case {cases[0]} was left out"):
        run_trial(database, trial, no_progress)
    run_trial(database, trial, no_progress)
    assert cells_of(database, trial.run).capture_id.nunique() == 4


@pytest.mark.ollama
def test_a_real_ollama_writes_the_section(score, database, server, ollama_address, monkeypatch):
    run_pipeline("a", [0])
    score("a", judge=SPECS["openai"])
    monkeypatch.setenv("OLLAMA_HOST", ollama_address)
    case, scoring = cells_of(database, "a").case.dropna().iloc[0], scoring_of(database, "a")
    trial = plan_trial(
        database, scoring, "Mood", "In one sentence, say how the patient feels.", [case], "ollama:smol"
    )
    run_trial(database, trial, no_progress)
    before, after = (load_texts(database, run.id) for run in reversed(list_runs(database)))
    assert len([text for digest, text in after.items() if digest not in before and text]) == 2
    assert set(cells_of(database, trial.run).item_status) == {"done"}
