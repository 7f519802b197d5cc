"""Diagnoses in a section, against those that someone stated."""

import re
from collections.abc import Iterator

from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable, quote
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.builtin.rubric.stance import stance_on
from judgeboard.judges.builtin.rubric.statements import section_sentences
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.rubric.wording import find_all, without, word_file
from judgeboard.judges.text.quotes import Span

_SPELT_OUT = re.compile(r"\b[A-Z](?:[ .][A-Z]\b){2,}")


def no_invented_diagnosis(section: Section) -> CheckAnswer:
    given = list(_diagnoses_given(section.text))
    if not given:
        return not_applicable("No diagnosis was found in the section.")
    faults = []
    for span, spoken_as, is_listed in given:
        here = quote("output", section.text, span)
        if spoken := [match.span() for match in find_all(spoken_as, _acronyms_joined(section.transcript))]:
            faults += section.only_denied(span, spoken)
        # An unlisted name may be the clinical term for what was said, so entailment has the last word on it.
        elif is_listed or not section.bears_out(span):
            faults.append(Fault(f"Nobody in the transcript gives a diagnosis of {here.text}.", (here,)))
    return answer_from(faults, "Each diagnosis is stated in the transcript.")


def _acronyms_joined(transcript: str) -> str:
    """Reads "U T I" as "UTI", padded so that offsets hold."""
    return _SPELT_OUT.sub(lambda match: match[0][::2].ljust(len(match[0])), transcript)


def _diagnoses_given(section: str) -> Iterator[tuple[Span, str, bool]]:
    """Each one's place, the phrases that would state it in a transcript, and whether it is a listed one."""
    words = word_file("synonyms")
    for start, end in section_sentences(section):
        sentence = section[start:end]
        found = [
            (match.span(), entry.replace("|", ","), True)
            for entry in words["diagnoses"]
            for match in find_all(entry.partition("|")[0], sentence)
        ]
        for match in find_all(words["unlisted_diagnosis"], without(words["not_a_diagnosis"], sentence)):
            if not any(span[0] < match.end() and match.start() < span[1] for span, _, _ in found):
                stem = "".join(filter(str.isalpha, match[0].split()[0].partition("-")[0]))[:6]
                found.append((match.span(), f"{stem}*" if stem else "", False))
        for span, spoken_as, is_listed in found:
            inside_longer = any(
                other != span and other[0] <= span[0] and span[1] <= other[1] for other, _, _ in found
            )
            if not inside_longer and stance_on(sentence, span) == "affirmed":
                yield (start + span[0], start + span[1]), spoken_as, is_listed
