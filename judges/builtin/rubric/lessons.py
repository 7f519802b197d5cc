"""The checker's clinical lessons, each in exactly the form in which the rubric judge asks."""

import random
from collections.abc import Iterable, Iterator, Sequence

from judgeboard.judges.builtin.model.lessons import Lesson
from judgeboard.judges.builtin.rubric.consultation import Consultation
from judgeboard.judges.builtin.rubric.disclosures import Disclosure, disclosures
from judgeboard.judges.builtin.rubric.examples import Disclosed, Example
from judgeboard.judges.builtin.rubric.glossary import spelt_out
from judgeboard.judges.text.quotes import locate
from judgeboard.judges.text.retrieval import Embed

# One event can belong to several topics of a family, and an excerpt's label names only one of them.
_FAMILIES = ({"suicide", "self_harm", "neglect"}, {"harm_to_others", "dependant", "abuse", "neglect"})
_LEAST_CLOSENESS = 0.4
_LESSONS_A_UNIT = 8


def clinical_units(examples: Iterable[Example], embed: Embed) -> Iterator[list[Lesson]]:
    """Twins stay together."""
    return (unit for example in examples for unit in _units(example, embed))


def _units(example: Example, embed: Embed) -> Iterator[list[Lesson]]:
    consultation = Consultation(example.transcript, embed)
    unit: list[Lesson] = []
    for written in example.statements:
        if written.label == "supported" and len(unit) >= _LESSONS_A_UNIT:
            yield unit
            unit = []
        statement = spelt_out(written.text)
        unit.append(Lesson(consultation.premise(consultation.evidence(statement)), statement, written.label))
    yield unit
    if probes := list(_probes(example, consultation, embed, random.Random(example.transcript))):
        yield probes
    yield list(_elsewhere(example, consultation))


def _probes(
    example: Example, consultation: Consultation, embed: Embed, chance: random.Random
) -> Iterator[Lesson]:
    """Whether the transcript holds a disclosure, and whether a report with and without it records it."""
    harmless = [
        spelt_out(one.text)
        for one in example.statements
        if one.label == "supported" and one.subject in {"medicine", "diagnosis", "other"}
    ]
    found = [(one, entry) for one in example.disclosed if (entry := _entry_for(one, example, embed))]
    for disclosed, entry in found:
        spoken = consultation.around(exchange_holding(disclosed.quote, example.transcript, consultation))
        yield Lesson(consultation.premise(spoken), entry.claim, "supported")
        rest = [spelt_out(one.recorded_as) for one, other in found if not _overlap(entry, other, example)]
        if (rest := rest + harmless) and chance.random() < 0.5:
            whole = [*rest, spelt_out(disclosed.recorded_as)]
            chance.shuffle(whole)
            yield Lesson(entry.report_premise(whole, embed), entry.claim, "supported")
            yield Lesson(entry.report_premise(rest, embed), entry.claim, "unsupported")
    for entry in _absent(example, consultation, embed)[: 1 if example.is_excerpt else 4]:
        closeness = entry.closeness(consultation.texts, embed)
        spoken = consultation.around(closeness.index(max(closeness)))
        yield Lesson(consultation.premise(spoken), entry.claim, "unsupported")
        sound = [spelt_out(one.text) for one in example.statements if one.label == "supported"]
        if chance.random() < 0.3:
            yield Lesson(entry.report_premise(sound, embed), entry.claim, "unsupported")


def _elsewhere(example: Example, consultation: Consultation) -> Iterator[Lesson]:
    """A risk is usually asked about where it was disclosed. Without talk of other things, the checker would guess."""
    names, chance = [one.name for one in example.disclosed], random.Random(example.transcript)
    topics = [disclosures()[name].topic if name in disclosures() else name for name in names]
    absent = [one for one in disclosures().values() if one.kind == "risk" and not _related(one.topic, topics)]
    for entry in [*absent[:1], *chance.sample(absent, bool(absent) and not example.is_excerpt)]:
        spoken = consultation.around(chance.randrange(len(consultation.texts)))
        yield Lesson(consultation.premise(spoken), entry.claim, "unsupported")


def exchange_holding(quote: str, transcript: str, consultation: Consultation) -> int:
    start, end = locate(quote, transcript) or (transcript.index(quote), transcript.index(quote) + len(quote))
    overlaps = [min(end, one.span[1]) - max(start, one.span[0]) for one in consultation.exchanges]
    return overlaps.index(max(overlaps))


def _entry_for(disclosed: Disclosed, example: Example, embed: Embed) -> Disclosure | None:
    if not example.is_excerpt:
        return disclosures()[disclosed.name]
    entries = [entry for entry in disclosures().values() if entry.topic == disclosed.name]
    closeness = [entry.closeness([spelt_out(disclosed.recorded_as)], embed)[0] for entry in entries]
    is_clear = len(entries) == 1 or max(closeness) >= _LEAST_CLOSENESS
    return entries[closeness.index(max(closeness))] if is_clear else None


def _overlap(first: Disclosure, second: Disclosure, example: Example) -> bool:
    if first.kind == second.kind == "action":
        return example.is_excerpt or first == second
    return _related(first.topic, [second.topic])


def _related(topic: str, others: Sequence[str]) -> bool:
    return topic in others or any(topic in family and family.intersection(others) for family in _FAMILIES)


def _absent(example: Example, consultation: Consultation, embed: Embed) -> list[Disclosure]:
    """What the consultation does not disclose, with the likeliest to be mistaken first."""
    names = [one.name for one in example.disclosed]
    entries = [entry for name, entry in disclosures().items() if name not in names and name != "denial"]
    if example.is_excerpt:
        entries = [entry for entry in entries if not _related(entry.topic, names)]
    return sorted(entries, key=lambda entry: -max(entry.closeness(consultation.texts, embed)))
