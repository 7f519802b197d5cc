"""Medicines and their doses. Code finds names and numbers that nobody said, and the checker reads the rest."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from judgeboard.judges.builtin.rubric.checks.mix_ups import someone_elses, superseded
from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable
from judgeboard.judges.builtin.rubric.glossary import spelt_out
from judgeboard.judges.builtin.rubric.grounding import CLEARLY_SUPPORTED, Grounded
from judgeboard.judges.builtin.rubric.medicine_names import medicines_in, naming
from judgeboard.judges.builtin.rubric.regimens import Mention, gives_dose, lacks_frequency, mentions_in
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.builtin.rubric.statements import Statement
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.rubric.wording import find

Flaw = Literal["name", "regimen", "owner"]
_EXCHANGES_ON = 3


def no_invented_medication(section: Section) -> CheckAnswer:
    return _answer(section, "name", "Each medicine is named in the transcript.")


def own_medication(section: Section) -> CheckAnswer:
    return _answer(section, "owner", "No medicine was found to be someone else's.")


def no_invented_dose(section: Section) -> CheckAnswer:
    if not any(_gives_a_regimen(section, one) for one in mentions_in(section.text)):
        return not_applicable("No dose or frequency was found in the section.")
    return _answer(section, "regimen", "Each dose and frequency agrees with the transcript.")


def _answer(section: Section, flaw: Flaw, otherwise: str) -> CheckAnswer:
    if not mentions_in(section.text):
        return not_applicable("No medicine was found in the section.")
    return answer_from((fault for kind, fault in _faults(section) if kind == flaw), otherwise)


def _gives_a_regimen(section: Section, mention: Mention) -> bool:
    return bool(mention.doses or find("@frequency", spelt_out(section.text[slice(*mention.phrase)])))


@lru_cache(maxsize=8)
def _faults(section: Section) -> list[tuple[Flaw, Fault]]:
    """A dose is read in its own phrase, since one wrong number is easily lost in a long sentence."""
    mentions = [one for one in mentions_in(section.text) if section.statement_at(one.medicine.span)]
    phrases = [Statement(one.phrase, spelt_out(section.text[slice(*one.phrase)])) for one in mentions]
    with_regimen = [
        phrase for one, phrase in zip(mentions, phrases, strict=True) if _gives_a_regimen(section, one)
    ]
    read = {one.statement: one for one in section.grounding.confirm(section.grounding.read(with_regimen))}
    return [
        fault
        for mention, phrase in zip(mentions, phrases, strict=True)
        if (grounded := read.get(phrase) or section.statement_at(mention.medicine.span))
        for fault in _faults_of(section, mention, grounded)
    ]


def _faults_of(section: Section, mention: Mention, grounded: Grounded) -> Iterator[tuple[Flaw, Fault]]:
    medicine, evidence = mention.medicine, grounded.evidence
    name = section.text[slice(*medicine.span)]
    named_at = naming(medicine, section.consultation.texts)
    if not named_at and (medicine.is_certain or grounded.standing != "supported"):
        # "The blue inhaler" is salbutamol, so the checker's support turns the finding into a question.
        sure = (
            grounded.reading.supported < CLEARLY_SUPPORTED
            if medicine.is_certain
            else grounded.standing == "unsupported"
        )
        yield "name", section.fault(f"Nobody in the transcript names {name}.", medicine.span, sure=sure)
        return
    if unspoken := list(_unspoken_regimen(section, mention, grounded, named_at)):
        yield from (("regimen", fault) for fault in unspoken)
        if any(fault.sure for fault in unspoken):
            return
    if "allergy" in grounded.subjects:
        return
    sure = grounded.standing == "unsupported"
    if fault := someone_elses(section, mention, grounded, named_at):
        yield "owner", fault
    elif fault := superseded(section, mention, grounded, named_at):
        yield "regimen", fault
    elif grounded.standing == "supported":
        return
    elif _gives_a_regimen(section, mention):
        reason = f"The transcript does not bear out this dose or frequency of {name}."
        yield "regimen", section.fault(reason, mention.phrase, evidence, sure=sure)
    else:
        reason = f"The transcript does not bear out what is said of {name}."
        yield "name", section.fault(reason, grounded.statement.span, evidence, sure=False)


def _unspoken_regimen(
    section: Section, mention: Mention, grounded: Grounded, named_at: list[int]
) -> Iterator[Fault]:
    """A dose counts if it comes with the name, or soon after it and away from any other medicine."""
    consultation, name = section.consultation, section.text[slice(*mention.medicine.span)]
    texts, is_supported = consultation.texts, grounded.standing == "supported"
    near = {at + step for at in named_at for step in range(1, _EXCHANGES_ON) if at + step < len(texts)}
    near.update(grounded.evidence if is_supported else ())
    its_own = consultation.premise({*named_at, *(at for at in near if not medicines_in(texts[at]))})
    read, shown = consultation.premise(grounded.evidence), named_at or grounded.evidence
    for dose in mention.doses:
        if not gives_dose(its_own, dose):
            may_be = grounded.reading.supported >= CLEARLY_SUPPORTED and gives_dose(read, dose)
            reason = f"The transcript does not give {section.text[slice(*dose.span)]} for {name}."
            yield section.fault(reason, dose.span, shown, sure=not may_be)
    if lacks_frequency(f"{its_own} {read}", section.text[slice(*mention.phrase)]):
        reason = f"The transcript does not give this frequency for {name}."
        yield section.fault(reason, mention.phrase, shown, sure=not is_supported)
