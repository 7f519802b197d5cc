"""Numbers in a section, against those in the transcript."""

from collections.abc import Iterator

from judgeboard.judges.builtin.rubric.checks.medicines import no_invented_dose
from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable
from judgeboard.judges.builtin.rubric.grounding import CLEARLY_SUPPORTED, Grounded
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.builtin.rubric.spoken_numbers import spoken_numbers
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.text.dates import read_dates
from judgeboard.judges.text.derivation import Quantities
from judgeboard.judges.text.figures import Figure, read_figures


def figures_match(section: Section) -> CheckAnswer:
    doses = no_invented_dose(section)
    giving = [
        one for one in section.facts if read_figures(one.statement.text) or read_dates(one.statement.text)
    ]
    if not giving and doses.answer == "not_applicable":
        return not_applicable("The section gives no figures.")
    faults = [Fault(doses.reason, doses.quotes)] if doses.answer == "failed" else []
    faults += [
        section.fault(f"The transcript does not give “{words}” for this.", one.statement.span, one.evidence)
        for one in giving
        for words in _unspoken(section, one)
    ]
    return answer_from(faults, "Each figure agrees with the transcript.")


def _unspoken(section: Section, grounded: Grounded) -> Iterator[str]:
    """Notes restate figures ("a couple" as 2, "since Easter" as 3 months), so the checker can vouch for one."""
    text, premise = grounded.statement.text, section.consultation.premise(grounded.evidence)
    if grounded.reading.supported >= CLEARLY_SUPPORTED:
        return
    for figure in read_figures(text):
        is_written_as_a_number = any(map(str.isdigit, text[slice(*figure.span)])) or figure.low != 1
        if figure.kind != "dose" and is_written_as_a_number and not _is_in(figure, premise, grounded):
            yield text[slice(*figure.span)]
    spoken = read_dates(premise)
    for date in read_dates(text):
        if spoken and not any(map(date.same_day, spoken)):
            yield text[slice(*date.span)]


def _is_in(figure: Figure, premise: str, grounded: Grounded) -> bool:
    """The bare number will do unless the checker has doubts, as it has of "6 years" for "six months"."""
    quantities = Quantities(read_figures(premise))
    if quantities.stating(figure) or quantities.has_bare_number(figure):
        return True
    is_loose = figure.kind in ("count", "time") or grounded.standing == "supported"
    return is_loose and (figure.kind == "time" or {figure.low, figure.high} <= spoken_numbers(premise))
