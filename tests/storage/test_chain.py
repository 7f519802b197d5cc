import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judgeboard.storage.chain import verify
from judgeboard.storage.database import Database
from judgeboard.storage.payments.grounds import Grounds, Source
from judgeboard.storage.payments.records import Record, store_records


def fill(database, questions):
    grounds = Grounds((Source("A policy."),), "A payment.")
    for n, question in enumerate(questions):
        record = Record(f"id{n}", "2026-01-01", "live", "delivered", "j", question, grounds, "{}", 1, 0)
        store_records(database, [record])


def tamper(database, script):
    with closing(sqlite3.connect(database.path)) as connection:
        connection.executescript(script)


@settings(max_examples=25)
@given(
    questions=st.lists(st.text(max_size=9), min_size=1, max_size=5),
    column=st.sampled_from(["judge", "purpose", "outcome", "created_at", "milliseconds", "cost", "origin"]),
    data=st.data(),
)
def test_any_change_to_any_record_names_that_record(questions, column, data):
    with tempfile.TemporaryDirectory() as folder:
        database = Database(Path(folder))
        fill(database, questions)
        assert verify(database).fault is None
        victim = data.draw(st.integers(0, len(questions) - 1))
        tamper(database, f"UPDATE gate_records SET {column} = '1' || {column} WHERE id = 'id{victim}'")
        assert f"id{victim} " in verify(database).fault


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("DELETE FROM gate_records WHERE id = 'id1'", "id1 (gate_records, position 2) was removed"),
        (
            "DELETE FROM gate_records WHERE id = 'id1'; DELETE FROM chain WHERE position = 2",
            "before id2 was removed",
        ),
        (
            "UPDATE chain SET position = -position WHERE position IN (2, 3);"
            "UPDATE chain SET position = 5 + position WHERE position < 0",
            "id2 (gate_records, position 2) was reordered",
        ),
        (
            "UPDATE gate_records SET seq = 9 WHERE id = 'id1'",
            "id1 (gate_records, position 2) was changed or reordered",
        ),
        ("UPDATE gate_records SET sample = 1 WHERE id = 'id0'", "id0"),
        (
            "INSERT INTO case_actions VALUES (1, 'forged', '', 1, 'id0', 'closed', '', '{', NULL)",
            "forged (case_actions) is not",
        ),
        ("DELETE FROM chain WHERE position = 4", "id3 (gate_records) is not in the chain"),
    ],
)
def test_verify_exits_1_and_names_the_first_fault(cli, database, script, words):
    fill(database, "abcd")
    tamper(database, script)
    finished = cli("verify")
    assert finished.status == 1
    assert words in finished.out


def test_only_a_head_kept_elsewhere_catches_a_removed_tail(cli, database):
    fill(database, "abc")
    head = cli("verify").out.split()[-1]
    assert cli("verify", "--head", head).status == 0
    tamper(database, "DELETE FROM gate_records WHERE id = 'id2'; DELETE FROM chain WHERE position = 3")
    assert (cli("verify").status, cli("verify", "--head", head).status) == (0, 1)


def test_a_missing_database_does_not_verify(cli):
    assert cli("verify").status == 2


@pytest.mark.parametrize(
    ("contents", "said"), [(b"", "There is no database"), (b"?" * 9000, "Restore a backup")]
)
def test_an_emptied_or_overwritten_database_does_not_verify(cli, home, contents, said):
    home.mkdir(exist_ok=True)
    (home / "judgeboard.db").write_bytes(contents)
    finished = cli("verify")
    assert (finished.status, said in finished.err) == (2, True)
