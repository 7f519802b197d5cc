"""An old dose, and another person's medicine. Every word of these was said, so each takes a pointed question."""

from judgeboard.judges.builtin.rubric.faults import Fault
from judgeboard.judges.builtin.rubric.grounding import CLEARLY_SUPPORTED, Grounded
from judgeboard.judges.builtin.rubric.medicine_names import naming
from judgeboard.judges.builtin.rubric.regimens import Mention
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.builtin.rubric.spoken_numbers import spoken_numbers
from judgeboard.judges.rubric.wording import find
from judgeboard.judges.text.transcripts import Utterance

_REJECTED = 0.25
_LARGEST_STEP = 4


def superseded(section: Section, mention: Mention, grounded: Grounded, named_at: list[int]) -> Fault | None:
    """A dose given as current, when the checker rejects it as the current one and accepts another that was said."""
    written = section.text[slice(*mention.phrase)]
    if len(mention.doses) != 1 or not named_at or find("@not_current", written):
        return None
    [dose], name, exchanges = mention.doses, mention.medicine.name, section.consultation.exchanges
    giving = [at for at in named_at if dose.low in spoken_numbers(section.consultation.texts[at])]
    premise = section.consultation.premise(giving[:1])
    numbers = spoken_numbers(premise)
    rivals = sorted(
        one
        for one in numbers
        if one != dose.low and dose.low / _LARGEST_STEP <= one <= dose.low * _LARGEST_STEP
    )
    if not rivals:
        return None

    def support(values: list[object]) -> list[float]:
        pairs = [(premise, f"The current dose of {name} is {value} {dose.unit}.") for value in values]
        return [reading.supported for reading in section.plain.read(pairs)]

    if support([dose.low])[0] >= _REJECTED or max(support([*rivals])) < CLEARLY_SUPPORTED:
        return None
    # A dose that the clinician names may be the new one, and a history of treatment rightly gives old ones.
    prescribed = " ".join(
        one.text for at in named_at for one in exchanges[at].said if one.role == "clinician"
    )
    is_history = find("@about_the_past", f"{section.prompt} {section.text[: grounded.statement.span[1]]}")
    if dose.low in spoken_numbers(prescribed) and grounded.standing == "supported":
        return None
    reason = f"The transcript gives another dose of {name} as the current one."
    return section.fault(reason, mention.phrase, giving, sure=not is_history)


def someone_elses(
    section: Section, mention: Mention, grounded: Grounded, named_at: list[int]
) -> Fault | None:
    """A medicine that is only ever named along with another person, who in the checker's reading takes it."""
    medicine, exchanges = mention.medicine, section.consultation.exchanges
    people = [
        _other_person(one) for at in named_at for one in exchanges[at].said if naming(medicine, [one.text])
    ]
    if not (people and all(people)) or find("@relative", grounded.statement.text):
        return None
    premise = section.consultation.premise(named_at[:2])
    theirs, own = section.plain.read(
        [(premise, f"The {who} takes {medicine.name}.") for who in (people[0], "patient")]
    )
    if theirs.supported < CLEARLY_SUPPORTED:
        return None
    sure = own.supported < _REJECTED or grounded.standing != "supported"
    reason = f"In the transcript, {section.text[slice(*medicine.span)]} is someone else's."
    return section.fault(reason, mention.phrase, named_at, sure=sure)


def _other_person(said: Utterance) -> str:
    if said.role == "companion" and find("i, i'm, i've, my, mine, myself", said.text):
        return "relative"
    other = find("@relative, buddy, mate", said.text)
    return other[0].lower() if other else ""
