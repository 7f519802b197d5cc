"""Finding the row that names a table's columns."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

from judgeboard.storage.errors import InputError
from judgeboard.storage.grids import Grid

Required = Sequence[Sequence[str]]
"""Each entry is a column that must be there, under any one of its names."""

_SEARCH_ROWS = 100
_LONGEST_HEADING = 100


class MissingColumn(InputError):
    """Holds what a caller needs to offer a choice of columns."""

    def __init__(self, message: str, where: str, names: Sequence[str], headings: Iterable[str]) -> None:
        super().__init__(message)
        self.where = where
        self.names = names
        self.headings = tuple(filter(None, headings))


def column_key(heading: str) -> str:
    """The same for "Prompt Name", "prompt_name" and "promptName"."""
    return _key(heading[: 2 * _LONGEST_HEADING])


@lru_cache(maxsize=1024)
def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading)).casefold()


def missing(required: Required, headings: Sequence[str]) -> list[Sequence[str]]:
    keys = set(map(column_key, headings))
    return [names for names in required if keys.isdisjoint(map(column_key, names))]


@dataclass(frozen=True)
class Header:
    """The likeliest header of one sheet, or of a text file under one separator."""

    place: str
    number: int
    cells: list[str]
    missing: list[Sequence[str]]
    is_data: bool
    rank: tuple[int, ...]
    """The lowest is the likeliest."""
    below: Grid
    fault: InputError | None
    """Kept for later: under the wrong separator, a sound file has faults too."""

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(map(column_key, filter(None, self.cells)))

    def check(self) -> None:
        where = f"{self.place}, row {self.number}"
        if self.missing:
            message = (
                f"{where}: the header has no {' or '.join(self.missing[0])} column. "
                "Column names must run across one row, above the data."
            )
            raise MissingColumn(message, where, self.missing[0], self.cells)
        if self.fault:
            raise self.fault
        if self.is_data:
            raise InputError(f"{where} holds data, not column names. They must run across one row.")

    def rows_below(self) -> Iterator[tuple[str, list[str]]]:
        self.check()
        for number, cells in enumerate(self.below, self.number + 1):
            if any(cells) and cells != self.cells:
                yield f"{self.place}, row {number}", cells


def find_header(place: str, grid: Grid, required: Required) -> Header | None:
    """None if the grid is empty."""
    top: list[list[str]] = []
    fault = None
    try:
        top.extend(islice(grid, _SEARCH_ROWS))
    except InputError as error:
        fault = error
    ranked = []
    for index, cells in enumerate(top):
        if width := sum(0 < len(cell) <= _LONGEST_HEADING for cell in cells):
            ranked.append((len(missing(required, cells)), width < 2, index, -width, -len(cells)))
    if not ranked:
        return None
    rank = min(ranked)
    cells, number = top[rank[2]], rank[2] + 1
    is_data = not required and any(len(cell) > _LONGEST_HEADING for cell in cells)
    return Header(
        place, number, cells, missing(required, cells), is_data, rank, chain(top[number:], grid), fault
    )
