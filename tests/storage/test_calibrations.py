import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

from judgeboard.storage.calibrations import case_results, case_texts, find_calibrations
from judgeboard.storage.database import Database
from judgeboard.storage.payments.grounds import Grounds, Source


def released(tmp_path, *changes):
    path = tmp_path / "judgeboard.db"
    path.write_bytes(gzip.decompress((Path(__file__).with_name("fixtures") / "0001.db.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as connection, connection:
        for change in changes:
            connection.execute(change)
    return Database(tmp_path)


def test_a_card_number_in_a_released_calibration_is_masked(tmp_path):
    database = released(
        tmp_path,
        "UPDATE calibrations SET clinical = 0, half = 'payments'",
        "UPDATE calibration_texts SET question = 'My card is 4111 1111 1111 1111.'",
    )
    [calibration] = find_calibrations(database, half="payments")
    assert "4111" not in case_texts(database, calibration.id)[0].question


def test_a_released_calibration_opens_as_typed_cases_and_in_neither_half(tmp_path):
    database = released(tmp_path, "UPDATE calibration_texts SET context = 'A week.\n\nTransaction:\n£5'")
    [calibration] = find_calibrations(database, kind="gate")
    assert (calibration.half, calibration.clinical, calibration.summary["cases"]) == ("unstated", True, 1)
    [text] = case_texts(database, calibration.id).values()
    assert (text.grounds, text.answer) == (Grounds((Source("A week."),), "£5"), "A week.")
    assert [result.verdict for result in case_results(database, calibration.id)] == ["pass"]
