"""Putting claims and passages in one form, since the model does not see through formats."""

from collections.abc import Iterable

from judgeboard.judges.text.dates import MONTHS, read_dates
from judgeboard.judges.text.figures import Figure, read_figures
from judgeboard.judges.text.quotes import Span

_SYMBOLS = {"GBP": "£", "EUR": "€", "USD": "$"}


def substituted(text: str, changes: Iterable[tuple[Span, str]]) -> str:
    """The text with each span replaced. Of two that overlap, the earlier is made."""
    pieces, position = [], 0
    for (start, end), words in sorted(changes):
        if start >= position:
            pieces += [text[position:start], words]
            position = end
    return "".join([*pieces, text[position:]])


def as_sentence(text: str) -> str:
    text = " ".join(text.replace("’", "'").replace("**", "").split())
    changes = [(figure.span, words) for figure in read_figures(text) if (words := _written(figure, text))]
    for date in read_dates(text):
        if len(date.readings) == 1:
            day = date.readings[0]
            changes.append((date.span, f"{day.day} {MONTHS[day.month - 1]}" + f" {day.year}" * date.has_year))
    text = substituted(text, changes).rstrip(",;")
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?", ":")) else ".")


def _written(figure: Figure, text: str) -> str:
    original = text[slice(*figure.span)]
    if figure.kind == "time":
        hour, minute = divmod(int(figure.low), 60)
        return f"{(hour - 1) % 12 + 1}{f':{minute:02}' if minute else ''}{'am' if hour < 12 else 'pm'}"
    if figure.unit in _SYMBOLS and figure.low == figure.high and figure.low * 100 % 1 == 0:
        return f"{_SYMBOLS[figure.unit]}{figure.low:,.2f}".removesuffix(".00")
    number = f"{figure.low:f}" if figure.low == figure.high else f"{figure.low:f}-{figure.high:f}"
    if figure.kind == "percent":
        return f"{number}%"
    if figure.kind == "period" and not original.lower().startswith(("a ", "an ", "half")):
        is_adjective = original.lower().endswith(f"-{figure.unit}")
        return (
            f"{number}-{figure.unit}" if is_adjective else f"{number} {figure.unit}{'s' * (figure.high != 1)}"
        )
    return ""
