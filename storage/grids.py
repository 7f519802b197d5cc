"""Rows of cells, before any of them is known to be the header."""

import csv
import re
import unicodedata
from collections.abc import Iterator

from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import MAX_FILE_BYTES

Grid = Iterator[list[str]]
SEPARATORS = "\t;,|"

_GUARDED_FORMULA = re.compile(r"^'(?='*\s*[=+\-@])")  # As `sheets` writes it.


class Unreadable(str):
    """Stands for a cell with no true value, and says why. It is a fault only in a column that is used."""


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.replace("\r\n", "\n").replace("\r", "\n")).strip()


def delimited(name: str, text: str, separator: str) -> Grid:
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
