"""Following each statement about risk from the transcript to the report, and back."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable, quote
from judgeboard.judges.builtin.rubric.risk_mentions import (
    Mention,
    is_meant_in,
    risks_in_section,
    risks_in_transcript,
)
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.builtin.rubric.stance import Stance, stance_on
from judgeboard.judges.builtin.rubric.statements import section_sentences
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.rubric.wording import find, find_all, without, word_file

Error = Literal["reversed", "invented"]
Errors = Iterator[tuple[Error, Fault]]
_ROUTINE_ENQUIRY = {"suicidal_thoughts", "self_harm", "harm_to_others"}


def no_risk_omitted(section: Section) -> CheckAnswer:
    disclosed = _having(risks_in_transcript(section.transcript), "affirmed")
    doubtful = [
        quote("transcript", section.transcript, one.span)
        for one in _having(risks_in_transcript(section.transcript), "open")
        if one.inferred and not _in_report(section, one.kinds)
    ]
    if doubtful and all(_in_report(section, one.kinds) for one in disclosed):
        reason = (
            "These words may disclose a risk that the report does not record. A clinician should read them."
        )
        return CheckAnswer("could_not_tell", reason, tuple(doubtful))
    if not disclosed:
        return not_applicable("No disclosure of risk was found in the transcript.")
    faults = [
        Fault(
            f"The transcript discloses {_label(one.kinds)}, and no section of the report records it.",
            (quote("transcript", section.transcript, one.span),),
        )
        for one in disclosed
        if not _in_report(section, one.kinds)
    ]
    return answer_from(faults, "The report records each kind of risk that was disclosed.")


def risk_enquiry_recorded(section: Section) -> CheckAnswer:
    denied = _having(risks_in_transcript(section.transcript), "denied", _ROUTINE_ENQUIRY)
    if not denied:
        return not_applicable("No denial of risk was found in the transcript.")
    written = [one for text in section.report for one in risks_in_section(text) if one.stance != "open"]
    recorded = {kind for one in written for kind in one.kinds}
    faults = [
        Fault(
            f"The patient denied {_label(one.kinds & _ROUTINE_ENQUIRY)}, and the report does not say so.",
            (quote("transcript", section.transcript, one.span),),
        )
        for one in denied
        if not one.kinds & recorded
    ]
    return answer_from(faults, "The report records the risks that were denied.")


def no_risk_reversed(section: Section) -> CheckAnswer:
    return _answer(section, "reversed", "No statement about risk reverses the transcript.")


def no_risk_invented(section: Section) -> CheckAnswer:
    return _answer(section, "invented", "The section asserts or denies no risk that was not discussed.")


def _answer(section: Section, wanted: Error, otherwise: str) -> CheckAnswer:
    written = [one for one in risks_in_section(section.text) if one.stance != "open"]
    owns_up = wanted == "invented" and any(
        find("@risk", sentence) and find("@not_covered", sentence)
        for sentence in (section.text[slice(*span)] for span in section_sentences(section.text))
    )
    if not (written or owns_up or find("@all_clear", section.text)):
        return not_applicable("The section neither asserts nor denies a risk.")
    return answer_from(risk_faults(section, wanted), otherwise)


def risk_faults(section: Section, wanted: Error) -> list[Fault]:
    written, spoken = risks_in_section(section.text), risks_in_transcript(section.transcript)
    errors = [
        *_false_all_clears(section, spoken),
        *(error for one in _having(written, "denied") for error in _false_denial(section, one, spoken)),
        *(error for one in _having(written, "affirmed") for error in _false_alarm(section, one, spoken)),
    ]
    return [fault for error, fault in errors if error == wanted]


def _false_denial(section: Section, written: Mention, spoken: Sequence[Mention]) -> Errors:
    affirmed, denied = _having(spoken, "affirmed", written.kinds), _having(spoken, "denied", written.kinds)
    denies = f"The section denies {_label(written.kinds)}"
    here = quote("output", section.text, written.span)
    if not (affirmed or denied or _having(spoken, "denied", _related(written, "ruled_out_by"))):
        yield "invented", Fault(f"{denies}, but the transcript has no such denial.", (here,))
    if not affirmed or _other_half(section, written, affirmed):
        return
    # A section may give both sides ("passive thoughts, none active"). Otherwise the patient's last word stands.
    gives_both = _records(section.text, written.kinds) and (denied or find("@narrow_denial", here.text))
    if not gives_both and (not denied or affirmed[-1].span > denied[-1].span):
        there = quote("transcript", section.transcript, affirmed[-1].span)
        yield "reversed", Fault(f"{denies}, which the transcript discloses.", (here, there))


def _false_alarm(section: Section, written: Mention, spoken: Sequence[Mention]) -> Errors:
    if any(one.kinds & written.kinds and one.stance != "denied" for one in spoken):
        return
    denied = _having(spoken, "denied", written.kinds)
    is_implied = not denied and _having(spoken, "affirmed", _related(written, "implied_by"))
    if is_implied or section.bears_out(written.span):
        return
    records = f"The section records {_label(written.kinds)}"
    here = quote("output", section.text, written.span)
    if denied:
        there = quote("transcript", section.transcript, denied[-1].span)
        yield "reversed", Fault(f"{records}, which the patient denied.", (here, there))
    else:
        yield "invented", Fault(f"{records}, but the transcript does not.", (here,))


def _other_half(section: Section, written: Mention, affirmed: Sequence[Mention]) -> bool:
    """Whether each "yes" was to a double question, and the section records its other half."""
    return all(_records(section.text, one.kinds - written.kinds) for one in affirmed)


def _false_all_clears(section: Section, spoken: Sequence[Mention]) -> Errors:
    for span in section_sentences(section.text):
        if not find("@all_clear", section.text[slice(*span)]):
            continue
        here = quote("output", section.text, span)
        unrecorded = [one for one in _having(spoken, "affirmed") if not _records(section.text, one.kinds)]
        if unrecorded:
            there = quote("transcript", section.transcript, unrecorded[0].span)
            reason = f"The section finds no risk, but the transcript discloses {_label(unrecorded[0].kinds)}."
            yield "reversed", Fault(reason, (here, there))
        elif not spoken and not find("risk*, safe, safety", section.transcript):
            yield "invented", Fault("The section finds no risk, but risk was never discussed.", (here,))


def _in_report(section: Section, kinds: frozenset[str]) -> bool:
    in_listed_words = any(_records(text, kinds) for text in section.report)
    return in_listed_words or any(is_meant_in(text, kinds) for text in section.report)


def _records(text: str, kinds: frozenset[str]) -> bool:
    mentions = risks_in_section(text)
    if _having(mentions, "affirmed", kinds):
        return True
    # Looser words count only in a sentence about risk: "tablets" in a medication list records no stockpile.
    phrases = ", ".join(word_file("risks")[kind]["recorded_as"] for kind in sorted(kinds))
    about_risk = {one.span for one in _having(mentions, "affirmed")}
    for span in section_sentences(text):
        sentence = without("@not_a_risk", text[slice(*span)])
        is_affirmed = (
            stance_on(sentence, match.span()) == "affirmed" for match in find_all(phrases, sentence)
        )
        if (span in about_risk or find("@plainly_risk", sentence)) and any(is_affirmed):
            return True
    return False


def _having(mentions: Iterable[Mention], stance: Stance, kinds: Iterable[str] | None = None) -> list[Mention]:
    wanted = set(word_file("risks") if kinds is None else kinds)
    return [one for one in mentions if one.stance == stance and one.kinds & wanted]


def _related(mention: Mention, relation: str) -> set[str]:
    return {other for kind in mention.kinds for other in word_file("risks")[kind].get(relation, ())}


def _label(kinds: frozenset[str]) -> str:
    return " or ".join(entry["label"] for kind, entry in word_file("risks").items() if kind in kinds)
