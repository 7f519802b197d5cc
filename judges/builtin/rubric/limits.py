"""The limits on length that an instruction sets."""

import math
import re
from dataclasses import dataclass

from judgeboard.judges.rubric.wording import find
from judgeboard.judges.text.figures import read_figures

_UNIT = re.compile(r"[\s-]+(?:\w+\s)??(word|sentence|bullet|item|paragraph|line)s?\b(?:\spoints?)?", re.I)
_SINGLE = re.compile(r"\b(?:a\s)?single\b", re.I)
_LEEWAY = 0.25
_WORDS_IN = {
    "word": (1, 1),
    "sentence": (5, 45),
    "line": (1, 60),
    "bullet": (1, 80),
    "item": (1, 80),
    "paragraph": (20, 400),
}


@dataclass(frozen=True)
class Limit:
    unit: str
    fewest: float
    most: float

    def exceeds(self, other: "Limit") -> bool:
        """Whether the least that this allows is more than the most that the other does."""
        if self.unit == other.unit:
            return self.fewest > other.most
        return self.fewest * _WORDS_IN[self.unit][0] > other.most * _WORDS_IN[other.unit][1]


def read_limits(instruction: str) -> list[Limit]:
    """Limits on the whole text. One on each of its parts ("one line each") is not among them."""
    text = _SINGLE.sub("one", instruction)
    limits = []
    for figure in read_figures(text):
        if not (unit := _UNIT.match(text, figure.span[1])):
            continue
        before, after = text[: figure.span[0]], text[unit.end() :]
        if find("^ per/each/apiece, ^ for/on/under each/every", after) or find("each, every, per", before):
            continue
        low, high = float(figure.low), float(figure.high)
        # "No fewer than" holds "fewer than", and "no more than" holds "more than": the longer phrase wins.
        bound = find("@at_most $, @at_least $", before)
        at_most = find("^ @at_most $", bound[0]) if bound else find("^ @or_fewer", after)
        if low == high and at_most:
            low = 0
        elif low == high and (bound or find("^ or more, ^ minimum", after)):
            high = math.inf
        elif low == high and unit[1].lower() == "word":
            low, high = low * (1 - _LEEWAY), high * (1 + _LEEWAY)
        limits.append(Limit(unit[1].lower(), low, high))
    return limits
