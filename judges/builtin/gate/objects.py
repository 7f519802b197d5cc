"""The objects of a JSON record, in words."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from judgeboard.judges.gate.reading import SourcePassage

_NAMES_ITS_OBJECT = re.compile(r"\b(?:id|number|reference)$")
_LIST_PLACE = re.compile(r" \d+$")
_CODE = re.compile(r"[A-Za-z_]+")


def field_text(passage: SourcePassage) -> str:
    return f"{_key(passage)}: {_value(passage)}".removeprefix(": ")


def fields_text(run: Sequence[SourcePassage]) -> str:
    lists = (list(items) for _, items in groupby(run, lambda one: one.label))
    return ", ".join(", ".join([field_text(head), *map(_value, rest)]) for head, *rest in lists) + "."


class _Object(NamedTuple):
    path: list[str]
    name: SourcePassage | None
    """Its first field, if that is an identifier."""


class Nesting:
    """A flight means nothing apart from its booking, which the outer object's first field names."""

    def __init__(self) -> None:
        self._seen: dict[int, _Object] = {}
        self._open: list[_Object] = []

    def place(self, first: SourcePassage) -> tuple[str, SourcePassage | None]:
        """Where a run of fields stands, and the identifier of the outermost object that has one.

        Runs must be given in the order in which their objects begin.
        """
        path = first.label.split(" > ")[:-1]
        own = _Object(path, first if _NAMES_ITS_OBJECT.search(first.label) else None)
        outer = [one for one in self._open if one.path != path and one.path == path[: len(one.path)]]
        self._open = [*outer, self._seen.setdefault(first.group, own)]
        named = [(one.path, one.name) for one in self._open if one.name]
        steps = [_LIST_PLACE.sub("", step) for step in path]
        for place, name in reversed(named):
            if name is not first:
                steps[: len(place)] = [field_text(name)]
                break
        return " ".join(steps), named[0][1] if named else None


def _key(passage: SourcePassage) -> str:
    return passage.label.rpartition(" > ")[2]


def _value(passage: SourcePassage) -> str:
    """A code such as basic_economy reads better as words."""
    return passage.text.replace("_", " ") if _CODE.fullmatch(passage.text) else passage.text
