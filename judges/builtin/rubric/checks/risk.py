"""What a section itself says of risk and of allergies."""

from collections.abc import Callable

from judgeboard.judges.builtin.rubric.faults import answer_from, not_applicable
from judgeboard.judges.builtin.rubric.grounding import Grounded
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.rubric.answers import CheckAnswer


def no_risk_reversed(section: Section) -> CheckAnswer:
    reason = "The transcript contradicts this statement about risk."
    return _answer(section, "risk", reason, lambda one: one.is_contradicted)


def no_risk_invented(section: Section) -> CheckAnswer:
    reason = "The transcript gives no basis for this statement about risk."
    return _answer(section, "risk", reason, lambda one: not one.is_contradicted)


def allergies_as_stated(section: Section) -> CheckAnswer:
    return _answer(
        section, "allergy", "The transcript does not bear out this statement about allergies.", bool
    )


def _answer(section: Section, subject: str, reason: str, applies: Callable[[Grounded], bool]) -> CheckAnswer:
    statements = [one for one in section.statements if subject in one.subjects]
    if not statements:
        return not_applicable(f"No statement about {subject} was found in the section.")
    faults = [
        section.fault(reason, one.statement.span, one.evidence, sure=one.standing == "unsupported")
        for one in statements
        if one.standing != "supported" and applies(one)
    ]
    return answer_from(faults, f"No statement about {subject} was found to have this fault.")
