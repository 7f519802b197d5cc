"""Choosing a run and one of its scorings, and loading its cells. Choices live in the URL, as opaque ids."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from judgeboard.judges.rubric.cells import load_cells, with_reviews_after
from judgeboard.pages.components import safe
from judgeboard.pages.components.markup import counted, moment
from judgeboard.storage.clinical.cells import Outputs, count_outputs
from judgeboard.storage.clinical.reviews import latest_review_id
from judgeboard.storage.clinical.runs import Run, list_runs
from judgeboard.storage.clinical.scorings import Scoring, list_scorings
from judgeboard.storage.clinical.trials import trial_run_ids
from judgeboard.storage.database import Database

_WITHIN_A_RUN = ("scoring", "group", "case", "prompt")


def linked_choice(
    label: str, parameter: str, names: Mapping[str, str], *, default: int = 0, clears: tuple[str, ...] = ()
) -> str:
    """A select box whose choice is a key of `names`, kept in the link. The key "" is left out of it."""
    keys, linked = list(names), st.query_params.get(parameter)
    if linked is not None and linked not in names:
        safe.notice(f"The link's {label.lower()} is not here, so another is shown.", "warn")
    widget = f"choice-{parameter}"
    st.session_state[widget] = linked if linked in names else keys[min(default, len(keys) - 1)]

    def chosen() -> None:
        st.query_params[parameter] = st.session_state[widget]
        for other in clears:
            st.query_params.pop(other, None)

    choice = st.selectbox(label, keys, format_func=names.__getitem__, key=widget, on_change=chosen)
    if choice:
        st.query_params[parameter] = choice
    else:
        st.query_params.pop(parameter, None)
    return choice


def all_runs(database: Database) -> dict[str, Run]:
    """Newest first. Trials come after the rest, so that a page never opens on one."""
    trials = trial_run_ids(database)
    runs = {str(run.id): run for run in sorted(list_runs(database), key=lambda run: run.id in trials)}
    if not runs:
        safe.notice("There are no runs yet.")
        st.page_link("pages/new_run.py", label="Score a run, or load the samples")
    return runs


def choose_run(runs: Mapping[str, Run], label: str = "Run", parameter: str = "run", default: int = 0) -> Run:
    names = {key: run.name + " (recorded sample)" * run.sample for key, run in runs.items()}
    return runs[linked_choice(label, parameter, names, default=default, clears=_WITHIN_A_RUN)]


def scoring_bar(database: Database, runs: Mapping[str, Run]) -> tuple[Scoring | None, list[DeltaGenerator]]:
    """The row that chooses a run and its scoring, with two columns left for the page's own choices."""
    for_run, for_scoring, *spare = st.columns([3, 3, 2, 2])
    with for_run:
        run = choose_run(runs)
    with for_scoring:
        scoring = _choose_scoring(database, run)
    with st.container():
        say_what_is_gone(database, run)
    return scoring, spare


def _choose_scoring(database: Database, run: Run) -> Scoring | None:
    scorings = {str(scoring.id): scoring for scoring in list_scorings(database, run_id=run.id)}
    names = {
        key: f"{one.judge} · {moment(one.created_at)} · rubric {one.rubric_digest[:6]}"
        + f" · repeat {one.repeat}" * (one.repeat > 1)
        for key, one in scorings.items()
    }
    if not scorings:
        safe.notice("This run has not been scored yet.")
        return None
    return scorings[linked_choice("Scoring", "scoring", names)]


def say_what_is_gone(database: Database, run: Run) -> None:
    outputs = count_outputs(database, run.id)
    if run.import_digest:
        safe.notice(f"Run {run.name} was imported: it has scores, but no text to read or to spot-check.")
    elif outputs.without_text:
        safe.notice(
            f"Retention or erasure has removed the text of {outputs.without_text:,} of the "
            f"{counted(outputs.total, 'output')} in run {run.name}, with their transcripts, the judge's quotes and "
            "reviewers' notes. Their scores and decisions remain, and can no longer be reviewed.",
            "warn",
        )


def cells_of(database: Database, scoring: Scoring) -> pd.DataFrame:
    """Shared between visitors: never change it in place."""
    kept = _kept(str(database.path), scoring, count_outputs(database, scoring.run_id))
    with kept.lock:
        latest = latest_review_id(database)
        if kept.cells is None:
            kept.cells = load_cells(database, scoring)
        elif kept.review_id != latest:
            kept.cells = with_reviews_after(database, scoring, kept.cells, kept.review_id)
        kept.review_id = latest
        return kept.cells


@dataclass
class _Kept:
    cells: pd.DataFrame | None = None
    review_id: str = ""
    lock: threading.Lock = field(default_factory=threading.Lock)


@st.cache_resource(max_entries=16, show_spinner=False)
def _kept(path: str, scoring: Scoring, outputs: Outputs) -> _Kept:
    """The arguments are the key: a new score changes `scoring`, and a prune changes `outputs`."""
    return _Kept()
