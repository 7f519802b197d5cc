"""Asking the model about clauses that word lists took for claims, but that may be only talk."""

from collections.abc import Sequence
from dataclasses import replace

from judgeboard.judges.builtin.gate.courtesy import commits, embeds_a_fact
from judgeboard.judges.builtin.gate.parts import Part, Role
from judgeboard.judges.builtin.gate.source import Source
from judgeboard.judges.builtin.gate.topics import topic_words
from judgeboard.judges.builtin.gate.wording import as_sentence
from judgeboard.judges.builtin.model.entailment import infer, infer_closely
from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.text.dates import read_dates
from judgeboard.judges.text.figures import read_figures
from judgeboard.judges.text.patterns import any_of
from judgeboard.judges.text.retrieval import content_words

_POLITE = "The speaker is being polite or sympathetic."
_DOES_NOT_KNOW = "The speaker does not know the answer."
_LIKELY, _SURELY_POLITE = 0.5, 0.7
_LONGEST_WORDS = 16
_OF_KNOWING = any_of(
    r"(?=.*(?:n't|\b(?:no|not|nothing|only|beyond|hard|impossible|unable)\b)).*\b(?:I|me|my|say|tell|know)\b"
)
# However kindly it is put, a clause with one of these words tells the customer something that they may act on.
_BUSINESS = """
    fee charge cost free refund repay reimburse credit debit interest rate limit compensation compensate goodwill
    voucher gift bonus reward discount waive cancel approve decline reject settle resolve sort fix clear complete
    arrive safe secure protect cover insure insurance guarantee entitle eligible qualify allow block freeze
    penalty score branch phone call ring email text app online manager team escalate priority nothing fine
    soon shortly immediately today tomorrow automatically quick quicker fast faster sooner early earlier usually
"""
_BUSINESS_STEMS = frozenset(content_words(_BUSINESS))


def excuse_small_talk(case: Case, parts: Sequence[Part], source: Source) -> list[Part]:
    """Kindness has more wordings than any list. With no question there is no customer to be kind to."""
    if not case.question.strip():
        return list(parts)
    return [
        replace(part, role=_role(case.draft[slice(*part.span)], case.question, source))
        if part.role == "claim"
        else part
        for part in parts
    ]


def _role(clause: str, question: str, source: Source) -> Role:
    has_figure = read_dates(clause) or any(
        figure.kind != "count" or figure.low > 1 for figure in read_figures(clause)
    )
    if (
        has_figure
        or len(clause.split()) > _LONGEST_WORDS
        or _BUSINESS_STEMS.intersection(content_words(clause))
    ):
        return "claim"
    sentence = as_sentence(clause.rstrip("!"))
    if _OF_KNOWING.match(clause) and infer(sentence, _DOES_NOT_KNOW).entailed > _LIKELY:
        return "unknown"
    topics = topic_words(clause)
    from_source = {word for word in topics if word in source.index}
    echoes_source = len(from_source - topic_words(question)) > 1 or len(from_source) * 2 >= max(
        len(topics), 1
    )
    if echoes_source or commits(clause) or embeds_a_fact(clause):
        return "claim"
    return "courtesy" if infer_closely(sentence, _POLITE).entailed > _SURELY_POLITE else "claim"
