"""The sheets of an xlsx file as rows of text, with each cell as the spreadsheet shows it."""

import io
import re
import warnings
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import ARC_STYLE

from judgeboard.storage.errors import InputError
from judgeboard.storage.grids import Grid, Unreadable, tidy
from judgeboard.storage.limits import MAX_UNPACKED_BYTES
from judgeboard.storage.number_formats import as_shown
from judgeboard.storage.uploads import UserFile

_DAMAGE = (SyntaxError, ValueError, TypeError, LookupError, OSError, zipfile.BadZipFile, zlib.error)
# openpyxl's streaming reader reports neither merged cells nor formulas.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_RECALCULATE = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_OPEN_AND_SAVE = "Open the file in a spreadsheet, recalculate it, and save it."


@dataclass(frozen=True)
class Sheet:
    title: str
    hidden: bool
    grid: Grid


class _Unstyled(zipfile.ZipFile):
    """Of the styles, only number formats are kept: openpyxl rejects fills and fonts that other programs write."""

    def read(self, name: str | zipfile.ZipInfo, pwd: bytes | None = None) -> bytes:
        content = super().read(name, pwd)
        if name != ARC_STYLE:
            return content
        styles = ElementTree.fromstring(content)
        styles[:] = [*styles.findall("{*}numFmts"), *styles.findall("{*}cellXfs")]
        for style in styles.findall("{*}cellXfs/{*}xf"):
            number_format = style.get("numFmtId", "0")
            style.clear()
            style.set("numFmtId", number_format)
        return bytes(ElementTree.tostring(styles))


def sheets_of(file: UserFile) -> list[Sheet]:
    try:
        archive = _Unstyled(io.BytesIO(file.content))
        if sum(entry.file_size for entry in archive.infolist()) <= MAX_UNPACKED_BYTES:
            reader = ExcelReader(io.BytesIO(file.content), read_only=True, data_only=True, keep_links=False)
            reader.archive = archive
            with warnings.catch_warnings(action="ignore"):
                reader.read()
            stale = bool(_RECALCULATE.search(archive.read(reader.parser.workbook_part_name)))
            return [
                Sheet(sheet.title, sheet.sheet_state != "visible", _rows(file.name, sheet, stale))
                for sheet in reader.wb.worksheets
            ]
    except _DAMAGE:
        raise InputError(f"{file.name} is not a readable xlsx workbook. Save it as xlsx or CSV.") from None
    raise InputError(f"{file.name} unpacks to over {MAX_UNPACKED_BYTES // 1_000_000} MB. Split it.")


def _rows(name: str, sheet: Any, stale: bool) -> Grid:
    sheet.reset_dimensions()  # Some programs record too small a range, which would drop rows.
    try:
        source = sheet._get_source().read()
        merges = (CellRange(found.decode()) for found in _MERGED.findall(source))
        ends = {(merge.min_row, merge.min_col): merge.max_row for merge in merges}
        uncalculated = _uncalculated(source, stale) if _FORMULA.search(source) else {}
        carried: dict[int, tuple[int, str]] = {}
        for number, cells in enumerate(sheet.iter_rows(), 1):
            texts = {cell.column: _text(cell) for cell in cells if cell.value is not None}
            texts |= uncalculated.get(number, {})
            carried = {column: held for column, held in carried.items() if held[0] >= number}
            carried |= {
                column: (ends[number, column], text)
                for column, text in texts.items()
                if (number, column) in ends
            }
            if texts:  # A cell merged down several rows belongs to each of them.
                texts |= {column: text for column, (_, text) in carried.items()}
            yield [texts.get(column, "") for column in range(1, max(texts, default=0) + 1)]
    except _DAMAGE:
        raise InputError(f"{name} is not a readable xlsx workbook.") from None


def _uncalculated(source: bytes, stale: bool) -> dict[int, dict[int, Unreadable]]:
    """By row and column. A program that cannot calculate saves no value, or else 0 and marks the book `stale`."""
    found: dict[int, dict[int, Unreadable]] = {}
    for _, element in ElementTree.iterparse(io.BytesIO(source)):
        if element.tag.endswith("}row"):
            for cell in element.iterfind("{*}c[{*}f]"):
                value, address = cell.findtext("{*}v") or "", cell.attrib["r"]
                if (stale and value in ("", "0")) or (not value and cell.get("t") != "str"):
                    row, column = coordinate_to_tuple(address)
                    fault = f"the formula in {address} has no saved value. {_OPEN_AND_SAVE}"
                    found.setdefault(row, {})[column] = Unreadable(fault)
            element.clear()
    return found


def _text(cell: Any) -> str:
    value = cell.value
    if cell.data_type == "e":
        return Unreadable(f"cell {cell.coordinate} shows the error {value}. Correct it or empty it.")
    if isinstance(value, str):
        return tidy(unescape(value))
    if isinstance(value, bool):
        return str(value).upper()
    try:
        return as_shown(value, cell.number_format)
    except (ValueError, LookupError, ArithmeticError):
        return Unreadable(f"the number format of cell {cell.coordinate} cannot be read. Make the cell text.")
