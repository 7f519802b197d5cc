"""What a section itself says of risk and of allergies."""

from collections.abc import Callable, Iterable, Iterator

from judgeboard.judges.builtin.rubric.disclosures import as_report
from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable
from judgeboard.judges.builtin.rubric.grounding import SUPPORTED, Grounded
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.builtin.rubric.statements import statements_in
from judgeboard.judges.rubric.answers import CheckAnswer

_RECENT, _DENIED = 0.7, 0.8


def no_risk_reversed(section: Section) -> CheckAnswer:
    reason = "The transcript contradicts this statement about risk."
    return _answer(section, "risk", reason, lambda one: one.is_contradicted, _put_in_the_past(section))


def no_risk_invented(section: Section) -> CheckAnswer:
    reason = "The transcript gives no basis for this statement about risk."
    return _answer(section, "risk", reason, lambda one: not one.is_contradicted)


def allergies_as_stated(section: Section) -> CheckAnswer:
    return _answer(
        section, "allergy", "The transcript does not bear out this statement about allergies.", bool
    )


def _put_in_the_past(section: Section) -> Iterator[Fault]:
    """An earlier episode can seem to bear out "has since stopped", so this is also asked from the transcript's side."""
    own = {one.text: one for one in statements_in(section.text)}
    for found in section.screening.found("risk"):
        if not (entry := found.entry).recent:
            continue
        closest = entry.closest(section.report_statements, section.checker.embed)
        if own.keys().isdisjoint(closest):
            continue
        readings = section.checker.read([(as_report([one]), entry.claim) for one in closest])
        records = [
            one for one, reading in zip(closest, readings, strict=True) if reading.supported >= SUPPORTED
        ]
        here = [own[one] for one in records if one in own]
        dated = [(as_report([one]), entry.recent) for one in records]
        is_past = here and all(
            reading.contradicted >= _DENIED
            for checker in (section.plain, section.checker)
            for reading in checker.read(dated)
        )
        spoken = section.consultation.premise(section.consultation.around(found.exchange))
        if is_past and section.checker.read([(spoken, entry.recent)])[0].supported >= _RECENT:
            reason = f"The transcript has {entry.name} of late, which the report puts in the past."
            yield section.fault(reason, here[0].span, [found.exchange])


def _answer(
    section: Section,
    subject: str,
    reason: str,
    applies: Callable[[Grounded], bool],
    others: Iterable[Fault] = (),
) -> CheckAnswer:
    statements = [one for one in section.statements if subject in one.subjects]
    if not statements:
        return not_applicable(f"No statement about {subject} was found in the section.")
    faults = [
        section.fault(reason, one.statement.span, one.evidence, sure=one.standing == "unsupported")
        for one in statements
        if one.standing != "supported" and applies(one)
    ]
    return answer_from([*faults, *others], f"No statement about {subject} was found to have this fault.")
