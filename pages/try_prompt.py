"""Try a prompt: edit it, have its section written again for a few patients, and compare the result."""

import pandas as pd
import streamlit as st

from judgeboard.judges.review.trial import plan_trial
from judgeboard.pages.components import safe
from judgeboard.pages.components.drill_down import worst_cells_first
from judgeboard.pages.components.frame import frame
from judgeboard.pages.components.jobs import retry_or_dismiss, show_job, start_job
from judgeboard.pages.components.kept import start_keeping, visitor
from judgeboard.pages.components.markup import counted
from judgeboard.pages.components.run_choice import all_runs, cells_of, linked_choice, scoring_bar
from judgeboard.pages.components.sidebar import offered_models
from judgeboard.storage.clinical.reports import texts_of
from judgeboard.storage.clinical.runs import list_runs
from judgeboard.storage.clinical.scorings import Scoring, list_scorings
from judgeboard.storage.database import Database
from judgeboard.storage.jobs import jobs_to_show

PATIENTS_AT_FIRST = 5
CAVEAT = (
    "The result is a run of its own, scored by the same judge and rubric. Your pipeline and this run do not change. "
    "Unless the generator is the model that your pipeline uses, a difference may be the model's and not the prompt's."
)


def draw(database: Database) -> None:
    if not (runs := all_runs(database)):
        return
    scoring, columns = scoring_bar(database, runs)
    if not scoring:
        return
    with st.container():
        earlier_trials(database, scoring)
    cells = cells_of(database, scoring)
    outputs = worst_cells_first(cells[(cells.kind == "output") & cells.has_text & cells.transcript.notna()])
    if outputs.empty:
        safe.notice("This run holds no transcript, so no section can be written again.", "warn")
        return
    ids = cells[cells.kind == "output"].groupby("prompt_name").prompt_id.min()
    prompts = {str(ids[name]): name for name in outputs.prompt_name.unique()}
    with columns[0]:
        name = prompts[linked_choice("Prompt, worst first", "prompt", prompts, clears=("dimension", "case"))]
    with columns[1]:
        generator = st.selectbox(
            "Generator",
            offered_models(),
            accept_new_options=True,
            key="section_writer",
            persist_state="session",
        )
    with safe.explained():
        trial_form(database, scoring, outputs[outputs.prompt_name == name], generator)


def trial_form(database: Database, scoring: Scoring, cells: pd.DataFrame, generator: str | None) -> None:
    """It starts with the linked patient, and those who scored worst on the linked dimension."""
    linked = pd.DataFrame({name: cells[name] != st.query_params.get(name) for name in ("case", "dimension")})
    patients = cells.loc[linked.sort_values(["case", "dimension"]).index].drop_duplicates("case")
    name, first = cells.prompt_name.iloc[0], int(patients.item_id.iloc[0])
    wording = "".join(one.prompt or "" for one in texts_of(database, [first]).values())
    key = f"{scoring.id}-{cells.prompt_id.min()}"
    text = edited_prompt(database, key, wording)
    cases: list[str] = st.multiselect(
        "Patients", patients.case, patients.case[:PATIENTS_AT_FIRST], key=f"cases-{key}"
    )
    safe.caption(CAVEAT)
    if st.button("Write the section again, and compare", type="primary"):
        trial = plan_trial(database, scoring, name, text, cases, generator)
        title = f"Trying {name} on {counted(len(cases), 'patient')}, written by {trial.generator}"
        st.session_state.awaited_trial = start_job(database, "trial", title, **vars(trial))
        st.rerun()


@st.cache_resource(max_entries=200, show_spinner=False)
def _edit(place: tuple[str, ...]) -> dict[str, str]:
    return {}


def edited_prompt(database: Database, key: str, wording: str) -> str:
    """The edit outlives a reload. It stays in memory, since a captured prompt may name its patient."""
    start_keeping()
    edit = _edit((str(database.path), visitor(), key))
    widget = f"kept-wording-{key}"
    st.session_state.setdefault(widget, edit.get("text", wording))
    edit["text"] = st.text_area("The prompt", height=230, key=widget)
    return edit["text"]


def earlier_trials(database: Database, scoring: Scoring) -> None:
    for job in jobs_to_show(database, "trial", "run"):
        if job.parameters["scoring_id"] != scoring.id:
            continue
        made = list_runs(database, name=job.parameters["run"], sample=scoring.sample)
        link = {"before": str(scoring.run_id), "after": str(made[0].id)} if made else None
        if link and job.status == "done" and st.session_state.get("awaited_trial") == job.id:
            del st.session_state.awaited_trial
            st.switch_page("pages/compare.py", query_params=link)
        show_job(database, job)
        if not job.active:
            with st.container(horizontal=True, vertical_alignment="center"):
                if made and list_scorings(database, run_id=made[0].id):
                    st.page_link("pages/compare.py", label="Open it in Compare", query_params=link)
                retry_or_dismiss(database, job)


frame("try_prompt", draw)
