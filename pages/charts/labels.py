"""Fitting prompts' names beside a chart, so that long ones can still be told apart."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

_LINE = 34
_OPENING = 14


def short_labels(names: Sequence[str]) -> dict[str, str]:
    """Each name in two lines at most, and no two alike. A long one keeps the part in which it differs."""
    labels, seen = {}, Counter[str]()
    for name in names:
        shared = max((_shared_opening(name, other) for other in names if other != name), default=0)
        kept = name
        if len(_lines(name)) > 2 and shared > _LINE:
            start = max(name.rfind(" ", 0, shared) + 1, shared - _OPENING)
            kept = f"{name[:_OPENING].rstrip()}… {name[start:]}"
        lines = _lines(kept)
        label = "\n".join(lines[:2]) + "…" * (len(lines) > 2)
        seen[label] += 1
        labels[name] = label + f" ({seen[label]})" * (seen[label] > 1)
    return labels


def _lines(name: str) -> list[str]:
    return textwrap.wrap(name, _LINE)


def _shared_opening(name: str, other: str) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(name, other, strict=False)))
