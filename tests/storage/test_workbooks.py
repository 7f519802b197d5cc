import io
import re
import zipfile
from datetime import date, time, timedelta

import openpyxl
import pytest
import xlsxwriter

from judgeboard.storage.errors import InputError
from judgeboard.storage.tables import read_table
from judgeboard.storage.uploads import UserFile


def saved(book):
    content = io.BytesIO()
    book.save(content)
    return UserFile("f.xlsx", content.getvalue())


def book_of(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def column(file, name="a", **options):
    return [row.get(name) for row in read_table(file, [[name]], **options).rows]


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [
        (2.9, '0.0"%"', "2.9%"),
        (2.9, r"0.0\%", "2.9%"),
        (0.0275, "0.00%", "2.75%"),
        (0.0075, '"£"0.0000', "£0.0075"),
        (1249.9, "[$£-809]#,##0.00", "£1,249.90"),
        (50, r"[$R$-416]\ #,##0", "R$ 50"),
        (50, '0 "mg"', "50 mg"),
        (50, r"0\ \m\g", "50 mg"),
        (2.5, 'General" mg"', "2.5 mg"),
        (50, 'General" (general)"', "50 (general)"),
        (-5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "$(5.00)"),
        (7, "000", "007"),
        (123456, "00-00-00", "12-34-56"),
        (411111111111111, "General", "411111111111111"),
        (0.1 + 0.2, "General", "0.3"),
        (0.00001, "General", "0.00001"),
        (date(2026, 3, 4), "mm-dd-yy", "2026-03-04"),
        (date(2027, 3, 1), "mmm yyyy", "Mar 2027"),
        (time(9, 30), "h:mm", "9:30"),
        (timedelta(hours=30), "[h]:mm", "30:00"),
        (True, "General", "TRUE"),
    ],
)
def test_a_cell_reads_as_it_is_shown(value, style, shown):
    book = book_of(one=[["a"], [value]])
    book["one"]["A2"].number_format = style
    assert column(saved(book)) == [shown]


def test_a_cell_merged_down_belongs_to_each_row():
    book = book_of(one=[["a", "b"], ["Shared", 1], [None, 2]])
    book["one"].merge_cells("A2:A3")
    assert column(saved(book)) == ["Shared", "Shared"]


def test_a_cell_with_no_true_value_is_a_fault_only_where_it_is_used():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "never calculated", "calculated", "broken", "unit"])
        sheet.write_row(1, 0, [0, "=A2+5"])
        sheet.write_formula(1, 2, "=A2+5", value=5)
        sheet.write_formula(1, 3, "=NA()", value="#N/A")
        sheet.write(1, 4, 50, book.add_format({"num_format": "0 mg"}))
    [row] = read_table(UserFile("f.xlsx", content.getvalue()), [["a"]]).rows
    assert (row.get("a"), row.get("calculated")) == ("0", "5")
    for name, words in {"never calculated": "formula in B2", "broken": "error #N/A", "unit": "E2"}.items():
        with pytest.raises(InputError, match=f"row 2: .*{words}"):
            row.get(name)


def test_styles_that_openpyxl_rejects_do_not_matter():
    book = book_of(one=[["a"], [0.5]])
    book["one"]["A2"].number_format = "0.0%"
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved(book).content)) as source, zipfile.ZipFile(content, "w") as copy:
        for name in source.namelist():
            part = re.sub(rb"<fill>.*?</fill>", b"<fill/>", source.read(name))
            copy.writestr(name, part.replace(b'<family val="2"', b'<family val="34"'))
    assert column(UserFile("f.xlsx", content.getvalue())) == ["50.0%"]


def test_every_sheet_is_read_or_named():
    book = book_of(
        Cover=[["Cases"], ["Owner", "Sam"]],
        May=[["a", "b"], ["1", "x"]],
        June=[["b", "a"], ["x", "2"]],
        Old=[["a", "b"], ["3", "x"]],
        Empty=[],
    )
    book["Old"].sheet_state = "hidden"
    for required in ([["a"]], []):
        table = read_table(saved(book), required)
        assert [(row.sheet, row.get("a")) for row in table.rows] == [("May", "1"), ("June", "2")]
        assert table.rows[1].where == 'f.xlsx, sheet "June", row 2'
        assert table.notes == (
            'Sheets read: "May", "June".',
            'Not read, because the columns differ: "Cover".',
            'Not read, because hidden: "Old".',
        )
    assert column(saved(book), sheet="old") == ["3"]
    with pytest.raises(InputError, match=r'no sheet "July". Its sheets are "Cover", "May"'):
        column(saved(book), sheet="July")
