"""Medicines and doses in a section, against those in the transcript."""

import re
from collections.abc import Iterator
from functools import lru_cache

from judgeboard.judges.builtin.rubric.drugs import Medicine, medicines_in, spoken_as
from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable, quote
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.builtin.rubric.stance import Stance, stance_on
from judgeboard.judges.builtin.rubric.statements import section_sentences, sentence_around
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.rubric.wording import find
from judgeboard.judges.text.derivation import same_quantity
from judgeboard.judges.text.figures import Figure, read_figures
from judgeboard.judges.text.quotes import Span

_DOSE_OF = re.compile(r"\s+(?:(?:tablets?|dose|daily|a day)\s+)?(?:of\s+(?:the\s+|my\s+)?)?", re.I)
_OF_SOMETHING = re.compile(r" of (?!medic|tablet|something)([^\W\d_]{7,})")
_SAME_BREATH, _BARE_NUMBER_WITHIN = 50, 200
"""Distances in characters."""


def no_invented_medication(section: Section) -> CheckAnswer:
    written = medicines_in(section.text)
    if not written:
        return not_applicable("No medicine was found in the section.")
    faults = []
    for medicine in written:
        here, spoken = (
            quote("output", section.text, medicine.span),
            spoken_as(medicine, section.text, section.transcript),
        )
        if not spoken and _stance(section.text, medicine.span) != "open":
            faults.append(Fault(f"The transcript does not mention {here.text}.", (here,)))
        elif _stance(section.text, medicine.span) == "affirmed":
            faults += section.only_denied(medicine.span, spoken)
    return answer_from(faults, "Each medicine is mentioned in the transcript.")


def no_invented_dose(section: Section) -> CheckAnswer:
    doses = list(doses_in(section.text))
    if not doses:
        return not_applicable("No dose was found in the section.")
    faults = []
    for dose, medicine in doses:
        if not _dose_was_given(dose, medicine, section):
            here = quote("output", section.text, dose.span)
            name = section.text[slice(*medicine.span)] if medicine else "any medicine"
            spoken = spoken_as(medicine, section.text, section.transcript)[:1] if medicine else []
            there = [
                quote("transcript", section.transcript, sentence_around(section.transcript, one))
                for one in spoken
            ]
            faults.append(Fault(f"The transcript does not give {here.text} for {name}.", (here, *there)))
    return answer_from(faults, "The transcript gives each dose for the same medicine.")


def doses_in(section: str) -> Iterator[tuple[Figure, Medicine | None]]:
    medicines = medicines_in(section)
    for figure in read_figures(section):
        if figure.kind != "dose" or find(
            "^ dl/l, ^ of? @alcohol/@street_drugs", section[figure.span[1] :][:40]
        ):
            continue
        start, end = next(
            (one for one in section_sentences(section) if one[1] >= figure.span[1]), figure.span
        )
        owner = _owner(figure, [one for one in medicines if start <= one.span[0] < end], section)
        if owner or figure.unit in {"mg", "mcg"}:
            yield figure, owner


def _stance(text: str, span: Span) -> Stance:
    start, end = sentence_around(text, span)
    return stance_on(text[start:end], (span[0] - start, span[1] - start))


def _dose_was_given(dose: Figure, medicine: Medicine | None, section: Section) -> bool:
    transcript = section.transcript
    spoken = spoken_as(medicine, section.text, section.transcript) if medicine else []
    candidates = [Medicine(frozenset(), span) for span in spoken]
    candidates += [one for one in medicines_in(transcript) if one.span not in spoken]
    for figure in figures_in(transcript):
        is_bare = figure.kind == "count" and (figure.low, figure.high) == (dose.low, dose.high)
        if not (is_bare or same_quantity(figure, dose)):
            continue
        named_next = _OF_SOMETHING.match(transcript, figure.span[1])
        if medicine and named_next and named_next.span(1) not in spoken:
            continue
        start, end = sentence_around(transcript, figure.span)
        owner = _owner(figure, [one for one in candidates if start <= one.span[0] < end], transcript)
        earlier = sorted((one for one in candidates if one.span[1] <= start), key=lambda one: one.span)
        # With no medicine in its own sentence, a dose may answer a question on any of those just named.
        recent = [one for one in earlier if earlier[-1].span[0] - one.span[0] < _SAME_BREATH]
        owners = [owner] if owner else recent
        if is_bare:
            owners = [
                one for one in owners or candidates if abs(one.span[0] - figure.span[0]) < _BARE_NUMBER_WITHIN
            ]
        elif not (medicine and owners and spoken):
            return True
        if any(one.span in spoken or not medicine for one in owners):
            return True
    return False


def _owner(dose: Figure, medicines: list[Medicine], text: str) -> Medicine | None:
    """The medicine that a dose belongs to: "50 mg of sertraline", or else the last one named."""
    ordered = sorted(medicines, key=lambda one: one.span)
    before = [one for one in ordered if one.span[1] <= dose.span[0]]
    after = [one for one in ordered if one.span[0] >= dose.span[1]]
    link = text[dose.span[1] : after[0].span[0]] if after else ""
    adjoins_last = before and dose.span[0] - before[-1].span[1] <= 2
    leads_on = _DOSE_OF.fullmatch(link) and ("of" in link or not adjoins_last)
    if after and (leads_on or (not before and len(link) < _SAME_BREATH)):
        return after[0]
    return before[-1] if before else None


@lru_cache(maxsize=8)
def figures_in(transcript: str) -> list[Figure]:
    return read_figures(transcript)
