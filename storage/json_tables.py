"""The records of a JSON file: JSON Lines, an array, or any of the shapes that pandas writes."""

import io
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from judgeboard.storage.errors import InputError
from judgeboard.storage.typed_json import read_typed, write_typed

Fits = Callable[[Sequence[str]], bool]
"""Whether a record with these keys has the columns that are wanted."""


def json_records(name: str, text: str, fits: Fits) -> Iterator[tuple[str, Any]]:
    """Each record, with where it is in the file."""
    numbered = enumerate(io.StringIO(text, newline=None), 1)
    lines = [(f"{name}, line {number}", line) for number, line in numbered if line.strip()]
    if len(lines) > 1 and not text.lstrip().startswith("[") and any(_is_whole(line) for _, line in lines[:2]):
        return ((where, read_typed(line, where)) for where, line in lines)
    document = read_typed(text, name)
    records = _records_in(document, fits) if isinstance(document, dict) else document
    if not isinstance(records, list):
        return iter([(lines[0][0], document)])
    return ((f"{name}, item {number}", record) for number, record in enumerate(records, 1))


def _is_whole(line: str) -> bool:
    try:
        read_typed(line, "")
    except InputError:
        return False
    return True


def _records_in(document: dict[str, Any], fits: Fits) -> list[Any] | None:
    """The records of an object that holds a whole table, or None if the object is itself one record."""
    values = list(document.values())
    columns, data = document.get("columns"), document.get("data")
    if isinstance(columns, list) and _all(data, list):
        headings = [one if isinstance(one, str) else write_typed(one) for one in columns]
        return [dict(zip(headings, row, strict=False)) for row in data or []]
    if "schema" in document and _all(data, dict):
        return data
    if _all(values, dict) and all(key.isdigit() for key in document):
        return values
    if not fits(list(document)):
        # Some tools keep their rows under a key, beside a summary. Others key each row by its id.
        tables = [rows for rows in (*values, values) if _all(rows, dict) and fits(list(rows[0]))]
        return tables[0] if len(tables) == 1 else None
    if len(values) > 1 and _all(values, list) and len(set(map(len, values))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if _all(values, dict) and all(value.keys() == values[0].keys() for value in values):
        is_table = len(values) > 1 or all(index.isdigit() for index in values[0])
        return [{key: document[key][index] for key in document} for index in values[0]] if is_table else None
    return None


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(value, kind) for value in values)
