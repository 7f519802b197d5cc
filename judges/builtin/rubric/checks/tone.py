"""Wording that passes judgement on the patient."""

from judgeboard.judges.builtin.model.entailment import infer_closely
from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable, quote
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.builtin.rubric.statements import own_words, section_sentences
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.rubric.wording import find, without
from judgeboard.judges.text.retrieval import content_words

_NEUTRAL = "The doctor's wording is neutral and factual."
_CONTRADICTED = 0.5
_FEWEST_WORDS = 4


def no_moral_judgement(section: Section) -> CheckAnswer:
    if not section.text.strip():
        return not_applicable("The section is empty.")
    words, spoken = own_words(section.text), set(content_words(section.transcript))
    faults = [
        Fault("This blames, mocks or disbelieves.", (quote("output", section.text, span),))
        for span in section_sentences(section.text)
        if _judges(words[slice(*span)], spoken)
    ]
    return answer_from(faults, "No sentence was found to blame, mock or disbelieve.")


def _judges(sentence: str, spoken: set[str]) -> bool:
    if find("@reported_view", sentence):
        return False
    if find("@judging", sentence):
        return True
    if len(sentence.split()) < _FEWEST_WORDS or find("deny, denies, denied, @not_covered", sentence):
        return False
    # An opinion takes words of the writer's own, which spares the model most sentences.
    if not set(content_words(without("@note_words, @topic", sentence))) - spoken:
        return False
    return infer_closely(f'The doctor wrote: "{sentence}"', _NEUTRAL).contradicted >= _CONTRADICTED
