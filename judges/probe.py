"""Trying a judge on two tiny drafts, to show whether it is reachable and sane."""

import time
from dataclasses import dataclass

from judgeboard.judges import settings, specs
from judgeboard.judges.deadline import Deadline
from judgeboard.judges.gate.assess import assess
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.verdict import Case
from judgeboard.storage.errors import JudgeboardError

_POLICY = "Replacement cards are free. They are sent by post."
_DRAFTS = {"pass": "Replacement cards are free.", "fail": "Replacement cards are never sent by post."}


@dataclass(frozen=True)
class Probe:
    reachable: bool
    sane: bool
    message: str


def probe(spec: str | None) -> Probe:
    try:
        judge = specs.gate_judge(spec)
        judge.prepare()
        started, wrong = time.perf_counter(), 0
        for expected, draft in _DRAFTS.items():
            evaluation = assess(
                judge, Case("", grounds_of(_POLICY), draft), Deadline.after(settings.gate_deadline())
            )
            if failed := next(
                (one for one in (*evaluation.votes, evaluation) if one.verdict == "error"), None
            ):
                return Probe(False, False, failed.reason)
            wrong += evaluation.verdict != expected
    except JudgeboardError as error:
        return Probe(False, False, str(error))
    seconds = (time.perf_counter() - started) / len(_DRAFTS)
    if wrong:
        return Probe(
            True, False, f"{judge.name} answers, but got {wrong} of 2 easy cases wrong. Try a larger model."
        )
    return Probe(True, True, f"{judge.name} works: 2 of 2 easy cases right, in {seconds:.1f} s each.")
