"""Reading calendar dates out of text."""

import re
from dataclasses import dataclass
from datetime import date

from judgeboard.judges.text.quotes import Span

_MONTH_NAMES = "January February March April May June July August September October November December"
MONTHS = _MONTH_NAMES.split()
_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(MONTHS, 1)}
# "may" is far more often a verb than a month.
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS if name != "May") + "|Sept|(?-i:May)"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_ORDINAL = r"(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:(?P<iso>\d{{4}}-\d\d-\d\d)(?!\d)|(?P<slashed>\d\d?/\d\d?/(?:\d\d)?\d\d)\b"
    rf"|(?:(?P<day>{_DAY}){_ORDINAL}\s(?:of\s)?(?P<month>{_MONTH})"
    rf"|(?P<month_first>{_MONTH})\.?\s(?:the\s)?(?P<day_last>{_DAY}){_ORDINAL})\b(?:,?\s(?P<year>(?:19|20)\d\d)\b)?)",
    re.I,
)
_LEAP_YEAR = 2000


@dataclass(frozen=True)
class Date:
    readings: tuple[date, ...]
    """Two for 03/04/2026, whose order is unknown."""
    has_year: bool
    span: Span

    def same_day(self, other: "Date") -> bool:
        compared = slice(0 if self.has_year and other.has_year else 1, 3)
        mine = {reading.timetuple()[compared] for reading in self.readings}
        return any(reading.timetuple()[compared] in mine for reading in other.readings)


def read_dates(text: str) -> list[Date]:
    dates = []
    for match in _DATE.finditer(text):
        if readings := tuple(filter(None, (_real(*parts) for parts in _readings(match)))):
            dates.append(
                Date(readings, bool(match["iso"] or match["slashed"] or match["year"]), match.span())
            )
    return dates


def _readings(match: re.Match[str]) -> list[tuple[int, int, int]]:
    if match["iso"]:
        year, month, day = map(int, match["iso"].split("-"))
        return [(year, month, day)]
    if match["slashed"]:
        day, month, year = map(int, match["slashed"].split("/"))
        year += 2000 if year < 100 else 0
        return [(year, month, day), (year, day, month)]
    month = _MONTH_NUMBERS.get((match["month"] or match["month_first"])[:3].lower(), 0)
    return [(int(match["year"] or _LEAP_YEAR), month, int(match["day"] or match["day_last"]))]


def _real(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
