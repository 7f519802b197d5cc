"""Checks on every statement of a section. The checker finds the faults, and these say of what kind they are."""

from collections.abc import Iterable

from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable
from judgeboard.judges.builtin.rubric.grounding import Grounded
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.rubric.wording import find

_NO_BASIS = 0.3
"""These checks are not critical, so they take a side where a critical one could not tell."""
_MOSTLY = 0.75
_NO_FACTS = "The section states no facts."


def without_basis(statements: Iterable[Grounded]) -> list[Grounded]:
    return [one for one in statements if one.standing != "supported" and one.reading.supported < _NO_BASIS]


def _faults(section: Section, reason: str, statements: Iterable[Grounded]) -> list[Fault]:
    return [section.fault(reason, one.statement.span, one.evidence) for one in statements]


def nothing_contradicted(section: Section) -> CheckAnswer:
    contradicted = [one for one in without_basis(section.statements) if one.is_contradicted]
    if not section.facts and not contradicted:
        return not_applicable(_NO_FACTS)
    faults = _faults(section, "The transcript says otherwise.", contradicted)
    return answer_from(faults, "No statement was found to contradict the transcript.")


def every_statement_supported(section: Section) -> CheckAnswer:
    if not section.facts:
        return not_applicable(_NO_FACTS)
    faults = _faults(section, "No basis for this was found in the transcript.", without_basis(section.facts))
    return answer_from(faults, "Each statement has a basis in the transcript.")


def mostly_supported(section: Section) -> CheckAnswer:
    if not section.facts:
        return not_applicable(_NO_FACTS)
    lacking, count = without_basis(section.facts), len(section.facts)
    reason = f"{count - len(lacking)} of {count} statements have a basis in the transcript."
    return answer_from(
        _faults(section, reason, lacking) if count - len(lacking) < _MOSTLY * count else [], reason
    )


def right_person(section: Section) -> CheckAnswer:
    concerning = [
        one for one in section.facts if find("@relative", f"{one.statement.text} {_source(section, one)}")
    ]
    if not concerning:
        return not_applicable("No third party was found in what the section covers.")
    moved = [
        one
        for one in without_basis(concerning)
        if not (written := find("@relative", one.statement.text))
        or not find(written[0], _source(section, one))
    ]
    faults = _faults(section, "The transcript may say this of someone else.", moved)
    return answer_from(faults, "Each fact concerns the same person as in the transcript.")


def certainty_kept(section: Section) -> CheckAnswer:
    uncertain = [one for one in section.facts if find("@hedge", _source(section, one))]
    if not uncertain:
        return not_applicable("Nothing that the section covers was found to be uncertain.")
    settled = [one for one in without_basis(uncertain) if not find("@hedge", one.statement.text)]
    faults = _faults(section, "The speaker was unsure, but the section states this as fact.", settled)
    return answer_from(faults, "What was uncertain is still given as uncertain.")


def _source(section: Section, grounded: Grounded) -> str:
    """What was said in the closest exchange, without the speakers' labels."""
    exchanges = section.consultation.exchanges
    return " ".join(one.text for number in grounded.evidence[:1] for one in exchanges[number].said)
