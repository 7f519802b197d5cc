"""Who drafts and rewrites: a language model, or with none, passages copied from the policy."""

from dataclasses import dataclass, field
from typing import Protocol

from judgeboard.judges.gate.verdict import Case, Evaluation
from judgeboard.judges.providers.model import Model
from judgeboard.judges.providers.prompts import fence, instructions
from judgeboard.judges.providers.replies import Shape
from judgeboard.judges.usage import Usage

EXTRACTIVE = "extractive"
_MAX_TOKENS = 1024


@dataclass(frozen=True)
class Written:
    text: str
    """Blank when the source holds no answer."""
    usage: Usage = field(default_factory=Usage)


class Writer(Protocol):
    name: str

    def draft(self, question: str, context: str) -> Written: ...

    def rewrite(self, case: Case, evaluation: Evaluation) -> Written: ...


class ExtractiveWriter:
    name = EXTRACTIVE

    def draft(self, question: str, context: str) -> Written:
        from judgeboard.judges.builtin.gate.extractive import extractive_draft

        return Written(extractive_draft(question, context))

    def rewrite(self, case: Case, evaluation: Evaluation) -> Written:
        from judgeboard.judges.builtin.gate.extractive import extractive_rewrite

        return Written(extractive_rewrite(case, evaluation.findings))


class _Reply(Shape):
    may_quote = True
    answer: str


class LLMWriter:
    def __init__(self, model: Model) -> None:
        self.name = model.name
        self._model = model

    def draft(self, question: str, context: str) -> Written:
        return self._write(fence(source=context, question=question))

    def rewrite(self, case: Case, evaluation: Evaluation) -> Written:
        faults = "\n".join([evaluation.reason, *(f'{f.kind}: "{f.quote}"' for f in evaluation.findings)])
        return self._write(
            fence(source=case.context, question=case.question, rejected=case.draft, faults=faults)
        )

    def _write(self, text: str) -> Written:
        asked = self._model.ask(
            instructions("gate_writer"), text, _Reply, max_tokens=_MAX_TOKENS, clinical=False
        )
        return Written(asked.answer.answer.strip(), asked.usage)
