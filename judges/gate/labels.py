"""A file's labels as pass or fail. A 1 means "grounded" in some data sets and "hallucinated" in others."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

from judgeboard.storage.errors import InputError

Label = Literal["pass", "fail"]

_LONGEST_LABEL = 30


class UnclearLabels(InputError):
    def __init__(self, message: str, values: Sequence[str]) -> None:
        super().__init__(message)
        self.values = values


def read_labels(cells: Sequence[tuple[str, str | None]], pass_label: str | None) -> list[Label]:
    """`cells` holds where each label is, and its text."""
    values = [_plain(text or "") for _, text in cells]
    places: dict[str, str] = {}
    for (where, _), value in zip(cells, values, strict=True):
        if not value or len(value) > _LONGEST_LABEL:
            raise InputError(f"{where}: the label must be pass or fail, or one of two other short values.")
        places.setdefault(value, where)
        if len(places) > 2:
            raise InputError(f"{where}: labels must be of two kinds, and this is a third: {_listed(places)}.")
    passing = _plain(pass_label or "pass")
    is_clear = passing in places if pass_label else places.keys() <= {"pass", "fail"}
    if not is_clear and not (pass_label and len(places) == 1 and {passing, *places} in _OPPOSITES):
        where = next((place for value, place in places.items() if value not in ("pass", "fail")), cells[0][0])
        raise UnclearLabels(
            f"{where}: the labels are {_listed(places)}. Say which one means pass, with --pass-label.",
            list(places),
        )
    return ["pass" if value == passing else "fail" for value in values]


_OPPOSITES = ({"1", "0"}, {"yes", "no"}, {"true", "false"}, {"pass", "fail"})
"""With these, a file of bad drafts alone is no sign of a mistyped pass label."""


def _plain(label: str) -> str:
    """pandas writes 1.0 for 1."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", unicodedata.normalize("NFKC", label).strip().casefold()).rstrip(
        "."
    )


def _listed(values: Sequence[str] | dict[str, str]) -> str:
    return " and ".join(f'"{value}"' for value in values)
