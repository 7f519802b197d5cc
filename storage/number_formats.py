"""A workbook cell's value as the spreadsheet shows it."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from typing import Any

_LITERAL = r'"[^"]*"|\\.|\[[^\]]*\]'


def as_shown(value: float | date | time | timedelta, number_format: str) -> str:
    """Raises ValueError if the format cannot be applied. A full date is ISO 8601, which cannot be misread."""
    codes = re.sub(_LITERAL, "", number_format).lower()
    if isinstance(value, int | float):
        # A spreadsheet holds 15 digits, and would shorten a long id to 4.11111E+15 to fit its column.
        plain = str(value) if isinstance(value, int) else f"{Decimal(f'{value:.15g}'):f}"
        if number_format.lower() in ("general", "@"):
            return plain
        decimals = re.sub(r"\d", "0", plain.partition(".")[2])
        # ssf drops any unit that follows General.
        number_format = re.sub(
            rf"(?i)({_LITERAL})|general", lambda found: found[1] or f"0.{decimals}".rstrip("."), number_format
        )
    elif re.match(r"\W*[0#]", codes):
        raise ValueError("a unit without quotation marks was taken for a date code")
    elif isinstance(value, datetime) and "d" in codes and "y" in codes:
        return value.date().isoformat() if value.time() == time() else str(value)
    return " ".join(_formatter().format(number_format, value).split())


@cache
def _formatter() -> Any:
    from ssf import SSF

    # The machine's locale must not decide whether 1,250 is a thousand.
    return SSF(locale_support=False, errors="raise")
