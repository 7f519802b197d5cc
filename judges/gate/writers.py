"""Who drafts and rewrites: a language model, or with none, an editor that makes two small kinds of change."""

from dataclasses import dataclass, field, replace
from typing import Protocol

from judgeboard.judges.gate.reading import recent_turns
from judgeboard.judges.gate.verdict import Case, Evaluation
from judgeboard.judges.providers.model import Model
from judgeboard.judges.providers.prompts import fence, instructions
from judgeboard.judges.providers.replies import Shape
from judgeboard.judges.usage import Usage
from judgeboard.storage.payments.grounds import Grounds

EXTRACTIVE = "extractive"
_MAX_TOKENS = 1024


@dataclass(frozen=True)
class Written:
    text: str
    usage: Usage = field(default_factory=Usage)
    why_blank: str = "The source does not answer the question."


class Writer(Protocol):
    name: str

    def draft(self, question: str, grounds: Grounds) -> Written: ...

    def rewrite(self, case: Case, evaluation: Evaluation) -> Written: ...


class ExtractiveWriter:
    name = EXTRACTIVE

    def draft(self, question: str, grounds: Grounds) -> Written:
        return Written("", why_blank="No draft was given, and there is no generator model to write one.")

    def rewrite(self, case: Case, evaluation: Evaluation) -> Written:
        from judgeboard.judges.gate.editor import CannotMendError, mended

        try:
            return Written(mended(case, evaluation.findings))
        except CannotMendError as why:
            return Written("", why_blank=f"{why} There is no generator model to rewrite it.")


class _Reply(Shape):
    may_quote = True
    answer: str


class LLMWriter:
    def __init__(self, model: Model) -> None:
        self.name = model.name
        self._model = model

    def draft(self, question: str, grounds: Grounds) -> Written:
        return self._write(question, grounds)

    def rewrite(self, case: Case, evaluation: Evaluation) -> Written:
        faults = "\n".join([evaluation.reason, *(f'{f.kind}: "{f.quote}"' for f in evaluation.findings)])
        return self._write(case.question, case.grounds, rejected=case.draft, faults=faults)

    def _write(self, question: str, grounds: Grounds, **feedback: str) -> Written:
        # A writer that never sees an internal source cannot paraphrase it.
        public = replace(grounds, sources=tuple(source for source in grounds.sources if not source.internal))
        text = fence(source=public.text, history=recent_turns(grounds), question=question, **feedback)
        asked = self._model.ask(
            instructions("gate_writer"), text, _Reply, max_tokens=_MAX_TOKENS, clinical=False
        )
        return Written(asked.answer.answer.strip(), asked.usage)
