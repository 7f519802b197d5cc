import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judgeboard.storage.chain import verify
from judgeboard.storage.changes import list_changes, record_change
from judgeboard.storage.database import Database
from judgeboard.storage.payments.actions import record_action
from judgeboard.storage.payments.grounds import Grounds, Source
from judgeboard.storage.payments.records import Record, store_records
from tests.support.stored import found_by, keep, tamper


def fill(database, questions):
    grounds = Grounds((Source("A policy."),), "A payment.")
    for n, question in enumerate(questions):
        record = Record(f"id{n}", "2026-01-01", "live", "delivered", "j", question, grounds, "{}", 1, 0)
        store_records(database, [record])


@settings(max_examples=10)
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
        (
            "UPDATE record_texts SET reference = 'other' WHERE seq = 2",
            "id1 (gate_records, position 2) was changed",
        ),
        ("UPDATE record_texts SET body = (SELECT max(body) FROM record_texts)", "was changed"),
        ("UPDATE record_texts SET body = x'00' WHERE seq = 3", "id2 (gate_records, position 3) was changed"),
        ("DELETE FROM record_texts WHERE seq = 3", "id2 (gate_records, position 3) was changed"),
        ("UPDATE source_parts SET text = 'Another policy.'", "id0 (gate_records, position 1) was changed"),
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
    assert "removed from its end" in cli("verify").out
    keep(database)
    assert (cli("verify", "--repair").status, cli("verify", "--head", head).status) == (0, 1)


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


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("INSERT INTO gate_search_records (gate_search_records) VALUES ('delete-all')", "search index"),
        ("INSERT INTO gate_search_parts (gate_search_parts) VALUES ('delete-all')", "search index"),
        ("INSERT INTO gate_search_actions (rowid, words) VALUES (7, 'planted')", "search index"),
        ("DELETE FROM gate_search_records_data WHERE id > 10", "search index"),
        ("DELETE FROM record_parts", "search index"),
        ("UPDATE gate_days SET requests = 2", "daily totals"),
        ("UPDATE gate_days SET outcome = 'escalated'", "daily totals"),
        ("DELETE FROM gate_days", "daily totals"),
    ],
)
def test_an_index_or_totals_that_disagree_are_noticed_and_can_be_repaired(cli, database, script, words):
    case = keep(database, "Northline?")
    record_action(database, case, "closed", "Lead", answer="Ask the ombudsman.")
    head = verify(database).head
    tamper(database, script)
    finished = cli("verify")
    assert (finished.status, words in finished.out) == (1, True)
    assert (cli("verify", "--repair", "--head", head).status, len(list_changes(database, "repair"))) == (0, 1)
    assert found_by(database, "northline refunds ombudsman") == [case.id]


def test_a_change_of_a_setting_is_chained_with_who_made_it(database):
    with database.write() as connection:
        record_change(connection, "threshold", "builtin", "Lead", 0.5, 0.7)
    [change] = list_changes(database, "threshold", "builtin")
    assert (change.person, change.detail, verify(database).fault) == (
        "Lead",
        {"before": 0.5, "after": 0.7},
        None,
    )
    tamper(database, "UPDATE changes SET person = 'Another'")
    assert change.id in verify(database).fault
