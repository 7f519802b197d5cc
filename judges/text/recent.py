"""Remembering what was read from recent texts, so that a policy is parsed once for many calls."""

import math
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Concatenate, ParamSpec, TypeVar

_P = ParamSpec("_P")
_Read = TypeVar("_Read")
_KEPT_UP_TO = {4_000: 512, 50_000: 32, math.inf: 4}
"""How many texts are kept of each length. What is read from a text takes some 25 times its room."""


def recent(read: Callable[Concatenate[str, _P], _Read]) -> Callable[Concatenate[str, _P], _Read]:
    """Like `lru_cache` for a function of a text, but it keeps fewer long texts than short ones."""
    caches: dict[float, Callable[..., _Read]] = {
        length: lru_cache(kept)(read) for length, kept in _KEPT_UP_TO.items()
    }

    @wraps(read)
    def remembered(text: str, /, *others: _P.args, **named: _P.kwargs) -> _Read:
        return next(cache for length, cache in caches.items() if len(text) <= length)(text, *others, **named)

    return remembered
