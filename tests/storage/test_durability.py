"""Nothing is lost."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from judgeboard.judges.gate.result import GateResult
from judgeboard.storage.chain import verify
from judgeboard.storage.database import MIGRATIONS, Database
from judgeboard.storage.errors import StorageError
from judgeboard.storage.payments.search import Search, find_records
from judgeboard.storage.schema import all_tables, metadata
from tests.support import ordeals
from tests.support.clinic import run_pipeline
from tests.support.reviewing import cells_of

FIXTURES = Path(__file__).with_name("fixtures")
RELEASED = ["0001"]
NEWEST = max(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def test_killed_gating_loses_and_doubles_nothing(server, tmp_path):
    assert ordeals.kill_while_gating(server, tmp_path, kills=3) == 180


def test_killed_scoring_loses_and_doubles_nothing(server, tmp_path):
    assert ordeals.kill_while_scoring(server, tmp_path, kills=3) == 8 * 182


def test_a_full_disk_is_a_clear_error_and_loses_nothing(server, tmp_path):
    assert ordeals.fill_the_disk(tmp_path, rows=400) == 400


def test_writers_that_start_together_on_a_new_database_all_succeed(server, tmp_path):
    assert ordeals.write_at_once(tmp_path, writers=8, each=10) == 80


@pytest.mark.browser
def test_nobody_sees_a_locked_database(page, console, tmp_path):
    assert (
        ordeals.write_at_once(tmp_path, writers=4, each=100, meanwhile=ordeals.browsing([page], console))
        == 400
    )


def test_every_data_file_is_owner_only(score, home):
    run_pipeline("a")
    score("a")
    assert [path for path in [home, *home.rglob("*")] if path.stat().st_mode & 0o077] == []


def test_the_migrations_build_the_schema(database):
    assert all_tables()
    options = {"include_name": lambda name, *_: not (name or "").startswith("gate_search")}
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []


def test_a_database_from_a_newer_release_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / "judgeboard.db")) as connection:
        connection.executescript(
            "CREATE TABLE alembic_version (version_num); INSERT INTO alembic_version VALUES ('9999')"
        )
    before = (tmp_path / "judgeboard.db").read_bytes()
    with pytest.raises(StorageError, match="newer"):
        Database(tmp_path)
    assert (tmp_path / "judgeboard.db").read_bytes() == before


@pytest.mark.parametrize("version", sorted({*RELEASED, NEWEST}))
def test_each_released_database_and_the_newest_open_whole(version, tmp_path):
    """`python -m tests.storage.make_fixture` writes the newest. At a release, add its version to RELEASED."""
    path = tmp_path / "judgeboard.db"
    path.write_bytes(gzip.decompress((FIXTURES / f"{version}.db.gz").read_bytes()))

    def row_counts():
        with closing(sqlite3.connect(path)) as connection:
            listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'gate_search%'"
            tables = [
                name for (name,) in connection.execute(listed) if name not in ("sqlite_sequence", "settings")
            ]
            return {name: connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables}

    before = row_counts()
    database = Database(tmp_path)
    assert before.items() <= row_counts().items()
    assert (verify(database).fault, database.is_sound()) == (None, True)
    [record] = find_records(database, Search("live", "instant"), 9)
    assert GateResult.from_json(record.result).evaluation.findings[0].quote == "instant"
    cells = cells_of(database, "nightly")
    assert (len(cells), cells.critical.sum(), cells.awaiting.sum()) == (48, 4, 0)
