"""A support desk's database as the first release wrote it: cases, checks, closing answers and card numbers."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from judgeboard.judges.gate.result import GateResult
from judgeboard.storage.chain import verify
from judgeboard.storage.database import open_database
from judgeboard.storage.payments.records import load_record
from judgeboard.storage.payments.scenarios import load_suite
from judgeboard.storage.payments.search import records_leading_to
from tests.support.stored import found_by, keep, on_disk

FIXTURE = Path(__file__).with_name("fixtures") / "0001-desk.db.gz"
SECRETS = ["4111 1111", "739184", "5555555555554444"]


@pytest.fixture
def old(home):
    """Its records and every head that it ever had, read before the upgrade."""
    home.mkdir()
    (home / "judgeboard.db").write_bytes(gzip.decompress(FIXTURE.read_bytes()))
    with closing(sqlite3.connect(home / "judgeboard.db")) as connection:
        rows = connection.execute(
            "SELECT id, reference, question, context, result FROM gate_records"
        ).fetchall()
        return rows, [link for (link,) in connection.execute("SELECT link FROM chain")]


def heads_verify(old):
    return {verify(open_database(), head).fault for head in old[1]} == {None}


def test_every_record_opens_whole_and_every_head_verifies(old):
    database = open_database()
    for row in old[0]:
        record = load_record(database, row[0])
        assert (record.id, record.reference, record.question, record.grounds.text, record.result) == row
    keep(database)
    assert heads_verify(old)
    case = found_by(database, "ombudsman vexley")[0]
    assert [(one.purpose, one.reference) for one in records_leading_to(database, case)] == [
        ("check", "TCK-Marsh-1")
    ]


@pytest.mark.parametrize("pruned_first", [False, True])
def test_an_old_case_is_erased_with_the_copies_that_nothing_linked_to_it(old, cli, home, pruned_first):
    words = ["Quillon", "Marsh", "Vexley", "Ombudsman"]
    assert on_disk(home, *words) == words
    if pruned_first:
        cli("prune", "--payment-days", 0)
    assert cli("erase", "--reference", "TCK-Marsh-1", "--yes").status == 0
    assert on_disk(home, *words, "Northline") == ["Northline"] * (not pruned_first)
    assert [one.name for one in load_suite(open_database(), "Mine")] == ["general", "with a card"]
    assert heads_verify(old)


@pytest.mark.parametrize("command", [("prune",), ("erase", "--secrets", "--yes")])
def test_old_card_numbers_are_masked_and_highlights_follow(old, cli, home, command):
    cli(*command, "--dry-run")
    assert on_disk(home, *SECRETS) == SECRETS
    assert cli(*command).status == 0
    assert on_disk(home, *SECRETS) == []
    record = load_record(open_database(), found_by(open_database(), "TCK-2")[0])
    result = GateResult.from_json(record.result)
    assert ("4444 at Northline" in record.grounds.text, "1111" in record.question) == (True, True)
    assert result.draft[slice(*result.evaluation.findings[0].quote_span)] == "today"
    cli("erase", "--reference", "TCK-2", "--yes")
    assert heads_verify(old)


def test_an_old_record_changed_before_the_upgrade_is_still_named(old, home):
    with closing(sqlite3.connect(home / "judgeboard.db")) as connection:
        connection.executescript("UPDATE gate_records SET result = '{' WHERE seq = 1")
    assert old[0][0][0] in verify(open_database()).fault
