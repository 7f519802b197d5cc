"""Wording that passes judgement on the patient."""

from judgeboard.judges.builtin.rubric.faults import answer_from, not_applicable
from judgeboard.judges.builtin.rubric.grounding import CLEARLY_SUPPORTED
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.builtin.rubric.statements import own_words, section_sentences
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.rubric.wording import find

_NEUTRAL = "The doctor's wording is neutral and factual."
_SURE = 0.6


def no_moral_judgement(section: Section) -> CheckAnswer:
    if not section.text.strip():
        return not_applicable("The section is empty.")
    # What the transcript clearly bears out is no opinion of the writer's, which spares the checker most sentences.
    grounded = section.facts if section.transcript.strip() else []
    borne_out = {one.statement.span for one in grounded if one.reading.supported >= CLEARLY_SUPPORTED}
    words = own_words(section.text)
    # How a patient sees themselves ("she feels she is a bad mother") is not the writer's view.
    own = {span: words[slice(*span)] for span in section_sentences(section.text)}
    own = {span: text for span, text in own.items() if not find("@reported_view", text)}
    judging = {span for span, text in own.items() if find("@judging", text)}
    unsettled = [span for span in own if span not in judging | borne_out]
    readings = section.plain.read([(f'The doctor wrote: "{own[span]}"', _NEUTRAL) for span in unsettled])
    judging |= {
        span for span, reading in zip(unsettled, readings, strict=True) if reading.contradicted >= _SURE
    }
    faults = [section.fault("This blames, mocks or disbelieves.", span) for span in sorted(judging)]
    return answer_from(faults, "No sentence was found to blame, mock or disbelieve.")
