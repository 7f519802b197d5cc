"""The numbers that a stretch of speech gives, including those read out in groups: "one fifty", "one oh five"."""

import re
from decimal import Decimal
from functools import lru_cache

from judgeboard.judges.text.figures import blank, read_figures

_DIGIT = "one|two|three|four|five|six|seven|eight|nine"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_TWO_DIGITS = rf"(?:{_TENS})(?:[ -](?:{_DIGIT}))?|ten|eleven|twelve|\w+teen|oh (?:{_DIGIT})"
_IN_GROUPS = re.compile(rf"\b({_DIGIT}|ten|eleven|twelve|nineteen|twenty) ({_TWO_DIGITS})\b", re.I)
# "Two twenty-milligram tablets" is not 220.
_COUNTED = re.compile(r"[ -](?:mg|milligrams?) (?:tablet|capsule|pill)s", re.I)
_LOOSE_POINT = re.compile(r"(?<=[a-z]) \. (?=[a-z])")


@lru_cache(maxsize=4096)
def spoken_numbers(speech: str) -> frozenset[Decimal]:
    grouped = [match for match in _IN_GROUPS.finditer(speech) if not _COUNTED.match(speech, match.end())]
    numbers = {100 * _value(match[1]) + _value(match[2]) for match in grouped}
    rest = blank(speech, [match.span() for match in grouped])
    for text in {rest, _LOOSE_POINT.sub(" point ", rest)}:
        numbers |= {value for figure in read_figures(text) for value in (figure.low, figure.high)}
    return frozenset(numbers)


def _value(words: str) -> Decimal:
    return sum((figure.low for figure in read_figures(words)), Decimal(0))
