"""Writing tables for spreadsheets, so that text is never run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from judgeboard.storage.errors import InputError

_FORMULA = re.compile(r"'*\s*[=+\-@]")


def write_sheet(file_format: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    return (_xlsx if file_format == "xlsx" else _csv)([headings, *rows])


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value for value in row]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel misreads £.


def _xlsx(rows: Sequence[Sequence[object]]) -> bytes:
    import xlsxwriter  # type: ignore[import-untyped]

    content = io.BytesIO()
    try:
        # This mode also keeps text out of the shared table, where openpyxl would misread its escapes.
        with xlsxwriter.Workbook(content, {"constant_memory": True}) as book:
            sheet = book.add_worksheet("Sheet")
            for number, row in enumerate(rows):
                for column, value in enumerate(row):
                    write = sheet.write_string if isinstance(value, str) else sheet.write
                    if value not in (None, "") and write(number, column, value):
                        raise InputError(f"Row {number + 1} holds more than an xlsx sheet can. Use CSV.")
    except xlsxwriter.exceptions.FileCreateError as error:
        raise OSError(str(error)) from None  # Its temporary files met a full disk.
    return content.getvalue()
