"""The form that starts a run. It says what is wrong or doubtful before anything is stored."""

import threading
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import streamlit as st

from judgeboard.judges import specs
from judgeboard.judges.rubric.contents import Batch, Contents, contents_of, staged_runs, unmatched
from judgeboard.judges.rubric.removal import delete_run
from judgeboard.judges.rubric.rubrics import Rubrics
from judgeboard.judges.rubric.webhook import webhook_address
from judgeboard.pages.components import safe
from judgeboard.pages.components.files import uploaded, uploaded_rubrics
from judgeboard.pages.components.jobs import start_job
from judgeboard.pages.components.output_columns import choose_outputs
from judgeboard.pages.components.sidebar import chosen_judge, your_name
from judgeboard.storage.capture import staging_folder
from judgeboard.storage.clinical.inputs import (
    Capture,
    Prompt,
    default_inventory,
    read_inventory,
    stage_captures,
)
from judgeboard.storage.clinical.runs import require_scorable
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import checked_name
from judgeboard.storage.uploads import UserFile

_ADD, _REPLACE, _RENAME = "Add these outputs to it", "Replace it", "Use another run id"
_REPEATS = {1: "once", 3: "three times, to flag unstable scores"}


@dataclass
class Start:
    """A second click interrupts the page but not the work, so the two meet here and only one starts a job."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    job_id: int | None = None


@dataclass(frozen=True)
class _Order:
    name: str
    captures: list[Capture]
    inventory: list[Prompt]
    rubrics: Rubrics
    repeats: int
    replaced_by: str | None
    """The person who is replacing an earlier run of this name."""


def run_form(database: Database, start: Start) -> None:
    left, right = st.columns(2)
    with left:
        hint = "A new name, or one that your pipeline has captured outputs under. Never a patient's name."
        name = st.text_input("Run id", help=hint).strip()
        inventory_file = uploaded(
            "Prompt inventory", "Columns: Prompt Name, Prompt Text, and optionally Group and Label."
        )
    with right:
        repeats = st.selectbox("Judge each item", _REPEATS, format_func=_REPEATS.__getitem__)
        outputs_file = uploaded(
            "Outputs (unless your pipeline has captured them)",
            "One output a row. You choose the columns next.",
        )
    with st.expander("Your own rubric"):
        rubrics = uploaded_rubrics()
    captures = choose_outputs(outputs_file) if outputs_file else []
    inventory, held, choice = _inventory(inventory_file), _contents(database, name), None
    if captures and held.exists:
        choice = _ask_about(held)
        if choice == _RENAME:
            held = _another(database, name)
    person = your_name() if choice == _REPLACE else None
    kept = replace(held, staged=Batch(), outputs=0, frozen_prompts=[]) if choice == _REPLACE else held
    obstacle = _warn(kept, captures, inventory)
    if captures and held.exists and choice not in (_ADD, _REPLACE):
        obstacle = f"{held.describe()} Say what to do about that."
    if st.button("Start scoring", type="primary"):
        order = _Order(checked_name(held.name, "The run id"), captures, inventory, rubrics, repeats, person)
        if obstacle:
            raise InputError(f"Nothing was started. {obstacle}")
        judge = chosen_judge()
        with st.spinner("Starting…"), start.lock:
            start.job_id = start.job_id or _start(database, order, judge)
        st.rerun()


def _inventory(file: UserFile | None) -> list[Prompt]:
    usual = default_inventory(staging_folder())
    return read_inventory(file or UserFile.read(usual)) if file or usual.exists() else []


def _contents(database: Database, name: str) -> Contents:
    folder = staging_folder() / "outputs"
    return contents_of(
        database, name, _staged(folder, folder.stat().st_mtime_ns) if name and folder.is_dir() else {}
    )


@st.cache_resource(max_entries=1, show_spinner=False)
def _staged(outputs: Path, last_changed: int) -> dict[str, Batch]:
    return staged_runs(outputs.parent)


def _ask_about(held: Contents) -> str | None:
    safe.notice(held.describe(), "warn")
    choices = [_REPLACE, _RENAME] if held.run and held.run.import_digest else [_ADD, _REPLACE, _RENAME]
    choice = st.radio("What should happen?", choices, index=None, horizontal=True, key=f"used-{held.name}")
    if choice == _REPLACE:
        safe.caption(
            "Its outputs, scores and reviewers' notes will be deleted. The audit chain records who did it."
        )
    return choice


def _another(database: Database, name: str) -> Contents:
    free = next(one for one in (f"{name}-{n}" for n in count(2)) if not _contents(database, one).exists)
    return _contents(database, st.text_input("New run id", free).strip())


def _warn(held: Contents, captures: list[Capture], inventory: list[Prompt]) -> str:
    """Show what would go unjudged. Returns why the run cannot start, if it cannot."""
    batch = Batch(held.staged.outputs, held.staged.needing_a_prompt.copy()).add(captures)
    if not (prompts := [*(prompt.name for prompt in inventory), *held.frozen_prompts]):
        return "Upload a prompt inventory." if batch.needing_a_prompt or not batch.outputs else ""
    strays, sentence = unmatched(batch, prompts)
    if strays:
        safe.notice(sentence, "bad")
    elif held.name and not (batch.outputs or held.outputs):
        safe.notice(
            "No output has been captured under this run id, so only the prompts would be judged.", "warn"
        )
    return "No output's prompt name is in the inventory." if strays == batch.outputs > 0 else ""


def _start(database: Database, order: _Order, judge: str) -> int:
    staging, name = staging_folder(), order.name
    webhook_address()
    specs.rubric_judge(judge).version()  # An unfit judge is refused before anything is stored or deleted.
    if order.replaced_by is not None:
        delete_run(database, name, order.replaced_by, staging)
    require_scorable(database, name)
    stage_captures([replace(capture, run_id=name) for capture in order.captures], staging)
    return start_job(
        database,
        "score",
        f"Run {name}, judged by {judge}",
        run=name,
        judge=judge,
        staging=str(staging),
        inventory=[vars(prompt) for prompt in order.inventory],
        rubrics=order.rubrics.model_dump(),
        repeats=order.repeats,
    )
