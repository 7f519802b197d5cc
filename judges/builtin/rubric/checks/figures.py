"""Numbers, dates and frequencies in a section, against those in the transcript."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from judgeboard.judges.builtin.rubric.checks.medicines import doses_in, figures_in, no_invented_dose
from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable, quote
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.rubric.wording import find, find_all, without, word_file
from judgeboard.judges.text.dates import read_dates
from judgeboard.judges.text.derivation import Quantities
from judgeboard.judges.text.figures import Figure, blank, read_figures
from judgeboard.judges.text.quotes import Span

_PASSAGES = 3
_LIST_NUMBER = re.compile(r"(?:^|(?<=[.:]\s))\s*\d{1,2}[.)](?=\s|$)")
_UNITS = "one|two|three|four|five|six|seven|eight|nine"
_DIGIT_GROUP = re.compile(
    rf"\b(?:\w+ty(?:[ -](?:{_UNITS}))?|\w+teen|{_UNITS}|ten|eleven|twelve|zero|oh|point)\b|(?<= )\.(?= )",
    re.I,
)
_MOST_GROUPS = 4


def figures_match(section: Section) -> CheckAnswer:
    doses = no_invented_dose(section)
    faults = [Fault(doses.reason, doses.quotes)] if doses.answer == "failed" else []
    dose_spans = {dose.span for dose, _ in doses_in(section.text)}
    checked = len(dose_spans)
    for statement in section.statements:
        for span, agrees in _figures(section, statement):
            checked += 1
            if not agrees and span not in dose_spans:
                here = quote("output", section.text, span)
                near = section.closest(section.text[slice(*statement)])
                there = [quote("transcript", section.transcript, said.exchange) for said in near]
                faults.append(Fault(f"The transcript does not give “{here.text}” for this.", (here, *there)))
    if not checked:
        return not_applicable("The section gives no figures.")
    return answer_from(faults, "Each figure is in the transcript.")


def _figures(section: Section, statement: Span) -> Iterator[tuple[Span, bool]]:
    """Each figure, date and frequency of a statement, and whether the transcript agrees."""
    text, start = section.text[slice(*statement)], statement[0]
    subject = blank(text, [figure.span for figure in read_figures(text)])
    passage = " ".join(section.passages(subject, _PASSAGES))
    frequencies = word_file("synonyms")["frequencies"]
    for phrases in frequencies:
        for match in find_all(phrases, text):
            differs = not find(phrases, passage) and find(", ".join([*frequencies, "@daily"]), passage)
            is_daily = phrases == frequencies[0] and find("@daily", without(", ".join(frequencies), passage))
            yield (start + match.start(), start + match.end()), bool(is_daily or not differs)
    for calendar in ("@month", "@weekday"):
        spoken = {match[0][:3].lower() for match in find_all(calendar, section.transcript)}
        for match in find_all(calendar, text):
            if match[0].istitle() and match.start() and spoken:
                yield (start + match.start(), start + match.end()), match[0][:3].lower() in spoken
    spoken_dates = read_dates(section.transcript)
    for date in read_dates(text):
        agrees = not spoken_dates or any(map(date.same_day, spoken_dates))
        yield (start + date.span[0], start + date.span[1]), agrees
    unnumbered = blank(text, [number.span() for number in _LIST_NUMBER.finditer(text)])
    for figure in read_figures(without(", ".join([*frequencies, "@not_a_figure"]), unnumbered)):
        if not find("^ a/an", text[slice(*figure.span)]):
            yield (start + figure.span[0], start + figure.span[1]), _was_spoken(figure, section, passage)


def _was_spoken(figure: Figure, section: Section, passage: str) -> bool:
    if figure.kind == "time":
        hours = {int(figure.low) // 60 % 12, int(figure.low) // 60}
        return any(one.low == figure.low or one.low in hours for one in figures_in(section.transcript))
    if {figure.low, figure.high} <= _read_out_numbers(section.transcript):
        return True
    nearby = Quantities(read_figures(passage))
    if nearby.stating(figure) or nearby.has_bare_number(figure):
        return True
    if figure.kind != "count" and any(one.unit == figure.unit and one.low != 1 for one in nearby.figures):
        return False
    everywhere = Quantities(figures_in(section.transcript))
    same_number = figure.kind == "count" and any(
        figure.low in (one.low, one.high) for one in everywhere.figures
    )
    vague = 2 <= figure.low <= figure.high <= 3 and find("couple, few, twice, both", passage)
    return bool(everywhere.stating(figure) or everywhere.has_bare_number(figure) or same_number or vague)


@lru_cache(maxsize=8)
def _read_out_numbers(transcript: str) -> set[Decimal]:
    """Numbers spoken in groups of digits: "one twenty two", "ninety eight point four"."""
    numbers: set[Decimal] = set()
    run: list[str] = []
    last_end = 0
    for group in _DIGIT_GROUP.finditer(transcript):
        value = next((str(one.low) for one in read_figures(group[0])), "")
        digits = {"point": ".", ".": ".", "oh": "0"}.get(group[0].lower(), value)
        run = [*run[1 - _MOST_GROUPS :], digits] if group.start() - last_end == 1 and digits else [digits]
        last_end = group.end()
        joined = ("".join(run[first:]) for first in range(len(run) - 1))
        numbers |= {Decimal(number) for number in joined if re.fullmatch(r"\d*\.?\d+", number)}
    return numbers
