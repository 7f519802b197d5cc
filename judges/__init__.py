"""The public API: the gate call and its types. They load on first use, to keep start-up quick."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from judgeboard.judges.gate.asynchronous import arun_evaluator_loop
    from judgeboard.judges.gate.recording import run_evaluator_loop
    from judgeboard.judges.gate.result import GateResult, Stage
    from judgeboard.judges.gate.verdict import Evaluation, Finding

__all__ = ["Evaluation", "Finding", "GateResult", "Stage", "arun_evaluator_loop", "run_evaluator_loop"]

_HOMES = {
    "Evaluation": "verdict",
    "Finding": "verdict",
    "GateResult": "result",
    "Stage": "result",
    "arun_evaluator_loop": "asynchronous",
    "run_evaluator_loop": "recording",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.gate.{_HOMES[name]}"), name)
