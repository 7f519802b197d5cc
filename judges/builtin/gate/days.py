"""Date arithmetic, done in code and put into words, since the checker cannot count days."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from judgeboard.judges.gate.reading import SourcePassage
from judgeboard.judges.text.dates import MONTHS, Date, read_dates
from judgeboard.judges.text.figures import Figure

_TODAY = re.compile(r"\b(?:today(?:'s date)?|current (?:date|time)|now|as of)(?: is|:) $", re.I)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_TIME = re.compile(r"^T(\d\d:\d\d)[\d:.]*Z?")
_CLOCK = re.compile(r"(?<=: )([01]\d|2[0-3]):([0-5]\d)(?::\d\d)?(\+1)?(?=[,.])")
_CLOSES = re.compile(
    r"(?:\b(?:by|until|through|to|before|end(?:s|ed| date)?|expire[sd]|closes)(?: on)?:?|\d ?[-–]) ?$", re.I
)
_OPENS = re.compile(r"\b(?:from|(?:start|begin|open)(?:s|ing| date)?|effective|within)(?: on)?:? $", re.I)
_MOST_STARTS, _CUE_CHARACTERS = 50, 20
_NEAR, _COUNTED_IN_DAYS, _LONGEST_PERIOD, _LONG_OVER = 14, 200, 1000, 730


def today_in(passages: Sequence[SourcePassage]) -> date | None:
    """The day that the case gives as today. The clock is never asked, so that a replay gives the same verdict."""
    for passage in sorted(passages, key=lambda one: not one.from_record):
        for found in read_dates(passage.statement):
            if _is_certain(found) and _TODAY.search(passage.statement[: found.span[0]]):
                return found.readings[0]
    return None


def with_dates_spelled(text: str, today: date | None) -> str:
    """2026-03-09 becomes "Monday March 9 (3 days ago)"."""
    for found in reversed(read_dates(text)):
        if _is_certain(found):
            after = _TIME.sub(r" at \1", text[found.span[1] :])
            text = text[: found.span[0]] + _spelled(found.readings[0], today) + after
    return text


def with_plain_dates(text: str) -> str:
    """2026-03-09 becomes "March 9, 2026", as the evidence will have it."""
    for found in reversed(read_dates(text)):
        if _is_certain(found) and text[found.span[0]].isdigit() and " " not in text[slice(*found.span)]:
            text = text[: found.span[0]] + _spelled(found.readings[0], None) + text[found.span[1] :]
    return text


def with_times_spelled(fields: str) -> str:
    """A field's 13:00:00 becomes "1:00 PM (13:00)", since a reply may give it either way."""

    def spelled(time: re.Match[str]) -> str:
        hour = int(time[1])
        written = f"{(hour - 1) % 12 + 1}:{time[2]} {'AM' if hour < 12 else 'PM'}"
        return written + f" ({time[1]}:{time[2]})" * (not 0 < hour <= 12) + " next day" * bool(time[3])

    return _CLOCK.sub(spelled, fields)


def date_notes(
    statement: str,
    shown: Sequence[Date],
    known: Sequence[Date],
    periods: Sequence[Figure],
    today: date | None,
) -> Iterator[str]:
    """For each date that is not among those shown, a way to reach it from one that the case gives."""
    starts = list(dict.fromkeys(one.readings[0] for one in known if _is_certain(one)))[:_MOST_STARTS]
    for said in read_dates(statement):
        if not any(said.same_day(one) for one in shown):
            reached = (
                f"Worked out: {count} {period.unit}s after {_plain(start)} is {_spelled(day, today)}."
                for period in periods
                for count in dict.fromkeys([int(period.high), int(period.low)])
                for start in starts
                if (day := _after(start, count, period.unit)) and said.same_day(Date((day,), True, (0, 0)))
            )
            yield next(reached, f"The date {statement[slice(*said.span)]} is not given.")


def time_left(start: date, period: Figure, today: date) -> str:
    """Whether a time limit has run out, since the checker cannot be relied on to compare two numbers."""
    count = int(period.high)
    end = _after(start, count, period.unit)
    # A range is how long something takes. A limit that ended years ago was counted from a birth or the like.
    if start >= today or period.low != period.high or not end or (today - end).days > _LONG_OVER:
        return ""
    limit = f"{count} {period.unit}s"
    if end < today:
        return f"It is now more than {limit} since {_plain(start)}, so that period is over."
    return f"It is still within {limit} of {_plain(start)}, so that period is not over."


def window_note(text: str, today: date) -> str:
    """Whether an offer or a rule that gives its own first or last day is in force today."""
    first = last = None
    for found in filter(_is_certain, read_dates(text)):
        before = text[max(found.span[0] - _CUE_CHARACTERS, 0) : found.span[0]]
        if _CLOSES.search(before):
            last = found.readings[0]
        elif _OPENS.search(before):
            first = found.readings[0]
    if first and first > today:
        return f"It is not yet {_plain(first)}, so that period has not begun and does not apply today."
    if last and last < today:
        return f"It is now after {_plain(last)}, so that period is over and does not apply today."
    return f"It is not yet past {_plain(last)}, so that period is not over and applies today." if last else ""


def _is_certain(found: Date) -> bool:
    return found.has_year and len(set(found.readings)) == 1


def _plain(day: date) -> str:
    return f"{MONTHS[day.month - 1]} {day.day}"


def _spelled(day: date, today: date | None) -> str:
    if today is None:
        return f"{_plain(day)}, {day.year}"
    days = abs((day - today).days)
    weekday = f"{_WEEKDAYS[day.weekday()]} " * (days <= _NEAR)
    written = weekday + _plain(day) + f", {day.year}" * (day.year != today.year or not days)
    if days <= 1:
        return written + (" (today)" if not days else " (yesterday)" if day < today else " (tomorrow)")
    apart = relativedelta(max(day, today), min(day, today))
    months = apart.years * 12 + apart.months
    gap = (
        f"{days} days"
        if days <= _COUNTED_IN_DAYS
        else f"{months} months"
        if months < 36
        else f"{apart.years} years"
    )
    return f"{written} ({gap} ago)" if day < today else f"{written} (in {gap})"


def _after(start: date, count: int, unit: str) -> date | None:
    if not 0 < count <= _LONGEST_PERIOD or start.year > date.max.year - _LONGEST_PERIOD - 1:
        return None
    if unit == "business day":
        days = (start + timedelta(days=step) for step in range(1, 2 * count + 3))
        return [day for day in days if day.weekday() < 5][count - 1]
    steps = {"day": relativedelta(days=count), "week": relativedelta(weeks=count)}
    steps |= {"month": relativedelta(months=count), "year": relativedelta(years=count)}
    step = steps.get(unit.removeprefix("calendar "))
    return start + step if step else None
