"""Reading amounts, periods, dates, times and doses out of text, however they are written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from text_to_num import text2num

from judgeboard.judges.text.dates import read_dates
from judgeboard.judges.text.quotes import Span

Kind = Literal["money", "percent", "period", "dose", "time", "count"]


@dataclass(frozen=True)
class Figure:
    """A number or a range with its unit. A time of day is in minutes after midnight."""

    kind: Kind
    low: Decimal
    high: Decimal
    unit: str
    span: Span


_NUMBER_WORDS = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen"
    "|seventeen|eighteen|nineteen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
)
_SCALES = {"k": 10**3, "thousand": 10**3, "grand": 10**3, "m": 10**6, "million": 10**6, "billion": 10**9}
_SCALE_WORDS = "hundred|thousand|million|billion"
_DIGIT_WORDS = "zero|nought|oh|one|two|three|four|five|six|seven|eight|nine"
_DECIMALS = rf"point(?:\s(?:{_DIGIT_WORDS})\b){{1,3}}|point\s(?:\d{{1,3}}|(?:twenty|seventy)[\s-]five)\b"
_AFTER_WHOLE = re.compile(rf"\s(?:(?P<decimals>{_DECIMALS})|and\sa\s(?P<part>half|quarter)\b)", re.I)
_NUMBER = re.compile(
    rf"\b(?:(?:nought|oh)\s)?(?<!this\s)(?<!that\s)(?<!some\s)(?<!which\s)(?P<decimals>{_DECIMALS})"
    r"|\b(?P<part>half|(?:a\s)?quarter)\s(?:of\s)?an?(?=\s(?:milli|micro|gram|mg\b|ml\b))"
    r"|(?<![\d.])(?P<digits>\d{1,3}(?:,\d{3}){1,9}(?!\d)(?:\.\d{1,6})?|\d{1,30}(?:\.\d{1,6}|,\d\d(?![\d,]))?|\.\d{1,6})(?!\d)"
    r"(?:(?P<scale>k|\s(?:thousand|grand|million|billion)|(?<=[£$€]\d)m|(?<=[£$€]\d\.\d)m|(?<=[£$€]\d\d)m)\b)?"
    rf"|\b(?P<words>(?:{_NUMBER_WORDS}|a(?=\s(?:{_SCALE_WORDS})))\b"
    rf"(?:[\s-](?:{_NUMBER_WORDS}|(?:{_SCALE_WORDS})(?:\sand(?=\s(?:{_NUMBER_WORDS})\b))?)\b){{0,12}})"
    r"|\b(?P<article>half\san?|an?)(?=\s(?:full\s)?(?:business\s|working\s|calendar\s)?(?:hour|day|week|fortnight|month|year)\b)",
    re.I,
)
_CURRENCIES = {
    "GBP": r"£|gbp|pounds?(?:\ssterling)?|quid",
    "USD": r"(?:us|ca?|au?|nz)?\$|usd|cad|aud|nzd|(?:(?:us|canadian|australian)\s)?dollars?|bucks",
    "EUR": r"€|eur|euros?",
    "JPY": r"¥|jpy|yen",
    "INR": r"₹|inr|rupees?",
    "CHF": r"chf|(?:swiss\s)?francs?",
}
_UNITS: dict[tuple[Kind, str], str] = {
    **{("money", code): pattern for code, pattern in _CURRENCIES.items()},
    ("money", "cent"): r"p|pence|cents?",
    ("percent", "%"): r"%|per\s?cent",
    ("period", "business day"): r"(?:business|working|banking|work)[\s-]?days?|weekdays?",
    ("period", "calendar day"): r"calendar[\s-]days?",
    ("period", "second"): r"seconds?|secs?",
    ("period", "minute"): r"minutes?|mins?",
    ("period", "hour"): r"(?:business\s|working\s)?(?:hours?|hrs?|h)",
    ("period", "day"): r"days?",
    ("period", "week"): r"(?:calendar\s|business\s|working\s)?(?:weeks?|wks?)",
    ("period", "fortnight"): r"fortnights?",
    ("period", "month"): r"(?:calendar\s)?months?",
    ("period", "year"): r"(?:calendar\s)?(?:years?|yrs?)",
    ("dose", "mcg"): r"mcg|[µμu]g|microgram(?:me)?s?",
    ("dose", "mg"): r"mgs?|milligram(?:me)?s?",
    ("dose", "g"): r"g|gram(?:me)?s?",
    ("dose", "ml"): r"mls?|millilit(?:re|er)s?",
    ("dose", "unit"): r"iu|units?",
}
_UNIT_KEYS = list(_UNITS)
_UNIT = re.compile(
    r"(?:\s\(\d{1,6}\)|\))?(?:\s(?:more|full|further|extra|additional|consecutive|whole))?[\s-]?"
    rf"(?:{'|'.join(f'({pattern})' for pattern in _UNITS.values())})(?![^\W\d])(?!(?<=[£$€¥₹])\d)",
    re.I,
)
_CURRENCY_BEFORE = re.compile(r"([£$€¥₹]|\b(?:gbp|usd|eur|cad|aud|nzd|jpy|inr|chf))\s?$", re.I)
_SMALL_CHANGE = re.compile(r"\s(?:and\s)?")
_RANGE_LINK = re.compile(r"\s?(?:[-–—‑]|\sto\s|-to-|\sor\s)\s?", re.I)
# Intel Macs get text2num 2, which stops at the "and" of "a hundred and five".
_AND_AFTER_SCALE = re.compile(r"(?:(?<=hundred)|(?<=thousand)|(?<=illion))[ -]and\b")
_BETWEEN = re.compile(r"\bbetween\s$", re.I)
_TIME = re.compile(
    r"(?:\b|(?<=\dT))(?:(?P<hour>\d{1,2})(?:[:.](?P<minute>[0-5]\d))?\s?(?P<half>[ap])(?:\.m\.(?!\s(?-i:[A-Z])\w*\s(?-i:[a-z])|$)|\.?m\b)"
    r"|(?P<hour24>[01]?\d|2[0-3]):(?P<minute24>[0-5]\d)(?::[0-5]\d)?Z?\b|(?P<noon>noon|midday)\b|midnight\b)",
    re.I,
)


def read_figures(text: str) -> list[Figure]:
    """Every figure in the text, in order. Dates are not figures: `dates.read_dates` reads those."""
    times = [_time(match) for match in _TIME.finditer(text)]
    rest = blank(text, [time.span for time in times] + [date.span for date in read_dates(text)])
    figures: list[Figure] = []
    for figure in _single_figures(rest):
        if figures and (joined := _join(figures[-1], figure, rest)):
            figures[-1] = joined
        else:
            figures.append(figure)
    return sorted(map(_in_whole_units, figures + times), key=lambda figure: figure.span)


def blank(text: str, spans: list[Span]) -> str:
    """The text with the spans struck out, so that offsets hold."""
    characters = list(text) if spans else []
    for start, end in spans:
        characters[start:end] = "_" * (end - start)
    return "".join(characters) or text


def _time(match: re.Match[str]) -> Figure:
    if match["half"]:
        hour = int(match["hour"]) % 12 + (12 if match["half"].lower() == "p" else 0)
    else:
        hour = int(match["hour24"] or (12 if match["noon"] else 0))
    minutes = Decimal(hour * 60 + int(match["minute"] or match["minute24"] or 0))
    return Figure("time", minutes, minutes, "", match.span())


def _single_figures(text: str) -> Iterator[Figure]:
    read_to = 0
    for match in _NUMBER.finditer(text):
        start, end = match.span()
        if start < read_to:
            continue
        fraction = _AFTER_WHOLE.match(text, end)
        for value in _values(match):
            if fraction:
                value, end = value + _fraction(fraction), fraction.end()
            kind: Kind = "count"
            unit = ""
            if currency := _CURRENCY_BEFORE.search(text, max(match.start() - 4, read_to), match.start()):
                start = currency.start()
            if named := _UNIT.match(currency[1]) if currency else _UNIT.match(text, end):
                kind, unit = _UNIT_KEYS[(named.lastindex or 1) - 1]
                end = end if currency else named.end()
            read_to = end
            yield Figure(kind, value, value, unit, (start, end))


def _fraction(match: re.Match[str]) -> Decimal:
    """A part of one, as people say it: "point two five", "half a"."""
    if part := match["part"]:
        return Decimal("0.5" if part.lower() == "half" else "0.25")
    words = re.sub(r"\b(?:nought|oh)\b", "zero", match["decimals"].lower()).replace("-", " ").split()[1:]
    digits = (word if word.isdigit() else str(text2num(word, "en"))[0] for word in words)
    return Decimal(f"0.{''.join(digits)}")


def _values(match: re.Match[str]) -> list[Decimal]:
    if match["decimals"] or match["part"]:
        return [_fraction(match)]
    if digits := match["digits"]:
        plain = re.sub(r",(?=\d\d$)", ".", digits).replace(",", "")
        return [Decimal(plain) * _SCALES.get((match["scale"] or "").strip().lower(), 1)]
    if article := match["article"]:
        return [Decimal("0.5") if article.lower().startswith("half") else Decimal(1)]
    spoken = _AND_AFTER_SCALE.sub("", re.sub(r"^a\b", "one", match["words"].lower()))
    words = spoken.replace("-", " ").split()
    # In speech numbers run together ("two three days"), and the last is the one that owns the unit.
    for first in range(len(words)):
        try:
            return [Decimal(text2num(" ".join(words[first:]), "en"))]
        except ValueError:
            continue
    return []


def _join(first: Figure, second: Figure, text: str) -> Figure | None:
    """One figure from two, for "5 to 10 days" and "four pounds fifty"."""
    link, span = text[first.span[1] : second.span[0]], (first.span[0], second.span[1])
    if first.low != first.high or len(link) > 6:
        return None
    spoken = text[second.span[0]].isalpha() and text[first.span[0]].isalpha() and link == " "
    is_change = second.unit == "cent" or (second.kind == "count" and spoken)
    if first.kind == "money" and is_change and second.low < 100 and _SMALL_CHANGE.fullmatch(link):
        total = first.low + second.low / 100
        return replace(first, low=total, high=total, span=span)
    between = link == " and " and _BETWEEN.search(text, max(span[0] - 8, 0), span[0])
    if first.low < second.low and (between or _RANGE_LINK.fullmatch(link)):
        if first.kind == "count" or (first.unit == second.unit and (between or not link.strip().isalpha())):
            return replace(second, low=first.low, span=span)
        if first.kind == "money" and second.kind == "count" and len(link) == 1:
            return replace(first, high=second.low, span=span)
    return None


def _in_whole_units(figure: Figure) -> Figure:
    if figure.unit == "cent":
        return replace(figure, low=figure.low / 100, high=figure.high / 100, unit="")
    return figure
