"""Diagnoses in a section, against those that someone stated."""

import re
from collections.abc import Iterator

from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable
from judgeboard.judges.builtin.rubric.glossary import clinical_data
from judgeboard.judges.builtin.rubric.grounding import CLEARLY_SUPPORTED, Grounded
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.rubric.wording import find, find_all, without
from judgeboard.judges.text.quotes import Span

_SPELT_OUT = re.compile(r"\b[A-Z](?:[ .][A-Z]\b){2,}")


def no_invented_diagnosis(section: Section) -> CheckAnswer:
    named = {one.statement: list(_names(section.text, one.statement.span)) for one in section.facts}
    giving = [one for one in section.facts if named[one.statement] or "diagnosis" in one.subjects]
    if not giving:
        return not_applicable("No diagnosis was found in the section.")
    faults = [fault for one in giving for fault in _faults(section, one, named[one.statement])]
    return answer_from(faults, "Each diagnosis is stated in the transcript.")


def _faults(section: Section, grounded: Grounded, named: list[tuple[Span, str, bool]]) -> Iterator[Fault]:
    """A finding needs two witnesses: nobody says the name, and the checker does not support the statement."""
    speech = _SPELT_OUT.sub(lambda letters: letters[0][::2], " ".join(section.consultation.texts))
    for span, spoken_as, is_listed in named:
        if not find(spoken_as, speech) and (is_listed or grounded.standing != "supported"):
            reason = f"Nobody in the transcript gives a diagnosis of {section.text[slice(*span)]}."
            sure = (
                grounded.reading.supported < CLEARLY_SUPPORTED
                if is_listed
                else grounded.standing == "unsupported"
            )
            yield section.fault(reason, span, sure=sure)
    if grounded.standing == "unsupported":
        reason = "The transcript does not bear out this statement of a diagnosis."
        yield section.fault(reason, grounded.statement.span, grounded.evidence, sure=False)


def _names(section: str, statement: Span) -> Iterator[tuple[Span, str, bool]]:
    """Each diagnosis that is not denied: its place, the words that would state it, and whether it is listed."""
    words, text = clinical_data("diagnoses"), section[slice(*statement)]
    found = [
        (match.span(), entry.replace("|", ","), True)
        for entry in words["names"]
        for match in find_all(entry.partition("|")[0], text)
    ]
    for match in find_all(words["unlisted"], without(words["not_a_diagnosis"], text)):
        if not any(start < match.end() and match.start() < end for (start, end), _, _ in found):
            stem = "".join(filter(str.isalpha, match[0].split()[0].partition("-")[0]))[:6]
            found.append((match.span(), f"{stem}*" if stem else "", False))
    for (start, end), spoken_as, is_listed in found:
        inside_longer = any(
            other != (start, end) and other[0] <= start and end <= other[1] for other, _, _ in found
        )
        if not inside_longer and not find("@negation", re.split(r";|\bbut\b", text[:start])[-1]):
            yield (statement[0] + start, statement[0] + end), spoken_as, is_listed
