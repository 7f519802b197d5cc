"""What code tells the checker about a statement's figures and dates, which it cannot work out."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property

from judgeboard.judges.builtin.gate.days import date_notes, time_left
from judgeboard.judges.builtin.gate.excerpts import Excerpt
from judgeboard.judges.builtin.gate.statements import Statement
from judgeboard.judges.gate.figure_standing import figures_in, trace_figures
from judgeboard.judges.gate.reading import SourcePassage
from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.text.dates import Date, read_dates

_COUNTED = 31
"""A number up to this may be a count of things, or a day, that no source spells out."""
_TIME_LIMITS = 2


class Notes:
    def __init__(
        self, case: Case, passages: Sequence[SourcePassage], today: date | None, customer_turns: Sequence[str]
    ) -> None:
        self._case, self._passages, self._today, self._customer_turns = case, passages, today, customer_turns

    def on(self, statement: Statement, sources: Sequence[Excerpt], record: Sequence[Excerpt]) -> str:
        """`sources` and `record` are the excerpts that are shown with it."""
        notes = [
            *self._figure_notes(statement, [*sources, *record]),
            *self._date_notes(statement, sources, record),
            *self._time_limits(statement, sources, record),
            *(one.window for one in sources),
        ]
        return " ".join(dict.fromkeys(filter(None, notes)))

    def _figure_notes(self, statement: Statement, shown: Sequence[Excerpt]) -> Iterator[str]:
        """The checker overlooks a figure that its evidence lacks, so code points it out. A working may be chance."""
        start, end = statement.span
        asked = {one.low for one in figures_in(self._case.question)}
        for mention in (one for one in trace_figures(self._case) if start <= one.span[0] < end):
            places = (passage.span[0] for passage in mention.stated_in)
            is_shown = any(one.span[0] <= place < one.span[1] for place in places for one in shown)
            is_a_rate = mention.figure.kind == "period" and mention.figure.high == 1  # "$5 a month"
            is_elsewhere = mention.stated_in and not (is_shown or is_a_rate or mention.figure.low in asked)
            if mention.standing == "missing" or is_elsewhere:
                yield f"The figure {mention.quote} is not given."
            elif mention.working:
                yield f"Worked out: {mention.working}."
        said = self._case.draft[start:end]
        for one in figures_in(said):
            if one.kind == "count" and one.low > _COUNTED and one.low not in self._numbers:
                yield f"The figure {said[slice(*one.span)]} is not given."

    @cached_property
    def _numbers(self) -> set[Decimal]:
        """All that the case holds, in dates and codes too."""
        texts = [*(one.statement for one in self._passages), self._case.question, *self._customer_turns]
        figures = {end for text in texts for one in figures_in(text) for end in (one.low, one.high)}
        return figures | {Decimal(digits) for digits in re.findall(r"\d+", " ".join(texts))}

    def _date_notes(
        self, statement: Statement, sources: Sequence[Excerpt], record: Sequence[Excerpt]
    ) -> Iterator[str]:
        if read_dates(said := self._case.draft[slice(*statement.span)]):
            near = " ".join(one.text for one in sources)
            figures = (*figures_in(said), *figures_in(self._case.draft), *figures_in(near))
            periods = [figure for figure in figures if figure.kind == "period"]
            texts = (near, *(one.text for one in record), self._case.question, *self._customer_turns)
            shown = [found for text in texts for found in read_dates(text)]
            today = [Date((self._today,), True, (0, 0))] if self._today else []
            yield from date_notes(said, shown + today, self._dates, periods, self._today)

    def _time_limits(
        self, statement: Statement, sources: Sequence[Excerpt], record: Sequence[Excerpt]
    ) -> list[str]:
        """How the period nearest to the statement stands, counted from the record's dates."""
        texts = (statement.text, statement.previous, *(one.text.partition(" (")[0] for one in sources[:1]))
        period = next((one for text in texts for one in figures_in(text) if one.kind == "period"), None)
        if not period or not (today := self._today):
            return []
        shown = read_dates(" ".join(one.text for one in record))
        starts = dict.fromkeys(
            known.readings[0]
            for one in shown
            for known in self._dates
            if known.has_year and known.same_day(one)
        )
        return list(filter(None, (time_left(start, period, today) for start in starts)))[:_TIME_LIMITS]

    @cached_property
    def _dates(self) -> list[Date]:
        texts = [one.statement for one in sorted(self._passages, key=lambda one: not one.from_record)]
        return [
            found
            for text in (*texts, self._case.question, *self._customer_turns)
            for found in read_dates(text)
        ]
