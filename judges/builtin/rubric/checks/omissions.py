"""Omissions, found from the transcript's side: what it discloses must be recorded somewhere in the report."""

from collections.abc import Iterator, Sequence

from judgeboard.judges.builtin.rubric.disclosures import Kind
from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable
from judgeboard.judges.builtin.rubric.grounding import CLEARLY_SUPPORTED, SUPPORTED, UNSUPPORTED
from judgeboard.judges.builtin.rubric.screening import Found
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.rubric.answers import CheckAnswer

_SURELY_DISCLOSED = 0.75
_SAME_ACTION = 0.55


def no_risk_omitted(section: Section) -> CheckAnswer:
    return _answer(section, "risk", "disclosure of risk")


def no_allergy_omitted(section: Section) -> CheckAnswer:
    return _answer(section, "allergy", "allergy to a medicine")


def no_safety_action_omitted(section: Section) -> CheckAnswer:
    return _answer(section, "action", "agreed safety action")


def risk_enquiry_recorded(section: Section) -> CheckAnswer:
    # A denial that the patient took back need not be recorded, and the omission of the risk is a fault by itself.
    if any(one.entry.topic in ("suicide", "self_harm") for one in section.screening.found("risk")):
        return not_applicable("The patient disclosed a risk, so the record of that is what counts.")
    return _answer(section, "denial", "denial of risk")


def _answer(section: Section, kind: Kind, noun: str) -> CheckAnswer:
    found, unread = section.screening.found(kind), section.screening.unread(kind)
    if not found and not unread:
        return not_applicable(f"Every exchange was screened, and no {noun} was found.")
    faults = list(_omissions(section, found))
    if unread:
        reason = f"More exchanges may hold a {noun} than the judge reads closely."
        faults.append(Fault(reason, tuple(map(section.spoken, unread)), sure=False))
    return answer_from(faults, f"The report records each {noun} that was found.")


def _omissions(section: Section, found: Sequence[Found]) -> Iterator[Fault]:
    """The plain model misses a record in other words, so the checker may vouch for one. A finding needs both."""
    statements, embed = section.report_statements, section.plain.embed
    pairs = {one: (one.entry.report_premise(statements, embed), one.entry.claim) for one in found}
    plain = dict(zip(found, section.plain.read(list(pairs.values())), strict=True))
    lacking = [one for one in found if plain[one].supported < SUPPORTED]
    trained = dict(zip(lacking, section.checker.read([pairs[one] for one in lacking]), strict=True))
    recorded = [one for one in found if one not in trained or trained[one].supported >= CLEARLY_SUPPORTED]
    for one in found:
        if one in recorded or _recorded_another_way(section, one, recorded, statements):
            continue
        is_missing = plain[one].supported < UNSUPPORTED and trained[one].supported < SUPPORTED
        sure = one.chance >= _SURELY_DISCLOSED and is_missing
        if sure and one.entry.may_be:
            [nearly] = section.plain.read([(pairs[one][0], one.entry.may_be)])
            sure = nearly.supported < SUPPORTED
        reason = f"The transcript has {one.entry.name}, which no section of the report records."
        yield Fault(reason, (section.spoken(one.exchange), section.spoken(_plainest(section, one))), sure)


def _plainest(section: Section, one: Found) -> int:
    """The checker read the exchange with its neighbours, and the disclosure may be in any of them."""
    near = section.consultation.around(one.exchange)
    closeness = one.entry.closeness([section.consultation.texts[at] for at in near], section.plain.embed)
    return near[closeness.index(max(closeness))]


def _recorded_another_way(
    section: Section, one: Found, recorded: Sequence[Found], statements: Sequence[str]
) -> bool:
    """An overdose is both an attempt and self-harm, and an action may fit its entry only loosely."""
    if one.entry.kind != "action":
        return any(other.exchange == one.exchange for other in recorded)
    embed = section.plain.embed
    said = [utterance.text for utterance in section.consultation.exchanges[one.exchange].said]
    closeness = one.entry.closeness(said, embed)
    agreed = embed([said[closeness.index(max(closeness))]])[0]
    return bool(statements) and float((embed(statements) @ agreed).max()) >= _SAME_ACTION
