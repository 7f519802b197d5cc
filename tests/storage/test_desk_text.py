"""What the support desk keeps of a customer's text, and what the first release left there."""

import gzip
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.scenarios import scenario_of
from judgeboard.storage.database import Database
from judgeboard.storage.payments.actions import open_case_counts
from judgeboard.storage.payments.records import load_record
from judgeboard.storage.payments.replays import load_replay
from judgeboard.storage.payments.scenarios import Scenario, load_suite, save_scenarios
from judgeboard.storage.payments.unsaved import Owner, keep_texts, kept_texts
from tests.support.desk import POLICY, by_the_period, escalated, live, run_job
from tests.support.stored import on_disk

FIRST_RELEASE = Path(__file__).with_name("fixtures") / "0001.db.gz"


def test_erasing_a_customer_reaches_every_copy_that_the_desk_made(database, server, cli, home):
    server.respond = by_the_period
    answered = live(f"Quentin: {POLICY}", customer="C1")
    waiting = escalated("I am Quentin.", customer="C1")
    imported = Scenario("Imported", "Quentin asks.", grounds_of(POLICY), POLICY, "delivered", customer="C1")
    other = replace(imported, name="Other", question="When?", customer=None)
    from_case = replace(scenario_of(load_record(database, answered)), name="Quentin's case")
    save_scenarios(database, "mine", [from_case, imported, other])
    keep_texts(database, "case", "visitor", {"answer": "Quentin, 4111 1111 1111 1111."}, Owner(waiting))
    assert "4111 1111" not in kept_texts(database, "case", "visitor")["answer"]
    edit = Owner(scenario_id=load_suite(database, "mine")[0].id)
    keep_texts(database, "scenario", "visitor", {"draft": "Dear Quentin"}, edit)
    chosen = dict.fromkeys(["first_day", "last_day", "title", "version"])
    assert run_job(database, "replay", suite="mine", generator=None, policies=[]).status == "done"
    assert run_job(database, "traffic", chosen=chosen, policies=[]).status == "done"
    assert on_disk(home, "Quentin")
    assert cli("erase", "--customer", "C1", "--yes").status == 0
    for owner in (Owner(waiting), edit):
        keep_texts(database, "left open", "visitor", {"answer": "Quentin again"}, owner)
    assert not on_disk(home, "Quentin")
    assert (load_suite(database, "mine"), open_case_counts(database)) == (
        [replace(other, final_answer=POLICY)],
        {},
    )


def test_the_first_releases_suite_and_replay_open(tmp_path):
    (tmp_path / "judgeboard.db").write_bytes(gzip.decompress(FIRST_RELEASE.read_bytes()))
    database = Database(tmp_path)
    assert load_suite(database, "suite") == [
        Scenario("one", "When?", grounds_of("A week."), "A week.", "delivered", "A week.")
    ]
    [replayed] = load_replay(database, 1)
    assert (replayed.outcome, replayed.needs_a_look) == ("delivered", False)
    assert "A week." in load_record(database, replayed.saved_record_id).result


def test_a_case_that_a_rerun_settled_under_the_first_release_does_not_come_back(tmp_path):
    path = tmp_path / "judgeboard.db"
    path.write_bytes(gzip.decompress(FIRST_RELEASE.read_bytes()))
    copied = "created_at, sample, origin, judge, question, context, result, milliseconds"
    rows = [
        ("a", "escalated", "rerun", "busy"),
        ("b", "delivered", "rerun", None),
        ("c", "escalated", "once", "timeout"),
    ]
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executemany(
            f"INSERT INTO gate_records (id, outcome, batch_key, outage, {copied}) "
            f"SELECT ?, ?, ?, ?, {copied} FROM gate_records WHERE seq = 1",
            rows,
        )
    assert open_case_counts(Database(tmp_path)) == {"timeout": 1}
