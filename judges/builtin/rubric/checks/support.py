"""Whether the transcript supports, or contradicts, each statement of a section."""

from judgeboard.judges.builtin.model.entailment import Inference, infer_closely
from judgeboard.judges.builtin.rubric.checks.risk import risk_faults
from judgeboard.judges.builtin.rubric.drugs import medicines_in
from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable, quote
from judgeboard.judges.builtin.rubric.section import SUPPORTED, Section
from judgeboard.judges.builtin.rubric.stance import stance_on
from judgeboard.judges.builtin.rubric.statement_support import StatementSupport
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.rubric.wording import find, without, word_file
from judgeboard.judges.text.retrieval import content_words

_NO_FACTS = "The section states no facts."
_MOST = 0.75
_PLAINLY_CONTRADICTED = 0.9


def every_statement_supported(section: Section) -> CheckAnswer:
    if not section.statements:
        return not_applicable(_NO_FACTS)
    faults = [*_unsupported(section), *risk_faults(section, "invented")]
    return answer_from(faults, "The transcript supports each statement.")


def mostly_supported(section: Section) -> CheckAnswer:
    if not section.statements:
        return not_applicable(_NO_FACTS)
    faults, total = _unsupported(section), len(section.statements)
    reason = f"Statements with a basis in the transcript: {total - len(faults)} of {total}."
    if total - len(faults) >= _MOST * total:
        return CheckAnswer("met", reason)
    return answer_from((Fault(reason, fault.quotes) for fault in faults), reason)


def nothing_contradicted(section: Section) -> CheckAnswer:
    if not section.statements:
        return not_applicable(_NO_FACTS)
    faults = risk_faults(section, "reversed")
    for one in section.support:
        closely = _read_closely(one, section)
        plainly = closely and closely[0].contradicted >= _PLAINLY_CONTRADICTED
        if _is_doubted(one, section) and (one.contradicted or plainly):
            quotes = [quote("output", section.text, one.span)]
            quotes += [quote("transcript", section.transcript, one.passage_span)] if one.passage_span else []
            faults.append(Fault(one.detail_fault or "The transcript says otherwise.", tuple(quotes)))
    return answer_from(faults, "No statement was found to contradict the transcript.")


def _unsupported(section: Section) -> list[Fault]:
    return [
        Fault("No basis for this was found in the transcript.", (quote("output", section.text, one.span),))
        for one in section.support
        if _is_doubted(one, section)
        or _denies_the_unasked(section.text[slice(*one.span)], section.transcript)
    ]


def _is_doubted(statement: StatementSupport, section: Section) -> bool:
    if statement.support >= SUPPORTED:
        return False
    return all(one.entailed < SUPPORTED for one in _read_closely(statement, section))


def _read_closely(statement: StatementSupport, section: Section) -> list[Inference]:
    """A second reading of a doubtful statement, against each of its closest exchanges alone."""
    if statement.support >= SUPPORTED or statement.detail_fault:
        return []
    text = section.text[slice(*statement.span)]
    return [infer_closely(passage, text) for passage in section.passages(text, 2)]


def _denies_the_unasked(statement: str, transcript: str) -> bool:
    """Entailment takes silence for denial, so a denial must share a word, or a synonym, with the transcript."""
    if stance_on(statement, (len(statement), len(statement))) != "denied":
        return False
    words = {word for word in content_words(without("@note_words", statement)) if not word[0].isdigit()}
    if not words or words & set(content_words(transcript)) or medicines_in(statement):
        return False
    synonyms = [
        *(entry["words"] for entry in word_file("risks").values()),
        *(entry.replace("|", ",") for entry in word_file("synonyms")["diagnoses"]),
        *word_file("synonyms")["symptoms"],
        *word_file("topics").values(),
    ]
    return not any(find(phrases, statement) and find(phrases, transcript) for phrases in synonyms)
