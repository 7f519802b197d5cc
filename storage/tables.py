"""The one reader of users' tables: CSV, xlsx, JSON Lines or a JSON array."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import (
    MAX_FILE_BYTES,
    MAX_ROWS,
    MAX_SOURCE_CHARACTERS,
    MAX_TEXT_CHARACTERS,
    checked_name,
    checked_text,
)
from judgeboard.storage.typed_json import read_typed, write_typed
from judgeboard.storage.uploads import UserFile

Required = Sequence[Sequence[str]]
"""Each entry is a column that must be there, under any one of its names."""
Grid = Iterator[list[str]]

_HEADER_SEARCH_ROWS = 100
_LONGEST_HEADING = 100
_GUARDED_FORMULA = re.compile(r"^'(?='*\s*[=+\-@])")  # As `sheets` writes it.


def column_key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading)).casefold()


@dataclass(frozen=True)
class Row:
    where: str
    cells: Mapping[str, str]
    """Keyed by `column_key`. An empty cell or a JSON null is absent."""

    def get(self, *names: str, limit: int = MAX_TEXT_CHARACTERS) -> str | None:
        for name in names:
            if (value := self.cells.get(column_key(name))) is not None:
                return checked_text(value, f"{self.where}: {name}", limit)
        return None

    def source(self, *names: str) -> str | None:
        return self.get(*names, limit=MAX_SOURCE_CHARACTERS)

    def name(self, column: str) -> str:
        return checked_name(self.get(column) or "", f"{self.where}: {column}")

    def choice(self, names: Sequence[str], allowed: Sequence[str]) -> str:
        value = column_key(self.get(*names) or "")
        if value not in allowed:
            raise InputError(f"{self.where}: {names[0]} must be one of {', '.join(allowed)}.")
        return value


@dataclass(frozen=True)
class Table:
    headings: tuple[str, ...]
    rows: tuple[Row, ...]


def read_table(file: UserFile, required: Required = ()) -> Table:
    """The header is the first row that holds the `required` columns; with none, the first full row."""
    if file.content.startswith(b"PK\x03\x04"):
        from judgeboard.storage.workbooks import sheets_of

        sheets: list[Grid] = [(list(map(tidy, cells)) for cells in sheet) for sheet in sheets_of(file)]
        table = _from_grids(file.name, sheets, required, sheets=True)
    elif file.content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{file.name} is an old or password-protected workbook. Save it as xlsx or CSV.")
    elif re.match(r"\s*(\[\s*)?\{", text := file.text()) or file.name.lower().endswith((".json", ".jsonl")):
        table = _from_json(file.name, text, required)
    else:
        table = _from_grids(file.name, [_delimited(file.name, text, mark) for mark in "\t;,|"], required)
    if not table.rows:
        raise InputError(f"{file.name} has no rows below its header.")
    return table


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", cell)).strip()


def _missing(required: Required, headings: Sequence[str]) -> list[str]:
    keys = set(map(column_key, headings))
    return [" or ".join(names) for names in required if keys.isdisjoint(map(column_key, names))]


def _within_row_limit(name: str, rows_so_far: int) -> None:
    if rows_so_far >= MAX_ROWS:
        raise InputError(f"{name} is over the limit of {MAX_ROWS:,} rows. Split it.")


def _from_json(name: str, text: str, required: Required) -> Table:
    records: Iterator[tuple[str, Any]]
    if text.lstrip().startswith("["):
        array = read_typed(text, name)
        records = ((f"{name}, item {number}", record) for number, record in enumerate(array, 1))
    elif re.match(r"\s*\{\s*[\r\n]", text):
        records = iter([(name, read_typed(text, name))])
    else:
        lines = ((f"{name}, line {n}", line) for n, line in enumerate(io.StringIO(text, newline=None), 1))
        records = ((at, read_typed(line, at)) for at, line in lines if line.strip())
    headings: dict[str, None] = {}
    rows: list[Row] = []
    for where, record in records:
        _within_row_limit(name, len(rows))
        if not isinstance(record, dict):
            raise InputError(f"{where} is not a JSON object.")
        if missing := _missing(required, list(record)):
            raise InputError(f"{where} has no {missing[0]} field.")
        headings.update(dict.fromkeys(record))
        cells = {
            column_key(key): tidy(value) if isinstance(value, str) else write_typed(value)
            for key, value in record.items()
            if value is not None
        }
        rows.append(Row(where, cells))
    return Table(tuple(headings), tuple(rows))


def _from_grids(name: str, grids: Sequence[Grid], required: Required, *, sheets: bool = False) -> Table:
    """`grids` are the ways to read the file: its sheets, or its text under each separator."""
    candidates = []
    for grid in grids:
        top, fault = _top_rows(grid)
        for index, cells in enumerate(top):
            width = sum(0 < len(cell) <= _LONGEST_HEADING for cell in cells)
            rank = (len(_missing(required, cells)), index if required else width < 2, index, -width)
            if width:
                candidates.append((rank, top, fault, grid))
    if not candidates:
        raise InputError(f"{name} has no header row.")
    (_, _, index, _), top, fault, grid = min(candidates, key=lambda candidate: candidate[0])
    headings = top[index]
    if missing := _missing(required, headings):
        raise InputError(
            f"{name}, row {index + 1}: the header has no {missing[0]} column. "
            "Column names must run across one row, above the data."
        )
    if sheets and required and len({id(other) for rank, _, _, other in candidates if not rank[0]}) > 1:
        raise InputError(f"{name} has more than one sheet with these columns. Keep or show only one.")
    if fault:
        raise fault
    keys = [column_key(heading) for heading in headings]
    if any(len(heading) > _LONGEST_HEADING for heading in headings) and not required:
        raise InputError(
            f"{name}, row {index + 1} holds data, not column names. They must run across one row."
        )
    rows: list[Row] = []
    for number, cells in enumerate((row for part in (top[index + 1 :], grid) for row in part), index + 2):
        if any(cells) and cells != headings:
            _within_row_limit(name, len(rows))
            rows.append(_row(f"{name}, row {number}", keys, cells))
    return Table(tuple(filter(None, headings)), tuple(rows))


def _top_rows(grid: Grid) -> tuple[list[list[str]], InputError | None]:
    """A fault is kept for later: under the wrong separator, a sound file has them too."""
    top: list[list[str]] = []
    try:
        top.extend(islice(grid, _HEADER_SEARCH_ROWS))
    except InputError as fault:
        return top, fault
    return top, None


def _row(where: str, keys: Sequence[str], cells: Sequence[str]) -> Row:
    if any(cells[len(keys) :]):
        raise InputError(f"{where} has more cells than the header. Quote any text that holds the separator.")
    values: dict[str, str] = {}
    for column, (key, cell) in enumerate(zip(keys, cells, strict=False), 1):
        if key and cell and values.setdefault(key, cell) != cell:
            raise InputError(f"{where}: column {column} has the same name as an earlier one. Rename it.")
    return Row(where, values)


def _delimited(name: str, text: str, separator: str) -> Grid:
    csv.field_size_limit(MAX_FILE_BYTES)
    lines = (match.group() for match in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))
    number = 0
    try:
        for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            number += 1
            yield [_GUARDED_FORMULA.sub("", tidy(cell)) for cell in cells]
    except csv.Error:
        raise InputError(
            f"{name}, row {number + 1}: a quotation mark is not closed or not doubled."
        ) from None
