"""Trying a judge on two tiny drafts, to show whether it is reachable and sane, and what to do if it is not."""

import time
from dataclasses import dataclass
from functools import partial

from judgeboard.judges import settings, specs
from judgeboard.judges.deadline import Deadline, in_background
from judgeboard.judges.errors import Cause
from judgeboard.judges.gate.assess import assess
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.verdict import Case
from judgeboard.storage.errors import JudgeboardError

_POLICY = "Replacement cards are free. They are sent by post."
_DRAFTS = {"pass": "Replacement cards are free.", "fail": "Replacement cards are never sent by post."}
_CALLS_A_CASE = 4
"""A draft, a verdict, a rewrite and a second verdict share one deadline."""
_IF_SLOW = "Choose a smaller model or a faster server, or allow more seconds with JUDGEBOARD_DEADLINE."
_IF_SENSELESS = "Choose a larger model that is tuned to follow instructions, or builtin."
_NEXT_STEPS: dict[Cause | None, str] = {
    Cause.TIMEOUT: _IF_SLOW,
    Cause.BAD_REPLY: _IF_SENSELESS,
    Cause.CUT_OFF: _IF_SENSELESS,
    Cause.REFUSED: _IF_SENSELESS,
}


@dataclass(frozen=True)
class Probe:
    reachable: bool
    sane: bool
    message: str


def probe(spec: str | None) -> Probe:
    """Each member of a jury is tried by itself, so that a fault has a name."""
    try:
        members = specs.members(specs.judge_name(spec))
    except JudgeboardError as error:
        return Probe(False, False, str(error))
    trials = [in_background(partial(_probe_one, member)) for member in members]
    found = [trial.result() for trial in trials]
    return Probe(
        all(one.reachable for one in found),
        all(one.sane for one in found),
        "\n".join(one.message for one in found),
    )


def _probe_one(name: str) -> Probe:
    try:
        judge, allowed = specs.gate_judge(name), settings.gate_deadline()
        judge.prepare()
    except JudgeboardError as error:
        return Probe(False, False, f"{name}: {error}")
    started, wrong = time.perf_counter(), 0
    for expected, draft in _DRAFTS.items():
        evaluation = assess(judge, Case("", grounds_of(_POLICY), draft), Deadline.after(allowed))
        if evaluation.verdict == "error":
            next_step = _NEXT_STEPS.get(evaluation.cause, "")
            return Probe(False, False, f"{name}: {evaluation.reason} {next_step}".strip())
        wrong += evaluation.verdict != expected
    seconds = (time.perf_counter() - started) / len(_DRAFTS)
    if wrong:
        return Probe(True, False, f"{name} answers, but got {wrong} of 2 easy cases wrong. {_IF_SENSELESS}")
    works = f"{name} works: 2 of 2 easy cases right, in {seconds:.1f} s each."
    if seconds * _CALLS_A_CASE > allowed:
        return Probe(True, False, f"{works} Real cases will miss the deadline of {allowed:g} s. {_IF_SLOW}")
    return Probe(True, True, works)
