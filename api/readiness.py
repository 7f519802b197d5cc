"""Whether the model and the database can take a call, found without paying for one."""

import time
from collections.abc import Callable
from functools import partial

from judgeboard.judges import specs
from judgeboard.judges.deadline import Deadline
from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.result import GateResult
from judgeboard.judges.gate.writers import EXTRACTIVE
from judgeboard.judges.providers.guardrail import is_guardrail
from judgeboard.storage.database import open_database
from judgeboard.storage.errors import JudgeboardError

_CHECK_SECONDS = 3
_OUTAGES_IN_A_ROW = 5
_OUTAGE_COUNTS_FOR_SECONDS = 10


class Readiness:
    def __init__(self, gate: Gate) -> None:
        # The built-in judge is loaded before the port opens.
        names = {*specs.members(gate.judge.name), gate.writer.name} - {EXTRACTIVE}
        self._served = [name for name in names if not specs.is_builtin(name)]
        self._outages = 0
        self._latest_outage = (0.0, "")

    def observe(self, result: GateResult) -> None:
        """A server can list its models and still fail every call."""
        self._outages = self._outages + 1 if result.outage else 0
        if result.outage:
            self._latest_outage = (time.monotonic(), result.outage.value)

    def model_problem(self) -> str | None:
        when, cause = self._latest_outage
        if self._outages >= _OUTAGES_IN_A_ROW and time.monotonic() - when < _OUTAGE_COUNTS_FOR_SECONDS:
            return f"The last {self._outages:,} calls met an outage ({cause})."
        return next(filter(None, (_problem(partial(_ask_server, name)) for name in self._served)), None)

    def database_problem(self) -> str | None:
        return _problem(lambda: open_database().setting("secret"))


def _ask_server(name: str) -> None:
    (specs.guardrail(name) if is_guardrail(name) else specs.model(name)).check_ready()


def _problem(check: Callable[[], object]) -> str | None:
    try:
        Deadline.after(_CHECK_SECONDS).run(check)
    except JudgeboardError as error:
        return str(error)
    return None
