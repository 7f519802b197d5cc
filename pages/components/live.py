"""Running the gate while the visitor watches. It runs beside the script, so a click cannot cut it short."""

from collections.abc import Mapping
from concurrent.futures import wait

import streamlit as st

from judgeboard.judges.deadline import in_background
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.recording import decide_and_record
from judgeboard.pages.components import safe

_STAGES = {"generate": "Writing the draft", "evaluate": "Judging", "rewrite": "Rewriting"}


class LiveRun:
    def __init__(self, gate: Gate, enquiries: Mapping[str, Enquiry]) -> None:
        self.record_ids: dict[str, str] = {}
        self.total = len(enquiries)
        self.stages = ["Loading the judge (the built-in model is downloaded on first use)"]
        self.finished = in_background(lambda: self._run(gate, enquiries))

    def _run(self, gate: Gate, enquiries: Mapping[str, Enquiry]) -> None:
        gate.judge.prepare()
        for name, enquiry in enquiries.items():
            self.stages = []
            result = decide_and_record(
                gate, enquiry, "replay", lambda stage: self.stages.append(_STAGES[stage])
            )
            self.record_ids[name] = result.record_id


def start_live(slot: str, gate: Gate, enquiries: Mapping[str, Enquiry]) -> None:
    st.session_state[slot] = LiveRun(gate, enquiries)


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
