"""The numbers that a stretch of speech gives, including those read out in groups: "one fifty", "one oh five"."""

import re
from decimal import Decimal
from functools import lru_cache

from judgeboard.judges.text.figures import read_figures

_DIGIT = "one|two|three|four|five|six|seven|eight|nine"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_TWO_DIGITS = rf"(?:{_TENS})(?:[ -](?:{_DIGIT}))?|ten|eleven|twelve|\w+teen|oh (?:{_DIGIT})"
_IN_GROUPS = re.compile(rf"\b({_DIGIT}|ten|eleven|twelve|nineteen|twenty) ({_TWO_DIGITS})\b", re.I)
# "Two twenty-milligram tablets" is not 220.
_NOT_ONE_NUMBER = re.compile(r"[ -](?:(?:mg|milligrams?) (?:tablet|capsule|pill)s|minute|[ap]\.?m\b)", re.I)
_AT = r"\b(?:at|until|till|by|around) "
_BEFORE_A_TIME = re.compile(rf"{_AT}$", re.I)
_MAYBE_A_TIME = re.compile(_AT + _IN_GROUPS.pattern, re.I)
_LOOSE_POINT = re.compile(r"(?<=[a-z]) \. (?=[a-z])")


def with_groups_in_digits(speech: str) -> str:
    """Writes "one fifty" as 150, which the checker would otherwise take for 50. A time of day is left alone."""

    def digits(match: re.Match[str]) -> str:
        if _BEFORE_A_TIME.search(speech, 0, match.start()) or _NOT_ONE_NUMBER.match(speech, match.end()):
            return match[0]
        return str(100 * _value(match[1]) + _value(match[2]))

    return _IN_GROUPS.sub(digits, speech)


@lru_cache(maxsize=4096)
def spoken_numbers(speech: str) -> frozenset[Decimal]:
    speech = with_groups_in_digits(speech)
    texts = {speech, _LOOSE_POINT.sub(" point ", speech)}
    numbers = {
        value for text in texts for figure in read_figures(text) for value in (figure.low, figure.high)
    }
    # "Stay at one fifty" looks like a time, so both readings count.
    return frozenset(
        numbers | {100 * _value(one[1]) + _value(one[2]) for one in _MAYBE_A_TIME.finditer(speech)}
    )


def _value(words: str) -> Decimal:
    return sum((figure.low for figure in read_figures(words)), Decimal(0))
