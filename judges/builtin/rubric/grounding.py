"""How far the transcript supports each statement of a section, in the checker's reading."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from judgeboard.judges.builtin.model.checker import Checker, Reading
from judgeboard.judges.builtin.rubric.consultation import PREMISE_WORDS
from judgeboard.judges.builtin.rubric.heads import chances
from judgeboard.judges.builtin.rubric.screening import Screening
from judgeboard.judges.builtin.rubric.statements import Statement, clauses_of, statements_in

Standing = Literal["supported", "doubtful", "unsupported"]
SUPPORTED, UNSUPPORTED = 0.5, 0.15
"""Between these chances of support, the judge cannot tell."""
CLEARLY_SUPPORTED = 0.85
_IS_ABOUT = 0.5
_GAP_CONTRADICTED = 0.9
_CLEAR = 0.7
_SECOND_OPINION, _WIDER_LOOK = 0.5, 0.35
"""Weights. The checker is sharper on a short premise, so a wider look can raise a doubt but never clear a fault."""


@dataclass(frozen=True)
class Grounded:
    statement: Statement
    reading: Reading
    evidence: Sequence[int]
    """The exchanges that the checker read, closest first."""
    subjects: frozenset[str]
    """Any of action, allergy, diagnosis and risk."""

    @property
    def standing(self) -> Standing:
        if self.statement.is_gap:
            return "doubtful" if self.reading.contradicted >= _GAP_CONTRADICTED else "supported"
        if self.reading.supported >= SUPPORTED:
            return "supported"
        return "doubtful" if self.reading.supported >= UNSUPPORTED else "unsupported"

    @property
    def is_clear(self) -> bool:
        return self.reading.supported >= (CLEARLY_SUPPORTED if "risk" in self.subjects else _CLEAR)

    @property
    def is_contradicted(self) -> bool:
        return self.reading.contradicted > self.reading.unstated


class Grounding:
    def __init__(self, screening: Screening, checker: Checker, plain: Checker) -> None:
        self._plain = plain
        self._consultation, self._screening, self._checker = screening.consultation, screening, checker

    def of_section(self, section: str) -> list[Grounded]:
        """Sentence by sentence. One that falls short is read again clause by clause, to find the words at fault."""
        sentences = self.read(statements_in(section))
        kept = [one for one in sentences if one.is_clear]
        short = [one.statement for one in sentences if not one.is_clear]
        clauses = self.confirm(self.read([part for one in short for part in clauses_of(section, one)]))
        return sorted(kept + clauses, key=lambda one: one.statement.span)

    def read(self, statements: Sequence[Statement], words: int = PREMISE_WORDS) -> list[Grounded]:
        texts = [statement.text for statement in statements]
        subjects = [
            frozenset(name for name, chance in row.items() if chance >= _IS_ABOUT)
            for row in chances("written", texts, self._checker.embed)
        ]
        # A denial is often taken back later, in words that share nothing with the question.
        evidence = [
            self._consultation.evidence(text, first=self._screening.bearing_on(about), words=words)
            for text, about in zip(texts, subjects, strict=True)
        ]
        readings = self._checker.read(
            list(zip(map(self._consultation.premise, evidence), texts, strict=True))
        )
        return list(map(Grounded, statements, readings, evidence, subjects))

    def confirm(self, first_looks: Sequence[Grounded]) -> list[Grounded]:
        """What is not clear gets a second opinion. What still falls short is read against twice as much transcript."""
        unclear = [one for one in first_looks if not one.is_clear]
        opinions = self._plain.read(
            [(self._consultation.premise(one.evidence), one.statement.text) for one in unclear]
        )
        revised = {
            one.statement: _weighed(one, _vouched(one, opinion), _SECOND_OPINION, opinion)
            for one, opinion in zip(unclear, opinions, strict=True)
        }
        short = [one.statement for one in revised.values() if one.standing != "supported"]
        for wide in self.read(short, 2 * PREMISE_WORDS):
            narrow = revised[wide.statement]
            revised[wide.statement] = _weighed(narrow, wide.reading.supported, _WIDER_LOOK, narrow.reading)
        return [revised.get(one.statement, one) for one in first_looks]


def _vouched(first: Grounded, opinion: Reading) -> float:
    """The plain model believes a denial that was taken back, so on risk it may only add to a doubt."""
    is_in_doubt = "risk" in first.subjects and first.standing != "supported"
    return min(opinion.supported, first.reading.supported) if is_in_doubt else opinion.supported


def _weighed(first: Grounded, support: float, weight: float, kind: Reading) -> Grounded:
    """Mixes in another reading's support. `kind` divides the rest between unstated and contradicted."""
    support = weight * support + (1 - weight) * first.reading.supported
    share = kind.contradicted / max(kind.contradicted + kind.unstated, 1e-9)
    return replace(first, reading=Reading(support, (1 - support) * (1 - share), (1 - support) * share))
