"""Running the gate while the visitor watches. It runs beside the script, so a click cannot cut it short."""

from collections.abc import Callable, Mapping
from concurrent.futures import wait

import streamlit as st

from judgeboard.judges.deadline import in_background
from judgeboard.judges.gate.loop import Gate, OnStage
from judgeboard.judges.gate.result import GateResult
from judgeboard.pages.components import safe

Call = Callable[[OnStage], GateResult]
_STAGES = {"generate": "Writing the draft", "evaluate": "Judging", "rewrite": "Rewriting"}


class LiveRun:
    def __init__(self, gate: Gate, calls: Mapping[str, Call]) -> None:
        self.record_ids: dict[str, str] = {}
        self.total = len(calls)
        self.stages = ["Loading the judge (the built-in model is downloaded on first use)"]
        self.finished = in_background(lambda: self._run(gate, calls))

    def _run(self, gate: Gate, calls: Mapping[str, Call]) -> None:
        gate.judge.prepare()
        for name, call in calls.items():
            self.stages = []
            self.record_ids[name] = call(lambda stage: self.stages.append(_STAGES[stage])).record_id


def start_live(slot: str, gate: Gate, calls: Mapping[str, Call]) -> None:
    st.session_state[slot] = LiveRun(gate, calls)


def follow_live(slot: str) -> dict[str, str]:
    """Show progress by stage until the run ends, and return its record ids by name."""
    run: LiveRun | None = st.session_state.get(slot)
    place = st.empty()
    if run is None:
        return {}
    while not wait([run.finished], timeout=0.15).done:
        count = f"{len(run.record_ids) + 1} of {run.total}: " if run.total > 1 else ""
        place.progress(len(run.record_ids) / run.total, f"{count}{' → '.join(run.stages)}…")
    del st.session_state[slot]
    place.empty()
    with place, safe.explained():
        run.finished.result()
    return run.record_ids
