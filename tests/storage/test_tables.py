import csv
import io
import json

import openpyxl
import pandas as pd
import pytest

from judgeboard.storage.clinical.inputs import Prompt, read_inventory
from judgeboard.storage.errors import InputError
from judgeboard.storage.sheets import write_sheet
from judgeboard.storage.tables import read_table
from judgeboard.storage.uploads import UserFile

HEADER = ["Prompt Name", "Prompt Text", "Group", "Label"]
ROWS = [["007", 'Say "£5"; then,\nstop.', "NA", "None"], ["Café", "It’s\tfine", "", ""]]
CLEAN = [Prompt(*row) for row in ROWS]


def delimited(rows=(HEADER, *ROWS), encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


SAVED = {
    "clean": delimited(),
    "bom": delimited(encoding="utf-8-sig"),
    "windows-1252": delimited(encoding="cp1252"),
    "utf-16 tabs": delimited(encoding="utf-16", delimiter="\t"),
    "semicolons": delimited(delimiter=";"),
    "crlf in cells": delimited(lineterminator="\n").replace(b"\n", b"\r\n"),
    "old mac": delimited(lineterminator="\n").replace(b"\n", b"\r"),
    "headers": delimited([[" PROMPT_NAME", "promptText ", "group", "LABEL"], *ROWS]),
    "title and gaps": delimited(
        [["Prompts, 2026"], [], ["", ""], HEADER, ROWS[0], ["", "", "", ""], [], ROWS[1]]
    ),
    "extra columns": delimited([["", "Owner", *HEADER], *(["", "x", *row] for row in ROWS)]),
    "xlsx": workbook([["Read me"]], [["Title"], [], HEADER, *ROWS]),
    "json lines": "\n\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS).encode(
        "utf-8-sig"
    ),
    **{
        f"pandas {orient}": pd.DataFrame(ROWS, columns=HEADER).to_json(orient=orient).encode()
        for orient in ("columns", "index", "split", "table")
    },
    "lists by column": json.dumps(pd.DataFrame(ROWS, columns=HEADER).to_dict("list")).encode(),
    "rows under a key": json.dumps(
        {"total": 2, "rows": [dict(zip(HEADER, row, strict=True)) for row in ROWS]}
    ).encode(),
    "a sheet for each row": workbook([HEADER, ROWS[0]], [HEADER[::-1], ROWS[1][::-1]]),
    "json array": json.dumps([dict(zip(HEADER, row, strict=True)) for row in ROWS], indent=1).encode(),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    assert read_inventory(UserFile("inventory.csv", content)) == CLEAN


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_a_pound_sign_survives_in_a_short_file(encoding):
    assert read_table(UserFile("f.csv", "a\n£5".encode(encoding)), [["a"]]).rows[0].get("a") == "£5"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "f.csv is empty"),
        (delimited([HEADER]), "no rows"),
        (
            delimited([["Title"], ["Prompt Name", "Text"], ["a", "b"]]),
            "f.csv, row 2: the header has no Prompt Text column",
        ),
        (delimited([HEADER, *ROWS, ["CAFÉ ", "x"]]), 'f.csv, row 4: the prompt name "CAFÉ" is a duplicate'),
        (b"Prompt Name,Prompt Text\na,one, two\n", "row 2 has more cells"),
        (b'Prompt Name,Prompt Text\na,"open\nb,c\n', "row 2: a quotation mark"),
        (b"Prompt Name,Prompt Text,prompt text\na,b,c\n", "same name"),
        (b"Prompt Name,Prompt Text\na," + b"x" * 100_001, "limit is 100,000"),
        (b'{oops}\n{"Prompt Name": "a", "Prompt Text": "b"}', "line 1 is not valid JSON"),
        (b'{"a": ' + b"[" * 100_000, "nested more than 32"),
        (b'{"a": ' + b"[" * 40 + b"]" * 40 + b"}", "nested more than 32"),
        (b'{"Prompt Name": "a", "Prompt Text": "b"}\n{oops}', "line 2 is not valid JSON"),
        (workbook([HEADER, ["a", "b", "=A1"]]), "formula in C2 has no saved value"),
        (b"PK\x03\x04 not a workbook", "not a readable xlsx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name_row_and_cause(content, words):
    with pytest.raises(InputError, match=words):
        read_inventory(UserFile("f.csv", content))


def test_an_oversize_file_is_refused(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(10**10)
    with pytest.raises(InputError, match="100 MB"):
        UserFile.read(tmp_path / "big.csv")


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_odd_text_survives_export_and_import(kind):
    cells = ["=007", "-£5?", "@policy\nline", "'+1", "bell\x07 _x0041_"]
    [row] = read_table(UserFile(f"s.{kind}", write_sheet(kind, list("abcde"), [cells]))).rows
    assert list(row.cells.values()) == cells


def test_one_stray_byte_does_not_spoil_a_utf8_file():
    content = "a,b\n£5 “each”,".encode() + "It’s £6".encode("cp1252")
    assert read_table(UserFile("f.csv", content)).rows[0].cells == {"a": "£5 “each”", "b": "It’s £6"}


def test_one_record_of_objects_and_lists_is_not_taken_for_columns():
    record = {"context": {"fee": 5}, "transaction": {"id": 7}}
    [row] = read_table(UserFile("f.json", json.dumps(record, indent=1).encode()), [["context"]]).rows
    assert json.loads(row.get("context")) == {"fee": 5}
