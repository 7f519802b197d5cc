"""A gate whose judge cannot be asked, so that waiting customers are escalated at once."""

from dataclasses import dataclass, replace
from typing import NoReturn

from judgeboard.judges.errors import JudgeError
from judgeboard.judges.gate.loop import Gate


def closed_by(gate: Gate, error: JudgeError) -> Gate:
    return replace(gate, judge=_Down(gate.judge.name, error), writer=_Down(gate.writer.name, error))


@dataclass
class _Down:
    name: str
    error: JudgeError

    def _fail(self, *_: object, **__: object) -> NoReturn:
        raise JudgeError(self.error.cause, str(self.error))

    prepare = evaluate = draft = rewrite = _fail
