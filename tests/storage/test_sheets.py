import io

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

from judgeboard.storage.errors import InputError
from judgeboard.storage.sheets import write_sheet


def cells(*row):
    return list(openpyxl.load_workbook(io.BytesIO(write_sheet("xlsx", ["a"], [row]))).active[2])


@pytest.mark.parametrize(
    "text",
    ["{=1+1}", "#N/A", "007", "http://127.0.0.1/", "<r><t>&</t></r>", " a\r\nb ", "\0\uffff", "_x0041_"],
)
def test_text_stays_the_same_text_in_a_workbook(text):
    [cell] = cells(text)
    assert (unescape(cell.value), cell.data_type, cell.hyperlink) == (text, "s", None)


def test_other_values_keep_their_kind():
    found = [(cell.value, cell.data_type) for cell in cells(None, "", False, 0, 2.5)]
    assert found == [(None, "n"), (None, "n"), (False, "b"), (0, "n"), (2.5, "n")]


def test_text_too_long_for_a_cell_is_refused_rather_than_cut():
    assert len(cells("a" * 32_767)[0].value) == 32_767
    with pytest.raises(InputError, match=r"Row 2 .* Use CSV"):
        cells("a" * 32_768)
