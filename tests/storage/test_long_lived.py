"""A service that forks, or that outlives its database's file, never says that it stored what it did not."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from judgeboard.storage.backup import back_up
from judgeboard.storage.chain import verify
from judgeboard.storage.database import Database
from judgeboard.storage.errors import StorageError
from judgeboard.storage.payments.records import store_records
from tests.support.stored import a_record, found_by, keep, tamper

START = """
import os, sys, threading, time
from judgeboard.storage.database import open_database
from tests.support.stored import keep
def call():
    os.write(1, keep(open_database()).id.encode() + b" ")
call()
"""
PARENT_EXITS = """
parent = os.getpid()
if os.fork() == 0:
    call()
    os.kill(parent, 10)
    while os.getppid() == parent:
        time.sleep(0.01)
    for _ in range(20):
        call()
    os._exit(0)
signal.sigwait([10])
"""
FORKS_AMID_WRITES = """
stop = threading.Event()
def write():
    while not stop.is_set():
        call()
writers = [threading.Thread(target=write) for _ in range(3)]
[writer.start() for writer in writers]
for _ in range(8):
    if (child := os.fork()) == 0:
        try:
            call()
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
stop.set()
"""
FORKS_IN_A_TRANSACTION = """
with open_database().read():
    if (child := os.fork()) == 0:
        try:
            call()
        except Exception as error:
            os.write(2, str(error).encode())
        os._exit(0)
os.waitpid(child, 0)
call()
"""


def service(script):
    blocked = "import signal; signal.pthread_sigmask(signal.SIG_BLOCK, [10])"
    words = [sys.executable, "-W", "ignore", "-c", blocked + START + script]
    return subprocess.run(words, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True)


@pytest.mark.parametrize(
    ("script", "least", "said"),
    [
        (PARENT_EXITS, 22, ""),
        (FORKS_AMID_WRITES, 9, ""),
        (FORKS_IN_A_TRANSACTION, 2, "This process was forked"),
    ],
    ids=["the parent exits", "other threads are writing", "in a transaction"],
)
def test_every_record_acknowledged_across_a_fork_is_kept(home, script, least, said):
    finished = service(script)
    found = verify(Database(home))
    assert (found.fault, found.records, finished.stderr[:23]) == (None, len(finished.stdout.split()), said)
    assert found.records >= least


@pytest.mark.parametrize("pattern", ["judgeboard.db", "judgeboard.db*", "judgeboard.db-wal"])
def test_a_removed_file_fails_every_call(database, home, pattern):
    keep(database)
    for path in home.glob(pattern):
        path.unlink()
    for _ in range(2):
        with pytest.raises(StorageError, match=r"removed|parted"):
            keep(database)


def test_a_restored_backup_is_opened_and_written_to(database, home, tmp_path):
    first = keep(database)
    back_up(database, tmp_path / "backup.db")
    keep(database)
    for path in home.glob("judgeboard.db*"):
        path.rename(tmp_path / path.name)
    (tmp_path / "backup.db").rename(database.path)
    later = keep(database)
    assert found_by(Database(home), "") == [later.id, first.id]
    assert verify(database).fault is None


@pytest.mark.parametrize("restore", [shutil.move, shutil.copyfile])
def test_a_backup_put_beside_the_old_log_fails_the_call(database, tmp_path, restore):
    back_up(database, tmp_path / "backup.db")
    store_records(database, [a_record(str(n)) for n in range(500)])
    tamper(database, "PRAGMA wal_checkpoint(TRUNCATE)")
    keep(database)
    restore(tmp_path / "backup.db", database.path)
    with pytest.raises(StorageError):
        keep(database)


def test_a_backup_of_the_same_size_copied_over_the_file_is_opened(database, home, tmp_path):
    first = keep(database)
    back_up(database, tmp_path / "backup.db")
    keep(database)
    tamper(database, "PRAGMA wal_checkpoint(TRUNCATE)")
    assert len(found_by(database, "")) == 2
    assert database.path.stat().st_size == (tmp_path / "backup.db").stat().st_size
    subprocess.run(["cp", tmp_path / "backup.db", database.path], check=True)
    later = keep(database)
    assert (found_by(Database(home), ""), verify(database).fault) == ([later.id, first.id], None)


def test_a_file_vacuumed_by_hand_goes_on_working(database):
    tamper(database, "CREATE TABLE spare AS SELECT zeroblob(999999); PRAGMA wal_checkpoint(TRUNCATE)")
    keep(database)
    tamper(database, "DROP TABLE spare; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    keep(database)
    assert verify(database).records == 2


def test_an_upgrade_by_a_newer_release_fails_the_call(database):
    keep(database)
    tamper(database, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StorageError, match="newer"):
        keep(database)
