"""One report section with its sources. What several checks need is worked out once, when first asked for."""

from collections.abc import Callable, Sequence
from functools import cached_property

from judgeboard.judges.builtin.model.checker import Checker
from judgeboard.judges.builtin.rubric.consultation import Consultation
from judgeboard.judges.builtin.rubric.faults import Fault, quote
from judgeboard.judges.builtin.rubric.grounding import Grounded, Grounding
from judgeboard.judges.builtin.rubric.screening import Screening
from judgeboard.judges.builtin.rubric.statements import statements_in
from judgeboard.judges.rubric.answers import Item, Quote
from judgeboard.judges.text.quotes import Span


class Section:
    def __init__(
        self, item: Item, checker: Checker, plain: Checker, screening_of: Callable[[str], Screening]
    ) -> None:
        self.checker, self.plain, self._screening_of = checker, plain, screening_of
        self.prompt = item.prompt
        self.is_prompt_alone = item.output is None
        self.text = item.output or ""
        self.transcript = item.transcript or ""
        self.report = (self.text, *(item.other_sections or ()))

    @property
    def consultation(self) -> Consultation:
        return self.screening.consultation

    @cached_property
    def screening(self) -> Screening:
        return self._screening_of(self.transcript)

    @cached_property
    def grounding(self) -> Grounding:
        return Grounding(self.screening, self.checker, self.plain)

    @cached_property
    def statements(self) -> list[Grounded]:
        return self.grounding.of_section(self.text)

    @cached_property
    def facts(self) -> list[Grounded]:
        """Without the statements that only say what was not covered."""
        return [one for one in self.statements if not one.statement.is_gap]

    @cached_property
    def report_statements(self) -> list[str]:
        """Of this section and of all the others."""
        return [one.text for text in self.report for one in statements_in(text)]

    def statement_at(self, span: Span) -> Grounded | None:
        return next(
            (one for one in self.facts if one.statement.span[0] <= span[0] < one.statement.span[1]), None
        )

    def written(self, span: Span) -> Quote:
        return quote("output", self.text, span)

    def spoken(self, exchange: int) -> Quote:
        return quote("transcript", self.transcript, self.consultation.exchanges[exchange].span)

    def fault(self, reason: str, span: Span, evidence: Sequence[int] = (), *, sure: bool = True) -> Fault:
        """A fault in the words at `span`, shown beside the closest exchange."""
        return Fault(reason, (self.written(span), *map(self.spoken, evidence[:1])), sure)
