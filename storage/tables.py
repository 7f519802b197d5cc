"""The one reader of users' tables: CSV, xlsx or JSON."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from judgeboard.storage.errors import InputError
from judgeboard.storage.grids import SEPARATORS, Unreadable, delimited, tidy
from judgeboard.storage.headers import Header, MissingColumn, Required, column_key, find_header, missing
from judgeboard.storage.json_tables import json_records
from judgeboard.storage.limits import (
    MAX_ROWS,
    MAX_SOURCE_CHARACTERS,
    MAX_TEXT_CHARACTERS,
    checked_name,
    checked_text,
)
from judgeboard.storage.typed_json import write_typed
from judgeboard.storage.uploads import UserFile

__all__ = ["Row", "Table", "column_key", "read_table", "tidy"]


@dataclass(frozen=True)
class Row:
    where: str
    cells: Mapping[str, str]
    """Keyed by `column_key`. An empty cell or a JSON null is absent, and a list or an object is JSON text."""
    headings: tuple[str, ...] = ()
    """The columns of this row's sheet, or the keys of its JSON object."""
    sheet: str = ""

    def get(self, *names: str, limit: int = MAX_TEXT_CHARACTERS) -> str | None:
        for name in names:
            value = self.cells.get(column_key(name))
            if isinstance(value, Unreadable):
                raise InputError(f"{self.where}: {value}")
            if value is not None:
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
    notes: tuple[str, ...] = ()
    """For the user: which sheets of a workbook were read and which were not, if it has several."""


def read_table(file: UserFile, required: Required = (), *, sheet: str | None = None) -> Table:
    """The header is the first row that holds the `required` columns; with none, the first full row.

    Of a workbook, every visible sheet with such a header is read, or else the one that `sheet` names.
    With no required columns, that header is the largest table's.
    """
    notes: tuple[str, ...] = ()
    if file.content.startswith(b"PK\x03\x04"):
        found, notes = _from_workbook(file, required, sheet)
    elif sheet:
        raise InputError(f"{file.name} is not a workbook, so it has no sheet to choose.")
    elif file.content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{file.name} is an old or password-protected workbook. Save it as xlsx or CSV.")
    elif file.content.startswith((b"PAR1", b"%PDF", b"\x1f\x8b")):
        raise InputError(f"{file.name} is a Parquet, PDF or gzip file. Save it as CSV, xlsx or JSON Lines.")
    elif re.match(r"\s*(\[\s*)?\{", text := file.text()) or file.name.lower().endswith((".json", ".jsonl")):
        found = _from_json(file.name, text, required)
    else:
        headers = [find_header(file.name, delimited(file.name, text, mark), required) for mark in SEPARATORS]
        found = _below(_best(file.name, headers))
    rows = tuple(islice(found, MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise InputError(f"{file.name} is over the limit of {MAX_ROWS:,} rows. Split it.")
    if not rows:
        raise InputError(f"{file.name} has no rows below its header.")
    headings: dict[str, str] = {}
    for names in dict.fromkeys(row.headings for row in rows):
        for heading in names:
            headings.setdefault(column_key(heading), heading)
    return Table(tuple(headings.values()), rows, notes)


def _from_json(name: str, text: str, required: Required) -> Iterator[Row]:
    for where, record in json_records(name, text, lambda keys: not missing(required, keys)):
        if not isinstance(record, dict):
            raise InputError(f"{where} is not a JSON object.")
        if absent := missing(required, list(record)):
            raise MissingColumn(f"{where} has no {' or '.join(absent[0])} field.", where, absent[0], record)
        cells = {
            column_key(key): tidy(str(value)) if isinstance(value, str) else write_typed(value)
            for key, value in record.items()
            if value is not None
        }
        yield Row(where, cells, tuple(record))


def _from_workbook(
    file: UserFile, required: Required, chosen: str | None
) -> tuple[Iterator[Row], tuple[str, ...]]:
    from judgeboard.storage.workbooks import sheets_of

    sheets = sheets_of(file)
    wanted = [
        one for one in sheets if (one.title.casefold() == chosen.casefold() if chosen else not one.hidden)
    ]
    if chosen and not wanted:
        titles = _quoted(one.title for one in sheets)
        raise InputError(f'{file.name} has no sheet "{chosen}". Its sheets are {titles}.')
    headers = {
        one.title: find_header(file.name + f', sheet "{one.title}"' * (len(sheets) > 1), one.grid, required)
        for one in wanted
    }
    read = {title: header for title, header in headers.items() if header and not header.missing}
    if not read:
        _best(file.name, headers.values()).check()
    if not required:
        read = _largest_table(read)
    others = [title for title, header in headers.items() if header and title not in read]
    hidden = [one.title for one in sheets if one.hidden and not chosen]
    notes = [
        f"{what}: {_quoted(titles)}."
        for what, titles in (
            ("Sheets read", list(read) * (len(read) + len(others) + len(hidden) > 1)),
            ("Not read, because the columns differ", others),
            ("Not read, because hidden", hidden),
        )
        if titles
    ]
    return (row for title, header in read.items() for row in _below(header, title)), tuple(notes)


def _largest_table(headers: Mapping[str, Header]) -> dict[str, Header]:
    """The sheets that share the header with the most cells below it, so that a cover sheet does not win."""
    cells: Counter[frozenset[str]] = Counter()
    held = {}
    for title, header in headers.items():
        below = list(header.below)
        held[title] = replace(header, below=iter(below))
        is_table = len(header.keys) > 1 and not header.is_data
        cells[header.keys] += is_table * sum(bool(cell) for row in below for cell in row)
    return {title: header for title, header in held.items() if header.keys == cells.most_common(1)[0][0]}


def _quoted(titles: Iterable[str]) -> str:
    return ", ".join(f'"{title}"' for title in titles)


def _best(name: str, headers: Iterable[Header | None]) -> Header:
    best = min(filter(None, headers), key=lambda header: header.rank, default=None)
    if best is None:
        raise InputError(f"{name} has no header row.")
    return best


def _below(header: Header, sheet: str = "") -> Iterator[Row]:
    keys, headings = [column_key(cell) for cell in header.cells], tuple(filter(None, header.cells))
    for where, cells in header.rows_below():
        if any(cells[len(keys) :]):
            raise InputError(
                f"{where} has more cells than the header. Quote any text that holds the separator."
            )
        values: dict[str, str] = {}
        for column, (key, cell) in enumerate(zip(keys, cells, strict=False), 1):
            if key and cell and values.setdefault(key, cell) != cell:
                raise InputError(f"{where}: column {column} has the same name as an earlier one. Rename it.")
        yield Row(where, values, headings, sheet)
